description: A network that is mapped onto a physical network. Needs the admin role.
properties:
  name: {description: "The network's name. By default, a name is generated.", type: string, update: true}
  network_type:
    description: The type of the physical network.
    type: string
    required: true
    constraints:
    - {allowed_values: [local, vlan, vxlan, gre, geneve, flat]}
  physical_network: {description: The name of the physical network., type: string}
  segmentation_id: {description: The VLAN or tunnel number., type: string, update: true}
  admin_state_up: {description: Whether the network is administratively up., type: boolean, default: true, update: true}
  shared: {description: Whether every project can use the network., type: boolean, default: true, update: true}
  port_security_enabled: {description: Whether security groups and anti-spoofing apply., type: boolean,
    update: true}
  router_external: {description: Whether routers can have their gateways on the network., type: boolean, default: false,
    update: true}
  tags:
    description: The network's tags.
    type: list
    update: true
    items: {type: string}
  dns_domain:
    description: The DNS domain for the network's addresses.
    type: string
    update: true
    constraints:
    - {custom_constraint: dns_domain}
  availability_zone_hints: {description: The availability zones to schedule the network in., type: list}
  tenant_id: {description: The project that owns the network. Only an admin can name another project., type: string}
attributes:
  status: {description: The network's status in Neutron., type: string}
  subnets:
    description: The IDs of the network's subnets.
    type: list
    volatile: true
    linked_by: ["OS::Neutron::Subnet.network"]
  segments:
    description: The network's segments, starting with the segment that it was created with.
    type: list
    volatile: true
    linked_by: ["OS::Neutron::Segment.network"]
