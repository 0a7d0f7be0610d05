description: Points a floating IP at a server or a network interface.
properties:
  InstanceId:
    description: The server that the address leads to.
    type: string
    update: true
    constraints:
    - {custom_constraint: nova.server}
  EIP:
    description: The floating IP, by address.
    type: string
    update: true
    constraints:
    - {custom_constraint: ip_addr}
  AllocationId: {description: 'The floating IP, by ID.', type: string, update: true}
  NetworkInterfaceId: {description: The port that the address leads to., type: string, update: true}
