description: An address on an external network that can lead to a port.
properties:
  floating_network_id:
    description: The old name of floating_network.
    type: string
    deprecated: true
    renamed_to: floating_network
    constraints:
    - {custom_constraint: neutron.network}
  floating_network:
    description: The external network to take it from.
    type: string
    required: true
    lookup: network
    constraints:
    - {custom_constraint: neutron.network}
  floating_subnet:
    description: The subnet to take it from.
    type: string
    lookup: subnet
    constraints:
    - {custom_constraint: neutron.subnet}
  value_specs:
    description: More fields for Neutron, passed on as they are.
    type: map
    default: {}
  port_id:
    description: The port that it leads to.
    type: string
    update: true
    constraints:
    - {custom_constraint: neutron.port}
    lookup: port
  fixed_ip_address:
    description: The port's address that it leads to, if the port has several.
    type: string
    update: true
    constraints:
    - {custom_constraint: ip_addr}
  floating_ip_address:
    description: The address to ask for. Most clouds let only an administrator choose.
    type: string
    constraints:
    - {custom_constraint: ip_addr}
  dns_name:
    description: Its host name in DNS. Neutron cannot change it.
    type: string
    constraints:
    - {custom_constraint: rel_dns_name}
    immutable: true
  dns_domain:
    description: The DNS domain of that name. Neutron cannot change it.
    type: string
    constraints:
    - {custom_constraint: dns_domain}
    immutable: true
attributes:
  router_id: {description: The ID of the router that it leads through., type: string, volatile: true}
  tenant_id: {description: The project that owns it., type: string}
  floating_network_id: {description: The ID of its external network., type: string}
  fixed_ip_address: {description: The address that it leads to., type: string, volatile: true}
  floating_ip_address: {description: The floating address., type: string}
  port_id: {description: The ID of the port that it leads to., type: string, volatile: true}
