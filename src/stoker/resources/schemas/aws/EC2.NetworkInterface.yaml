description: A port on a subnet.
properties:
  Description: {description: A description of the interface., type: string, update: true}
  GroupSet:
    description: The interface's security groups.
    type: list
    update: true
    items: {type: string, lookup: security_group}
  PrivateIpAddress: {description: The interface's address. Neutron chooses one if none is given., type: string}
  SourceDestCheck: {description: Has no effect., type: boolean}
  SubnetId:
    description: The subnet.
    type: string
    required: true
    constraints:
    - {custom_constraint: neutron.subnet}
    lookup: subnet
  Tags:
    description: Has no effect.
    type: list
    items:
      type: map
      keys:
        Key: {description: The tag's name., type: string, required: true}
        Value: {description: The tag's value., type: string, required: true}
attributes:
  PrivateIpAddress: {description: The interface's address., type: string}
