properties:
  ImageId:
    type: string
    constraints:
    - {custom_constraint: glance.image}
  InstanceType:
    type: string
    constraints:
    - {custom_constraint: nova.flavor}
  InstanceId:
    type: string
    constraints:
    - {custom_constraint: nova.server}
  KeyName:
    type: string
    constraints:
    - {custom_constraint: nova.keypair}
  UserData: {type: string}
  SecurityGroups: {type: list}
  KernelId: {type: string}
  RamDiskId: {type: string}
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
  NovaSchedulerHints:
    type: list
    items:
      type: map
      keys:
        Key: {type: string, required: true}
        Value: {type: string, required: true}
