description: A private layer 2 network.
properties:
  name: {description: "The network's name. By default, a name is generated.", type: string, update: true}
  value_specs:
    description: More fields for Neutron, passed on as they are.
    type: map
    default: {}
    update: true
  admin_state_up: {description: Whether the network is administratively up., type: boolean, default: true, update: true}
  tenant_id: {description: The project that owns the network. Only an admin can name another project., type: string}
  shared: {description: Whether every project can use the network., type: boolean, default: false, update: true}
  dhcp_agent_ids: {description: The DHCP agents to serve the network. Needs the admin role., type: list, update: true}
  port_security_enabled: {description: Whether the network's new ports have security groups and anti-spoofing.,
    type: boolean, update: true}
  qos_policy:
    description: The QoS policy that applies to the network.
    type: string
    update: true
    lookup: qos_policy
    constraints:
    - {custom_constraint: neutron.qos_policy}
  dns_domain:
    description: The DNS domain for the network's addresses.
    type: string
    update: true
    constraints:
    - {custom_constraint: dns_domain}
  availability_zone_hints: {description: The availability zones to schedule the network in., type: list}
  tags:
    description: The network's tags.
    type: list
    update: true
    items: {type: string}
attributes:
  status: {description: The network's status in Neutron., type: string}
  name: {description: The network's name., type: string}
  subnets:
    description: The IDs of the network's subnets.
    type: list
    volatile: true
    linked_by: ["OS::Neutron::Subnet.network"]
  admin_state_up: {description: Whether the network is administratively up., type: string}
  tenant_id: {description: The project that owns the network., type: string}
  port_security_enabled: {description: Whether the network's new ports have security groups and anti-spoofing.,
    type: boolean}
  mtu:
    description: The largest packet, in bytes.
    type: integer
    editable: true
  qos_policy_id:
    description: The ID of the network's QoS policy.
    type: string
    editable: true
  l2_adjacency: {description: Whether the whole network is one layer 2 domain., type: boolean}
  segments:
    description: The network's segments, starting with the segment that it was created with.
    type: list
    volatile: true
    linked_by: ["OS::Neutron::Segment.network"]
