properties:
  name: {type: string, update: true}
  value_specs:
    type: map
    default: {}
    update: true
  admin_state_up: {type: boolean, default: true, update: true}
  tenant_id: {type: string}
  shared: {type: boolean, default: false, update: true}
  dhcp_agent_ids: {type: list, update: true}
  port_security_enabled: {type: boolean, update: true}
  qos_policy:
    type: string
    update: true
    lookup: qos_policy
    constraints:
    - {custom_constraint: neutron.qos_policy}
  dns_domain:
    type: string
    update: true
    constraints:
    - {custom_constraint: dns_domain}
  availability_zone_hints: {type: list}
  tags:
    type: list
    update: true
    items: {type: string}
attributes:
  status: {type: string}
  name: {type: string}
  subnets: {type: list}
  admin_state_up: {type: string}
  tenant_id: {type: string}
  port_security_enabled: {type: boolean}
  mtu: {type: integer}
  qos_policy_id: {type: string}
  l2_adjacency: {type: boolean}
  segments: {type: list}
