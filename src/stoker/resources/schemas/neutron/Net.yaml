description: A private layer 2 network.
properties:
  name: {description: Its name. One is generated if none is given., type: string, update: true}
  value_specs:
    description: More fields for Neutron, passed on as they are.
    type: map
    default: {}
    update: true
  admin_state_up: {description: Whether it is switched on., type: boolean, default: true, update: true}
  tenant_id: {description: The project that owns it. Only an administrator can name another., type: string}
  shared: {description: Whether every project can use it., type: boolean, default: false, update: true}
  dhcp_agent_ids: {description: The DHCP agents to serve it. For administrators., type: list, update: true}
  port_security_enabled: {description: Whether its new ports have security groups and anti-spoofing.,
    type: boolean, update: true}
  qos_policy:
    description: The QoS policy that applies to it.
    type: string
    update: true
    lookup: qos_policy
    constraints:
    - {custom_constraint: neutron.qos_policy}
  dns_domain:
    description: The DNS domain for its addresses.
    type: string
    update: true
    constraints:
    - {custom_constraint: dns_domain}
  availability_zone_hints: {description: The availability zones to schedule it in., type: list}
  tags:
    description: Its tags.
    type: list
    update: true
    items: {type: string}
attributes:
  status: {description: Its status in Neutron., type: string}
  name: {description: Its name., type: string}
  subnets: {description: The IDs of its subnets., type: list, volatile: true}
  admin_state_up: {description: Whether it is switched on., type: string}
  tenant_id: {description: The project that owns it., type: string}
  port_security_enabled: {description: Whether its new ports have security groups and anti-spoofing.,
    type: boolean}
  mtu: {description: 'The largest packet, in bytes.', type: integer}
  qos_policy_id: {description: The ID of its QoS policy., type: string}
  l2_adjacency: {description: Whether all of it is one layer 2 domain., type: boolean}
  segments: {description: 'Its segments, starting with the one that it was made with.', type: list, volatile: true}
