description: A network with a router of its own.
properties:
  CidrBlock: {description: 'Has no effect: each subnet has its own range.', type: string}
  InstanceTenancy:
    description: Has no effect.
    type: string
    default: default
    constraints:
    - {allowed_values: [default, dedicated]}
  Tags:
    description: Has no effect.
    type: list
    items:
      type: map
      keys:
        Key: {description: The tag's name., type: string, required: true}
        Value: {description: The tag's value., type: string, required: true}
