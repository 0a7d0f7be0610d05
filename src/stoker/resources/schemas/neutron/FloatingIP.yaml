description: An address on an external network that can be associated with a port.
properties:
  floating_network_id:
    description: The old name of floating_network.
    type: string
    deprecated: true
    renamed_to: floating_network
    constraints:
    - {custom_constraint: neutron.network}
  floating_network:
    description: The external network to allocate the address from.
    type: string
    required: true
    lookup: network
    constraints:
    - {custom_constraint: neutron.network}
  floating_subnet:
    description: The subnet to allocate the address from.
    type: string
    lookup: subnet
    constraints:
    - {custom_constraint: neutron.subnet}
  value_specs:
    description: More fields for Neutron, passed on as they are.
    type: map
    default: {}
  port_id:
    description: The port to associate the floating IP with.
    type: string
    update: true
    constraints:
    - {custom_constraint: neutron.port}
    lookup: port
  fixed_ip_address:
    description: The fixed address to use, if the port has several.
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
    description: The floating IP's host name in DNS. Neutron cannot change this value.
    type: string
    constraints:
    - {custom_constraint: rel_dns_name}
    immutable: true
  dns_domain:
    description: The DNS domain of dns_name. Neutron cannot change this value.
    type: string
    constraints:
    - {custom_constraint: dns_domain}
    immutable: true
attributes:
  router_id:
    description: The ID of the router that carries the floating IP's traffic.
    type: string
    volatile: true
    linked_by:
    - OS::Neutron::FloatingIPAssociation.floatingip_id
    - OS::Nova::FloatingIPAssociation.floating_ip
  tenant_id: {description: The project that owns the floating IP., type: string}
  floating_network_id: {description: The ID of the floating IP's external network., type: string}
  fixed_ip_address:
    description: The associated fixed address.
    type: string
    volatile: true
    derived_from: ["OS::Neutron::Port.fixed_ips"]
    linked_by:
    - OS::Neutron::FloatingIPAssociation.floatingip_id
    - OS::Nova::FloatingIPAssociation.floating_ip
  floating_ip_address: {description: The floating address., type: string}
  port_id:
    description: The ID of the associated port.
    type: string
    volatile: true
    linked_by:
    - OS::Neutron::FloatingIPAssociation.floatingip_id
    - OS::Nova::FloatingIPAssociation.floating_ip
