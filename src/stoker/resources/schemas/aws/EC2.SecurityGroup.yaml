description: A security group.
properties:
  GroupDescription: {description: Free text about it., type: string, required: true, update: true}
  VpcId: {description: Has no effect., type: string}
  SecurityGroupIngress:
    description: The incoming traffic that it allows.
    type: list
    update: true
    items:
      type: map
      keys:
        CidrIp: {description: The range that the other end must be in., type: string}
        FromPort: {description: 'The lowest port, or the ICMP type. -1 is any.', type: string}
        ToPort: {description: 'The highest port, or the ICMP code. -1 is any.', type: string}
        IpProtocol: {description: 'The IP protocol, by name or number. -1 is any.', type: string}
        SourceSecurityGroupId: {description: The group that the other end must be in., type: string, lookup: security_group}
        SourceSecurityGroupName: {description: 'The same, by name.', type: string, lookup: security_group}
        SourceSecurityGroupOwnerId: {description: Has no effect., type: string}
  SecurityGroupEgress:
    description: The outgoing traffic that it allows. The default is all.
    type: list
    update: true
    items:
      type: map
      keys:
        CidrIp: {description: The range that the other end must be in., type: string}
        FromPort: {description: 'The lowest port, or the ICMP type. -1 is any.', type: string}
        ToPort: {description: 'The highest port, or the ICMP code. -1 is any.', type: string}
        IpProtocol: {description: 'The IP protocol, by name or number. -1 is any.', type: string}
        SourceSecurityGroupId: {description: The group that the other end must be in., type: string, lookup: security_group}
        SourceSecurityGroupName: {description: 'The same, by name.', type: string, lookup: security_group}
        SourceSecurityGroupOwnerId: {description: Has no effect., type: string}
