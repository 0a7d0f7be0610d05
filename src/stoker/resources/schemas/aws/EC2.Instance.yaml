properties:
  ImageId:
    type: string
    required: true
    constraints:
    - {custom_constraint: glance.image}
  InstanceType:
    type: string
    required: true
    update: true
    constraints:
    - {custom_constraint: nova.flavor}
  KeyName:
    type: string
    constraints:
    - {custom_constraint: nova.keypair}
  AvailabilityZone: {type: string}
  DisableApiTermination: {type: string}
  KernelId: {type: string}
  Monitoring: {type: boolean}
  PlacementGroupName: {type: string}
  PrivateIpAddress: {type: string}
  RamDiskId: {type: string}
  SecurityGroups: {type: list}
  SecurityGroupIds: {type: list}
  NetworkInterfaces: {type: list, update: true}
  SourceDestCheck: {type: boolean}
  SubnetId: {type: string, update: true}
  Tags:
    type: list
    update: true
    items:
      type: map
      keys:
        Key: {type: string, required: true}
        Value: {type: string, required: true}
  NovaSchedulerHints:
    type: list
    items:
      type: map
      keys:
        Key: {type: string, required: true}
        Value: {type: string, required: true}
  Tenancy:
    type: string
    constraints:
    - allowed_values: [dedicated, default]
  UserData: {type: string}
  Volumes:
    type: list
    default: []
    items:
      type: map
      keys:
        Device: {type: string, required: true}
        VolumeId:
          type: string
          required: true
          constraints:
          - {custom_constraint: cinder.volume}
  BlockDeviceMappings:
    type: list
    items:
      type: map
      keys:
        DeviceName: {type: string, required: true}
        Ebs:
          type: map
          keys:
            DeleteOnTermination: {type: boolean, default: true}
            Iops: {type: number}
            SnapshotId:
              type: string
              constraints:
              - {custom_constraint: cinder.snapshot}
            VolumeSize: {type: string}
            VolumeType: {type: string}
        NoDevice: {type: map}
        VirtualName: {type: string}
attributes:
  AvailabilityZone: {type: string}
  PrivateDnsName: {type: string}
  PublicDnsName: {type: string}
  PrivateIp: {type: string}
  PublicIp: {type: string}
