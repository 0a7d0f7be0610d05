description: A network that is mapped onto a physical one. For administrators.
properties:
  name: {description: Its name. One is generated if none is given., type: string, update: true}
  network_type:
    description: How the traffic is carried.
    type: string
    required: true
    constraints:
    - {allowed_values: [local, vlan, vxlan, gre, geneve, flat]}
  physical_network: {description: The physical network that carries it., type: string}
  segmentation_id: {description: The VLAN or tunnel number., type: string, update: true}
  admin_state_up: {description: Whether it is switched on., type: boolean, default: true, update: true}
  shared: {description: Whether every project can use it., type: boolean, default: true, update: true}
  port_security_enabled: {description: Whether security groups and anti-spoofing apply., type: boolean,
    update: true}
  router_external: {description: Whether routers can have their gateways on it., type: boolean, default: false,
    update: true}
  tags:
    description: Its tags.
    type: list
    update: true
    items: {type: string}
  dns_domain:
    description: The DNS domain for its addresses.
    type: string
    update: true
    constraints:
    - {custom_constraint: dns_domain}
  availability_zone_hints: {description: The availability zones to schedule it in., type: list}
  tenant_id: {description: The project that owns it. Only an administrator can name another., type: string}
attributes:
  status: {description: Its status in Neutron., type: string}
  subnets: {description: The IDs of its subnets., type: list, volatile: true}
  segments: {description: 'Its segments, starting with the one that it was made with.', type: list, volatile: true}
