description: A virtual machine.
properties:
  name: {description: "The server's name. By default, a name is generated.", type: string, update: true}
  image:
    description: The image that the server boots from, by name or ID.
    type: string
    update: true
    lookup: image
    constraints:
    - {custom_constraint: glance.image}
  block_device_mapping:
    description: Volumes to boot with, in the older form.
    type: list
    items:
      type: map
      keys:
        device_name: {description: The device name. The server boots from vda., type: string,
          required: true}
        volume_id:
          description: An existing volume.
          type: string
          constraints:
          - {custom_constraint: cinder.volume}
          lookup: volume
        snapshot_id:
          description: A snapshot to create a volume from.
          type: string
          constraints:
          - {custom_constraint: cinder.snapshot}
          lookup: snapshot
        volume_size: {description: 'The size of a new volume, in GB.', type: integer}
        delete_on_termination: {description: Delete the volume with the server., type: boolean}
    update: true
  block_device_mapping_v2:
    description: Disks to boot with. Only existing volumes that the server does not boot from change in place.
    type: list
    items:
      type: map
      keys:
        device_name: {description: The device name. The hypervisor may choose another., type: string}
        volume_id:
          description: An existing volume.
          type: string
          constraints:
          - {custom_constraint: cinder.volume}
          lookup: volume
        image_id:
          description: The old name of image.
          type: string
          deprecated: true
          renamed_to: image
          constraints:
          - {custom_constraint: glance.image}
        image:
          description: An image to create a volume from.
          type: string
          lookup: image
          constraints:
          - {custom_constraint: glance.image}
        snapshot_id:
          description: A snapshot to create a volume from.
          type: string
          constraints:
          - {custom_constraint: cinder.snapshot}
          lookup: snapshot
        swap_size: {description: 'The size of a local swap disk, in MB.', type: integer}
        ephemeral_size:
          description: The size of a local scratch disk, in GB.
          type: integer
          constraints:
          - range: {min: 1}
        ephemeral_format:
          description: The scratch disk's file system.
          type: string
          constraints:
          - allowed_values: [ext2, ext3, ext4, xfs, ntfs]
        device_type:
          description: The kind of device that the guest sees.
          type: string
          constraints:
          - allowed_values: [cdrom, disk]
        disk_bus:
          description: The bus that the device is on.
          type: string
          constraints:
          - allowed_values: [ide, lame_bus, sata, scsi, usb, virtio]
        boot_index: {description: "0 to boot from this disk (the default for a volume), or -1 not to.", type: integer}
        volume_size: {description: 'The size of a new volume, in GB.', type: integer}
        delete_on_termination: {description: "Delete the volume with the server, unless the volume is a resource of the stack.", type: boolean}
        volume_type:
          description: The type of a new volume.
          type: string
          constraints:
          - {custom_constraint: cinder.vtype}
          lookup: volume_type
    update: true
  flavor:
    description: The flavor, by name or ID.
    type: string
    required: true
    update: true
    lookup: flavor
    constraints:
    - {custom_constraint: nova.flavor}
  flavor_update_policy:
    description: Whether a new flavor resizes or replaces the server.
    type: string
    default: RESIZE
    update: true
    constraints:
    - allowed_values: [RESIZE, REPLACE]
  image_update_policy:
    description: Whether a new image rebuilds or replaces the server. Both wipe the disk.
    type: string
    default: REBUILD
    update: true
    constraints:
    - allowed_values: [REBUILD, REPLACE, REBUILD_PRESERVE_EPHEMERAL]
  key_name:
    description: The key pair that can log in.
    type: string
    constraints:
    - {custom_constraint: nova.keypair}
    lookup: keypair
  admin_user: {description: Has no effect., type: string, deprecated: true}
  availability_zone: {description: The availability zone., type: string}
  security_groups:
    description: The security groups for the ports that are created for the server, by name or ID.
    type: list
    default: []
    update: true
    items: {type: string, lookup: security_group}
  networks:
    description: The server's interfaces, in order. A change keeps each port that still matches an entry.
    type: list
    update: true
    items:
      type: map
      keys:
        uuid:
          description: The old name of network.
          type: string
          deprecated: true
          renamed_to: network
          constraints:
          - {custom_constraint: neutron.network}
        network:
          description: The network to create a port on.
          type: string
          lookup: network
          constraints:
          - {custom_constraint: neutron.network}
        allocate_network:
          description: Have Nova choose a network (auto), or use no network (none).
          type: string
          update: true
          constraints:
          - allowed_values: [none, auto]
        fixed_ip:
          description: The address of the new port.
          type: string
          constraints:
          - {custom_constraint: ip_addr}
        port:
          description: An existing port.
          type: string
          lookup: port
          constraints:
          - {custom_constraint: neutron.port}
        port_extra_properties:
          description: Further settings of the new port.
          type: map
          update: true
          keys:
            value_specs:
              description: Fields to send to Neutron as they are.
              type: map
              default: {}
              update: true
            admin_state_up: {description: Whether the port passes traffic., type: boolean, default: true,
              update: true}
            mac_address:
              description: The port's MAC address.
              type: string
              constraints:
              - {custom_constraint: mac_addr}
            allowed_address_pairs:
              description: Other addresses that may send from the port.
              type: list
              update: true
              items:
                type: map
                keys:
                  mac_address:
                    description: The MAC address. By default the port's.
                    type: string
                    constraints:
                    - {custom_constraint: mac_addr}
                  ip_address:
                    description: An address or a range.
                    type: string
                    required: true
                    constraints:
                    - {custom_constraint: ip_or_cidr}
            binding:vnic_type:
              description: The kind of virtual network card.
              type: string
              default: normal
              update: true
              constraints:
              - allowed_values: [normal, direct, macvtap, direct-physical, baremetal, virtio-forwarder,
                  smart-nic]
            port_security_enabled: {description: Whether security groups and spoofing checks apply.,
              type: boolean, update: true}
            qos_policy:
              description: The port's QoS policy, by name or ID.
              type: string
              update: true
              constraints:
              - {custom_constraint: neutron.qos_policy}
              lookup: qos_policy
            propagate_uplink_status: {description: Whether the port follows the state of the physical link.,
              type: boolean, update: true}
            no_fixed_ips: {description: Give the port no address., type: boolean, default: false, update: true}
        subnet: {description: The subnet that the new port's address is from., type: string, lookup: subnet}
        floating_ip: {description: 'A floating IP to point at the port, by ID or address.', type: string,
          lookup: floating_ip}
        tag: {description: A tag by which the guest can identify the interface., type: string}
  scheduler_hints: {description: "Hints for Nova's scheduler, such as the server `group`.", type: map}
  metadata:
    description: Keys and values to store with the server. Values that are not strings are stored as JSON.
    type: map
    default: {}
    update: true
  user_data_format:
    description: Send the user data unchanged (RAW), or wrapped for cfn-tools or for deployments.
    type: string
    default: HEAT_CFNTOOLS
    constraints:
    - allowed_values: [HEAT_CFNTOOLS, RAW, SOFTWARE_CONFIG]
  software_config_transport:
    description: How the agent in the server polls for deployments.
    type: string
    default: POLL_SERVER_CFN
    update: true
    constraints:
    - allowed_values: [POLL_SERVER_CFN, POLL_SERVER_HEAT, POLL_TEMP_URL, ZAQAR_MESSAGE]
  user_data_update_policy:
    description: Whether new user data replaces the server, rebuilds it, or is left unused.
    type: string
    default: REPLACE
    update: true
    constraints:
    - allowed_values: [REPLACE, IGNORE, REBUILD]
  user_data: {description: "The user data for cloud-init, or the ID of a software config.", type: string,
    default: '', update: true}
  reservation_id: {description: Has no effect., type: string}
  config_drive: {description: Also provide the metadata on a config drive., type: boolean}
  diskConfig:
    description: Whether Nova grows the root partition to fill the disk.
    type: string
    constraints:
    - allowed_values: [AUTO, MANUAL]
  personality:
    description: Files to put on the server's disk, by path, where the cloud still allows that.
    type: map
    default: {}
    deprecated: true
  admin_pass: {description: "The administrator's password, if the hypervisor can set passwords.", type: string,
    update: true, secret: true}
  tags:
    description: The server's tags.
    type: list
    update: true
    items: {type: string}
  deployment_swift_data:
    description: Where in Swift the agent polls, with POLL_TEMP_URL.
    type: map
    default: {}
    update: true
    keys:
      container:
        description: The container.
        type: string
        constraints:
        - length: {min: 1}
      object:
        description: The object.
        type: string
        constraints:
        - length: {min: 1}
attributes:
  name: {description: The server's name., type: string}
  addresses:
    description: Each address with its port, subnets and network, by the network's name and by its ID.
    type: map
    volatile: true
    derived_from:
    - OS::Neutron::Port.fixed_ips
    - AWS::EC2::NetworkInterface.PrivateIpAddress
    - OS::Neutron::Net.name
    - OS::Neutron::ProviderNet.name
    - OS::Neutron::Subnet.gateway_ip
    - OS::Neutron::Subnet.dns_nameservers
    linked_by:
    - OS::Neutron::FloatingIP.port_id
    - OS::Neutron::FloatingIPAssociation.port_id
    - OS::Nova::FloatingIPAssociation.server_id
    - AWS::EC2::EIP.InstanceId
    - AWS::EC2::EIPAssociation.InstanceId
    - AWS::EC2::EIPAssociation.NetworkInterfaceId
  networks:
    description: The server's fixed and floating addresses, by the network's name and by its ID.
    type: map
    volatile: true
    derived_from:
    - OS::Neutron::Port.fixed_ips
    - AWS::EC2::NetworkInterface.PrivateIpAddress
    - OS::Neutron::Net.name
    - OS::Neutron::ProviderNet.name
    linked_by:
    - OS::Neutron::FloatingIP.port_id
    - OS::Neutron::FloatingIPAssociation.port_id
    - OS::Nova::FloatingIPAssociation.server_id
    - AWS::EC2::EIP.InstanceId
    - AWS::EC2::EIPAssociation.InstanceId
    - AWS::EC2::EIPAssociation.NetworkInterfaceId
  first_address:
    description: The first address of the server's first port.
    type: any
    derived_from:
    - OS::Neutron::Port.fixed_ips
    - AWS::EC2::NetworkInterface.PrivateIpAddress
  instance_name: {description: "The hypervisor's name for the server, which only admins see.", type: string}
  accessIPv4:
    description: The IPv4 address that was set for reaching the server, if any.
    type: string
    editable: true
  accessIPv6:
    description: The IPv6 address that was set for reaching the server, if any.
    type: string
    editable: true
  console_urls: {description: 'The URL of each kind of console, such as novnc.', type: map, secret: true}
  tags: {description: The server's tags., type: list}
  os_collect_config: {description: The settings of the agent in the server., type: map, secret: true}
