description: Represents the cloud's external network.
properties:
  Tags:
    description: Has no effect.
    type: list
    items:
      type: map
      keys:
        Key: {description: The tag's name., type: string, required: true}
        Value: {description: The tag's value., type: string, required: true}
