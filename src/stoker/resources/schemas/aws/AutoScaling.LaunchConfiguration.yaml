description: The settings for the instances of a group.
properties:
  ImageId:
    description: The image.
    type: string
    constraints:
    - {custom_constraint: glance.image}
  InstanceType:
    description: The flavor.
    type: string
    constraints:
    - {custom_constraint: nova.flavor}
  InstanceId:
    description: A server of this stack, whose image, flavor, key pair and security groups are copied.
    type: string
    constraints:
    - {custom_constraint: nova.server}
  KeyName:
    description: The key pair.
    type: string
    constraints:
    - {custom_constraint: nova.keypair}
  UserData: {description: A script that runs at first boot., type: string}
  SecurityGroups: {description: 'Security groups, by name or ID.', type: list}
  KernelId: {description: Has no effect., type: string}
  RamDiskId: {description: Has no effect., type: string}
  BlockDeviceMappings:
    description: Volumes to attach at boot.
    type: list
    items:
      type: map
      keys:
        DeviceName: {description: 'The device, such as vdb.', type: string, required: true}
        Ebs:
          description: The volume's settings.
          type: map
          keys:
            DeleteOnTermination:
              description: Whether the volume is deleted with the instance.
              type: boolean
              default: true
            Iops: {description: Has no effect., type: number}
            SnapshotId:
              description: The snapshot that the volume is created from.
              type: string
              constraints:
              - {custom_constraint: cinder.snapshot}
            VolumeSize: {description: The volume's size in GiB., type: string}
            VolumeType: {description: Has no effect., type: string}
        NoDevice: {description: Has no effect., type: map}
        VirtualName: {description: Has no effect., type: string}
  NovaSchedulerHints:
    description: Hints for Nova's scheduler.
    type: list
    items:
      type: map
      keys:
        Key: {description: The name., type: string, required: true}
        Value: {description: The value., type: string, required: true}
