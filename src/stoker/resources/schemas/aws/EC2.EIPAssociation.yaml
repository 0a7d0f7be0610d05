description: Associates a floating IP with a server or a network interface.
properties:
  InstanceId:
    description: The server to associate the address with.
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
  NetworkInterfaceId: {description: The port to associate the address with., type: string, update: true}
