properties:
  network_id:
    type: string
    deprecated: true
    renamed_to: network
    constraints:
    - {custom_constraint: neutron.network}
  network:
    type: string
    required: true
    lookup: network
    constraints:
    - {custom_constraint: neutron.network}
  subnetpool:
    type: string
    lookup: subnetpool
    constraints:
    - {custom_constraint: neutron.subnetpool}
  prefixlen:
    type: integer
    constraints:
    - range: {min: 0}
  cidr:
    type: string
    constraints:
    - {custom_constraint: net_cidr}
  value_specs:
    type: map
    default: {}
    update: true
  name: {type: string, update: true}
  ip_version:
    type: integer
    default: 4
    constraints:
    - allowed_values: [4, 6]
  dns_nameservers:
    type: list
    default: []
    update: true
  gateway_ip: {type: string, update: true}
  enable_dhcp: {type: boolean, default: true, update: true}
  allocation_pools:
    type: list
    update: true
    items:
      type: map
      keys:
        start:
          type: string
          required: true
          constraints:
          - {custom_constraint: ip_addr}
        end:
          type: string
          required: true
          constraints:
          - {custom_constraint: ip_addr}
  tenant_id: {type: string}
  host_routes:
    type: list
    update: true
    items:
      type: map
      keys:
        destination:
          type: string
          required: true
          constraints:
          - {custom_constraint: net_cidr}
        nexthop:
          type: string
          required: true
          constraints:
          - {custom_constraint: ip_addr}
  ipv6_ra_mode:
    type: string
    constraints:
    - allowed_values: [dhcpv6-stateful, dhcpv6-stateless, slaac]
  ipv6_address_mode:
    type: string
    constraints:
    - allowed_values: [dhcpv6-stateful, dhcpv6-stateless, slaac]
  segment:
    type: string
    update: true
    lookup: network_segment
    constraints:
    - {custom_constraint: neutron.segment}
  tags:
    type: list
    update: true
    items: {type: string}
attributes:
  name: {type: string}
  network_id: {type: string}
  tenant_id: {type: string}
  allocation_pools: {type: list}
  gateway_ip: {type: string}
  host_routes: {type: list}
  ip_version: {type: string}
  cidr: {type: string}
  dns_nameservers: {type: list}
  enable_dhcp: {type: string}
