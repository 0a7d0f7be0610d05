properties:
  InstanceId:
    type: string
    update: true
    constraints:
    - {custom_constraint: nova.server}
  EIP:
    type: string
    update: true
    constraints:
    - {custom_constraint: ip_addr}
  AllocationId: {type: string, update: true}
  NetworkInterfaceId: {type: string, update: true}
