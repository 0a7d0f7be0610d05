properties:
  Description: {type: string}
  GroupSet: {type: list, update: true}
  PrivateIpAddress: {type: string}
  SourceDestCheck: {type: boolean}
  SubnetId:
    type: string
    required: true
    constraints:
    - {custom_constraint: neutron.subnet}
  Tags:
    type: list
    items:
      type: map
      keys:
        Key: {type: string, required: true}
        Value: {type: string, required: true}
attributes:
  PrivateIpAddress: {type: string}
