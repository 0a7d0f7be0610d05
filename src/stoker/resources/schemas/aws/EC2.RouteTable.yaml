description: Another router for the subnets of a VPC.
properties:
  VpcId: {description: The VPC., type: string, required: true}
  Tags:
    description: Has no effect.
    type: list
    items:
      type: map
      keys:
        Key: {description: The tag's name., type: string, required: true}
        Value: {description: The tag's value., type: string, required: true}
