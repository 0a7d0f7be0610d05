description: A server, in CloudFormation's spelling.
properties:
  ImageId:
    description: The image, by name or ID.
    type: string
    required: true
    constraints:
    - {custom_constraint: glance.image}
    lookup: image
  InstanceType:
    description: The flavor, by name or ID. A change resizes the server.
    type: string
    required: true
    update: true
    constraints:
    - {custom_constraint: nova.flavor}
    lookup: flavor
  KeyName:
    description: The key pair that can log in.
    type: string
    constraints:
    - {custom_constraint: nova.keypair}
    lookup: keypair
  AvailabilityZone: {description: The zone to run in., type: string}
  DisableApiTermination: {description: 'Refused: OpenStack has nothing like it.', type: string}
  KernelId: {description: 'Refused: OpenStack has nothing like it.', type: string}
  Monitoring: {description: 'Refused: OpenStack has nothing like it.', type: boolean}
  PlacementGroupName: {description: 'Refused: OpenStack has nothing like it.', type: string}
  PrivateIpAddress: {description: Its address in SubnetId., type: string, update: true}
  RamDiskId: {description: 'Refused: OpenStack has nothing like it.', type: string}
  SecurityGroups:
    description: The groups for its ports, those in NetworkInterfaces too.
    type: list
    update: true
    items: {type: string, lookup: security_group}
  SecurityGroupIds:
    description: More groups.
    type: list
    update: true
    items: {type: string, lookup: security_group}
  NetworkInterfaces: {description: 'Its ports, each an ID or a map of NetworkInterfaceId and DeviceIndex.',
    type: list, update: true}
  SourceDestCheck: {description: 'Refused: OpenStack has nothing like it.', type: boolean}
  SubnetId: {description: The subnet to make its port on., type: string, update: true, lookup: subnet}
  Tags:
    description: Its metadata.
    type: list
    update: true
    items:
      type: map
      keys:
        Key: {description: The key., type: string, required: true}
        Value: {description: The value., type: string, required: true}
  NovaSchedulerHints:
    description: Advice on where to run it.
    type: list
    items:
      type: map
      keys:
        Key: {description: The hint. One that is repeated has a list of values., type: string, required: true}
        Value: {description: Its value., type: string, required: true}
  Tenancy:
    description: 'Refused: OpenStack has nothing like it.'
    type: string
    constraints:
    - allowed_values: [dedicated, default]
  UserData: {description: A script for cfn-tools to run at the first boot., type: string}
  Volumes:
    description: Volumes to attach.
    type: list
    default: []
    items:
      type: map
      keys:
        Device: {description: Where the disk should appear., type: string, required: true}
        VolumeId:
          description: The volume.
          type: string
          required: true
          constraints:
          - {custom_constraint: cinder.volume}
          lookup: volume
    update: true
  BlockDeviceMappings:
    description: Volumes to make from snapshots.
    type: list
    items:
      type: map
      keys:
        DeviceName: {description: Where the disk should appear. The server boots from vda., type: string,
          required: true}
        Ebs:
          description: The volume.
          type: map
          keys:
            DeleteOnTermination: {description: Delete it with the server., type: boolean, default: true}
            Iops: {description: 'Refused: OpenStack has nothing like it.', type: number}
            SnapshotId:
              description: The snapshot to copy.
              type: string
              constraints:
              - {custom_constraint: cinder.snapshot}
              lookup: snapshot
            VolumeSize: {description: 'Its size, in GB.', type: string}
            VolumeType: {description: Its type., type: string, lookup: volume_type}
        NoDevice: {description: 'Refused: OpenStack has nothing like it.', type: map}
        VirtualName: {description: 'Refused: OpenStack has nothing like it.', type: string}
attributes:
  AvailabilityZone: {description: Its zone., type: string}
  PrivateDnsName: {description: The same as PrivateIp., type: string}
  PublicDnsName: {description: The same as PublicIp., type: string, volatile: true}
  PrivateIp: {description: Its first fixed address., type: string}
  PublicIp: {description: 'Its floating IP, or else its first fixed address.', type: string, volatile: true}
