description: A range of addresses on a network.
properties:
  network_id:
    description: The old name of network.
    type: string
    deprecated: true
    renamed_to: network
    constraints:
    - {custom_constraint: neutron.network}
  network:
    description: The network that the subnet is on.
    type: string
    required: true
    lookup: network
    constraints:
    - {custom_constraint: neutron.network}
  subnetpool:
    description: The pool to take a range from, instead of cidr.
    type: string
    lookup: subnetpool
    constraints:
    - {custom_constraint: neutron.subnetpool}
  prefixlen:
    description: The prefix length to ask the pool for.
    type: integer
    constraints:
    - {range: {min: 0}}
  cidr:
    description: The address range.
    type: string
    constraints:
    - {custom_constraint: net_cidr}
  value_specs:
    description: More fields for Neutron, passed on as they are.
    type: map
    default: {}
    update: true
  name: {description: "The subnet's name. By default, a name is generated.", type: string, update: true}
  ip_version:
    description: The IP version.
    type: integer
    default: 4
    constraints:
    - {allowed_values: [4, 6]}
  dns_nameservers:
    description: The name servers that hosts are given.
    type: list
    default: []
    update: true
  gateway_ip: {description: The gateway address. The default is the subnet's first address. "" or null means no gateway.,
    type: string, update: true, null_is_empty: true}
  enable_dhcp: {description: Whether hosts get their addresses by DHCP., type: boolean, default: true,
    update: true}
  allocation_pools:
    description: The parts of the range that Neutron allocates addresses from.
    type: list
    update: true
    items:
      type: map
      keys:
        start:
          description: The first address.
          type: string
          required: true
          constraints:
          - {custom_constraint: ip_addr}
        end:
          description: The last address.
          type: string
          required: true
          constraints:
          - {custom_constraint: ip_addr}
  tenant_id: {description: The project that owns the subnet. Only an admin can name another project., type: string}
  host_routes:
    description: The routes that hosts are given.
    type: list
    update: true
    items:
      type: map
      keys:
        destination:
          description: The range that the route is for.
          type: string
          required: true
          constraints:
          - {custom_constraint: net_cidr}
        nexthop:
          description: The address to send that traffic to.
          type: string
          required: true
          constraints:
          - {custom_constraint: ip_addr}
  ipv6_ra_mode:
    description: How the router advertises the subnet.
    type: string
    constraints:
    - {allowed_values: [dhcpv6-stateful, dhcpv6-stateless, slaac]}
  ipv6_address_mode:
    description: How hosts get their addresses.
    type: string
    constraints:
    - {allowed_values: [dhcpv6-stateful, dhcpv6-stateless, slaac]}
  segment:
    description: The segment that the subnet is on.
    type: string
    update: true
    lookup: segment
    constraints:
    - {custom_constraint: neutron.segment}
  tags:
    description: The subnet's tags.
    type: list
    update: true
    items: {type: string}
attributes:
  name: {description: The subnet's name., type: string}
  network_id: {description: The ID of the subnet's network., type: string}
  tenant_id: {description: The project that owns the subnet., type: string}
  allocation_pools: {description: The parts of the range that Neutron allocates addresses from., type: list}
  gateway_ip: {description: The router's address., type: string}
  host_routes: {description: The routes that hosts are given., type: list}
  ip_version: {description: The IP version., type: string}
  cidr: {description: The address range., type: string}
  dns_nameservers: {description: The name servers that hosts are given., type: list}
  enable_dhcp: {description: Whether hosts get their addresses by DHCP., type: string}
