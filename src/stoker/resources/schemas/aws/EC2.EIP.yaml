properties:
  Domain:
    type: string
    deprecated: true
    constraints:
    - allowed_values: [vpc]
  InstanceId:
    type: string
    update: true
    constraints:
    - {custom_constraint: nova.server}
attributes:
  AllocationId: {type: string}
