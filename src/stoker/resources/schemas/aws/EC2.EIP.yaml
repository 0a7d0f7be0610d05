description: A floating IP on the cloud's external network. Its reference is its address.
properties:
  Domain:
    description: Marks the address as a VPC address. Every address is one.
    type: string
    deprecated: true
    constraints:
    - {allowed_values: [vpc]}
  InstanceId:
    description: The server to associate the address with.
    type: string
    update: true
    constraints:
    - {custom_constraint: nova.server}
attributes:
  AllocationId: {description: The ID of the floating IP., type: string}
