properties:
  GroupDescription: {type: string, required: true}
  VpcId: {type: string}
  SecurityGroupIngress:
    type: list
    update: true
    items:
      type: map
      keys:
        CidrIp: {type: string}
        FromPort: {type: string}
        ToPort: {type: string}
        IpProtocol: {type: string}
        SourceSecurityGroupId: {type: string}
        SourceSecurityGroupName: {type: string}
        SourceSecurityGroupOwnerId: {type: string}
  SecurityGroupEgress:
    type: list
    update: true
    items:
      type: map
      keys:
        CidrIp: {type: string}
        FromPort: {type: string}
        ToPort: {type: string}
        IpProtocol: {type: string}
        SourceSecurityGroupId: {type: string}
        SourceSecurityGroupName: {type: string}
        SourceSecurityGroupOwnerId: {type: string}
