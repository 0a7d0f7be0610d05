properties:
  floating_network_id:
    type: string
    deprecated: true
    renamed_to: floating_network
    constraints:
    - {custom_constraint: neutron.network}
  floating_network:
    type: string
    required: true
    lookup: network
    constraints:
    - {custom_constraint: neutron.network}
  floating_subnet:
    type: string
    lookup: subnet
    constraints:
    - {custom_constraint: neutron.subnet}
  value_specs:
    type: map
    default: {}
  port_id:
    type: string
    update: true
    constraints:
    - {custom_constraint: neutron.port}
  fixed_ip_address:
    type: string
    update: true
    constraints:
    - {custom_constraint: ip_addr}
  floating_ip_address:
    type: string
    constraints:
    - {custom_constraint: ip_addr}
  dns_name:
    type: string
    update: true
    constraints:
    - {custom_constraint: rel_dns_name}
  dns_domain:
    type: string
    update: true
    constraints:
    - {custom_constraint: dns_domain}
attributes:
  router_id: {type: string}
  tenant_id: {type: string}
  floating_network_id: {type: string}
  fixed_ip_address: {type: string}
  floating_ip_address: {type: string}
  port_id: {type: string}
