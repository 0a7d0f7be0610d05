properties:
  CidrBlock: {type: string}
  InstanceTenancy:
    type: string
    default: default
    constraints:
    - allowed_values: [default, dedicated]
  Tags:
    type: list
    items:
      type: map
      keys:
        Key: {type: string, required: true}
        Value: {type: string, required: true}
