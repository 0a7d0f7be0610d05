description: A security group.
properties:
  GroupDescription: {description: A description of the security group., type: string, required: true, update: true}
  VpcId: {description: Has no effect., type: string}
  SecurityGroupIngress:
    description: The incoming traffic that the security group allows.
    type: list
    update: true
    items:
      type: map
      keys:
        CidrIp: {description: The remote address range., type: string, null_is_empty: true}
        FromPort: {description: 'The lowest port, or the ICMP type. -1 is any.', type: string}
        ToPort: {description: 'The highest port, or the ICMP code. -1 is any.', type: string}
        IpProtocol: {description: 'The IP protocol, by name or number. -1 is any.', type: string, restricts: true}
        SourceSecurityGroupId: {description: The remote security group., type: string, lookup: security_group,
          null_is_empty: true}
        SourceSecurityGroupName: {description: "The remote security group, by name.", type: string, lookup: security_group,
          null_is_empty: true}
        SourceSecurityGroupOwnerId: {description: Has no effect., type: string}
  SecurityGroupEgress:
    description: The outgoing traffic that the security group allows. The default is all.
    type: list
    update: true
    items:
      type: map
      keys:
        CidrIp: {description: The remote address range., type: string}
        FromPort: {description: 'The lowest port, or the ICMP type. -1 is any.', type: string}
        ToPort: {description: 'The highest port, or the ICMP code. -1 is any.', type: string}
        IpProtocol: {description: 'The IP protocol, by name or number. -1 is any.', type: string, restricts: true}
        SourceSecurityGroupId: {description: The remote security group., type: string, lookup: security_group}
        SourceSecurityGroupName: {description: "The remote security group, by name.", type: string, lookup: security_group}
        SourceSecurityGroupOwnerId: {description: Has no effect., type: string}
