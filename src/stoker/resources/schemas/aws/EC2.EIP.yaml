description: A floating IP on the cloud's external network. Its reference is its address.
properties:
  Domain:
    description: Says that it is for a VPC, as all are.
    type: string
    deprecated: true
    constraints:
    - {allowed_values: [vpc]}
  InstanceId:
    description: The server that the address leads to.
    type: string
    update: true
    constraints:
    - {custom_constraint: nova.server}
attributes:
  AllocationId: {description: The ID of the floating IP., type: string}
