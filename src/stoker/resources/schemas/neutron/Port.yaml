description: A connection to a network for a server or a router, with its addresses.
properties:
  name: {description: "The port's name. By default, a name is generated.", type: string, update: true}
  network_id:
    description: The old name of network.
    type: string
    deprecated: true
    renamed_to: network
    constraints:
    - {custom_constraint: neutron.network}
  network:
    description: The network that the port is on.
    type: string
    required: true
    lookup: network
    constraints:
    - {custom_constraint: neutron.network}
  device_id: {description: The ID of the device that uses the port., type: string, default: '', update: true}
  device_owner: {description: The kind of device that uses the port., type: string, default: '', update: true}
  fixed_ips:
    description: The port's addresses. By default, Neutron chooses them.
    type: list
    update: true
    items:
      type: map
      keys:
        subnet_id:
          description: The old name of subnet.
          type: string
          deprecated: true
          renamed_to: subnet
          constraints:
          - {custom_constraint: neutron.subnet}
        subnet:
          description: The subnet.
          type: string
          lookup: subnet
          constraints:
          - {custom_constraint: neutron.subnet}
        ip_address:
          description: The address. Neutron chooses one if none is given.
          type: string
          constraints:
          - {custom_constraint: ip_addr}
  security_groups:
    description: The port's security groups. The default is the project's own, and an empty list or null means none.
    type: list
    null_is_empty: true
    update: true
    items: {type: string, lookup: security_group}
  replacement_policy:
    description: REPLACE_ALWAYS replaces the port on every update of the stack.
    type: string
    default: AUTO
    update: true
    deprecated: true
    constraints:
    - {allowed_values: [REPLACE_ALWAYS, AUTO]}
  dns_name:
    description: The port's host name in DNS.
    type: string
    update: true
    constraints:
    - {custom_constraint: dns_name}
  tags:
    description: The port's tags.
    type: list
    update: true
    items: {type: string}
  value_specs:
    description: More fields for Neutron, passed on as they are.
    type: map
    default: {}
    update: true
  admin_state_up: {description: Whether the port is administratively up., type: boolean, default: true, update: true}
  mac_address:
    description: The port's MAC address. Neutron chooses one if none is given.
    type: string
    constraints:
    - {custom_constraint: mac_addr}
  allowed_address_pairs:
    description: Other addresses that the port may send from.
    type: list
    update: true
    items:
      type: map
      keys:
        mac_address:
          description: The MAC address of the pair. The default is the port's address.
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
    description: The kind of network card.
    type: string
    default: normal
    update: true
    constraints:
    - {allowed_values: [normal, direct, macvtap, direct-physical, baremetal, virtio-forwarder, smart-nic]}
  port_security_enabled: {description: Whether security groups and anti-spoofing apply., type: boolean,
    update: true}
  qos_policy:
    description: The QoS policy that applies to the port.
    type: string
    update: true
    constraints:
    - {custom_constraint: neutron.qos_policy}
    lookup: qos_policy
  propagate_uplink_status: {description: Whether an SR-IOV card follows the state of its physical link.,
    type: boolean, update: true}
  no_fixed_ips: {description: Gives the port no address at all., type: boolean, default: false, update: true}
attributes:
  admin_state_up: {description: Whether the port is administratively up., type: string}
  device_id:
    description: The ID of the device that uses the port.
    type: string
    volatile: true
    linked_by:
    - OS::Nova::Server.networks
    - AWS::EC2::Instance.NetworkInterfaces
    - OS::Neutron::RouterInterface.port
  device_owner: {description: The kind of device that uses the port., type: string, volatile: true}
  fixed_ips: {description: "The port's addresses, each with ip_address and subnet_id, in the template's order.",
    type: list}
  mac_address: {description: The port's MAC address., type: string}
  name: {description: The port's name., type: string}
  network_id: {description: The ID of the port's network., type: string}
  security_groups: {description: The IDs of the port's security groups., type: list}
  status: {description: The port's status in Neutron., type: string, volatile: true}
  tenant_id: {description: The project that owns the port., type: string}
  allowed_address_pairs: {description: Other addresses that the port may send from., type: list}
  subnets:
    description: The full details of each address's subnet.
    type: list
    volatile: true
    derived_from:
    - OS::Neutron::Subnet.name
    - OS::Neutron::Subnet.gateway_ip
    - OS::Neutron::Subnet.dns_nameservers
    - OS::Neutron::Subnet.host_routes
    - OS::Neutron::Subnet.allocation_pools
    - OS::Neutron::Subnet.enable_dhcp
  port_security_enabled: {description: Whether security groups and anti-spoofing apply., type: boolean}
  qos_policy_id:
    description: The ID of the port's QoS policy.
    type: string
    editable: true
  dns_assignment: {description: The host names of the port's addresses., type: map}
  network:
    description: The full details of the port's network.
    type: map
    volatile: true
    derived_from:
    - OS::Neutron::Net.name
    - OS::Neutron::ProviderNet.name
    - OS::Neutron::Net.qos_policy
    - OS::Neutron::Net.dns_domain
  propagate_uplink_status: {description: Whether an SR-IOV card follows the state of its physical link.,
    type: boolean}
