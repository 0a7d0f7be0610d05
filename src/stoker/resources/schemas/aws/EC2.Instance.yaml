description: A server, with CloudFormation's properties.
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
  AvailabilityZone: {description: The availability zone., type: string}
  DisableApiTermination: {description: "Refused, because OpenStack has no equivalent.", type: string}
  KernelId: {description: "Refused, because OpenStack has no equivalent.", type: string}
  Monitoring: {description: "Refused, because OpenStack has no equivalent.", type: boolean}
  PlacementGroupName: {description: "Refused, because OpenStack has no equivalent.", type: string}
  PrivateIpAddress: {description: The instance's address in SubnetId., type: string, update: true}
  RamDiskId: {description: "Refused, because OpenStack has no equivalent.", type: string}
  SecurityGroups:
    description: The security groups for the instance's ports, including the ports in NetworkInterfaces.
    type: list
    update: true
    items: {type: string, lookup: security_group}
  SecurityGroupIds:
    description: Additional security groups.
    type: list
    update: true
    items: {type: string, lookup: security_group}
  NetworkInterfaces: {description: "The instance's ports, each an ID or a map of NetworkInterfaceId and DeviceIndex.",
    type: list, update: true}
  SourceDestCheck: {description: "Refused, because OpenStack has no equivalent.", type: boolean}
  SubnetId: {description: The subnet to create the instance's port on., type: string, update: true, lookup: subnet}
  Tags:
    description: The instance's metadata.
    type: list
    update: true
    items:
      type: map
      keys:
        Key: {description: The key., type: string, required: true}
        Value: {description: The value., type: string, required: true}
  NovaSchedulerHints:
    description: Hints for Nova's scheduler.
    type: list
    items:
      type: map
      keys:
        Key: {description: The hint's name. A repeated hint gets a list of values., type: string, required: true}
        Value: {description: The hint's value., type: string, required: true}
  Tenancy:
    description: Refused, because OpenStack has no equivalent.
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
        Device: {description: The device name., type: string, required: true}
        VolumeId:
          description: The volume.
          type: string
          required: true
          constraints:
          - {custom_constraint: cinder.volume}
          lookup: volume
    update: true
  BlockDeviceMappings:
    description: Volumes to create from snapshots.
    type: list
    items:
      type: map
      keys:
        DeviceName: {description: The device name. The server boots from vda., type: string,
          required: true}
        Ebs:
          description: The volume.
          type: map
          keys:
            DeleteOnTermination: {description: Delete the volume with the server., type: boolean, default: true}
            Iops: {description: "Refused, because OpenStack has no equivalent.", type: number}
            SnapshotId:
              description: The snapshot to copy.
              type: string
              constraints:
              - {custom_constraint: cinder.snapshot}
              lookup: snapshot
            VolumeSize: {description: "The volume's size, in GB.", type: string}
            VolumeType: {description: The volume's type., type: string, lookup: volume_type}
        NoDevice: {description: "Refused, because OpenStack has no equivalent.", type: map}
        VirtualName: {description: "Refused, because OpenStack has no equivalent.", type: string}
attributes:
  AvailabilityZone: {description: The instance's availability zone., type: string}
  PrivateDnsName:
    description: The same as PrivateIp.
    type: string
    derived_from:
    - OS::Neutron::Port.fixed_ips
    - AWS::EC2::NetworkInterface.PrivateIpAddress
  PublicDnsName:
    description: The same as PublicIp.
    type: string
    volatile: true
    derived_from:
    - OS::Neutron::Port.fixed_ips
    - AWS::EC2::NetworkInterface.PrivateIpAddress
    linked_by:
    - OS::Neutron::FloatingIP.port_id
    - OS::Neutron::FloatingIPAssociation.port_id
    - OS::Nova::FloatingIPAssociation.server_id
    - AWS::EC2::EIP.InstanceId
    - AWS::EC2::EIPAssociation.InstanceId
    - AWS::EC2::EIPAssociation.NetworkInterfaceId
  PrivateIp:
    description: The instance's first fixed address.
    type: string
    derived_from:
    - OS::Neutron::Port.fixed_ips
    - AWS::EC2::NetworkInterface.PrivateIpAddress
  PublicIp:
    description: The instance's floating IP, or else its first fixed address.
    type: string
    volatile: true
    derived_from:
    - OS::Neutron::Port.fixed_ips
    - AWS::EC2::NetworkInterface.PrivateIpAddress
    linked_by:
    - OS::Neutron::FloatingIP.port_id
    - OS::Neutron::FloatingIPAssociation.port_id
    - OS::Nova::FloatingIPAssociation.server_id
    - AWS::EC2::EIP.InstanceId
    - AWS::EC2::EIPAssociation.InstanceId
    - AWS::EC2::EIPAssociation.NetworkInterfaceId
