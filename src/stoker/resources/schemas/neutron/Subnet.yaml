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
    description: The network that it is on.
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
    description: The range.
    type: string
    constraints:
    - {custom_constraint: net_cidr}
  value_specs:
    description: More fields for Neutron, passed on as they are.
    type: map
    default: {}
    update: true
  name: {description: Its name. One is generated if none is given., type: string, update: true}
  ip_version:
    description: The IP version.
    type: integer
    default: 4
    constraints:
    - {allowed_values: [4, 6]}
  dns_nameservers:
    description: The name servers that hosts are told of.
    type: list
    default: []
    update: true
  gateway_ip: {description: 'The router''s address. The default is the first, and "" or null means none.',
    type: string, update: true, null_is_empty: true}
  enable_dhcp: {description: Whether hosts get their addresses by DHCP., type: boolean, default: true,
    update: true}
  allocation_pools:
    description: The parts of the range that Neutron hands out.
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
  tenant_id: {description: The project that owns it. Only an administrator can name another., type: string}
  host_routes:
    description: The routes that hosts are told of.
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
    description: The segment that it is on.
    type: string
    update: true
    lookup: segment
    constraints:
    - {custom_constraint: neutron.segment}
  tags:
    description: Its tags.
    type: list
    update: true
    items: {type: string}
attributes:
  name: {description: Its name., type: string}
  network_id: {description: The ID of its network., type: string}
  tenant_id: {description: The project that owns it., type: string}
  allocation_pools: {description: The parts of the range that Neutron hands out., type: list}
  gateway_ip: {description: The router's address., type: string}
  host_routes: {description: The routes that hosts are told of., type: list}
  ip_version: {description: The IP version., type: string}
  cidr: {description: The range., type: string}
  dns_nameservers: {description: The name servers that hosts are told of., type: list}
  enable_dhcp: {description: Whether hosts get their addresses by DHCP., type: string}
