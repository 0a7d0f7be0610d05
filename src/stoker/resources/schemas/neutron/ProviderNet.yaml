properties:
  name: {type: string, update: true}
  network_type:
    type: string
    required: true
    update: true
    constraints:
    - allowed_values: [local, vlan, vxlan, gre, geneve, flat]
  physical_network: {type: string, update: true}
  segmentation_id: {type: string, update: true}
  admin_state_up: {type: boolean, default: true, update: true}
  shared: {type: boolean, default: true, update: true}
  port_security_enabled: {type: boolean, update: true}
  router_external: {type: boolean, default: false, update: true}
  tags:
    type: list
    update: true
    items: {type: string}
  dns_domain:
    type: string
    update: true
    constraints:
    - {custom_constraint: dns_domain}
  availability_zone_hints: {type: list, update: true}
  tenant_id: {type: string}
attributes:
  status: {type: string}
  subnets: {type: list}
  segments: {type: list}
