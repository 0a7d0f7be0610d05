description: Selects the traffic that enters a port chain.
status: unsupported
properties:
  name: {description: "The flow classifier's name. By default, a name is generated.", type: string, update: true}
  description: {description: A description of the flow classifier., type: string, update: true}
  protocol:
    description: The IP protocol.
    type: string
    constraints:
    - {allowed_values: [tcp, udp, icmp]}
  ethertype:
    description: The IP version of the traffic.
    type: string
    default: IPv4
    constraints:
    - {allowed_values: [IPv4, IPv6]}
  source_ip_prefix:
    description: The range that the traffic comes from.
    type: string
    constraints:
    - {custom_constraint: net_cidr}
  destination_ip_prefix:
    description: The range that the traffic goes to.
    type: string
    constraints:
    - {custom_constraint: net_cidr}
  source_port_range_min:
    description: The lowest source port.
    type: integer
    constraints:
    - {range: {min: 1, max: 65535}}
  source_port_range_max:
    description: The highest source port.
    type: integer
    constraints:
    - {range: {min: 1, max: 65535}}
  destination_port_range_min:
    description: The lowest destination port.
    type: integer
    constraints:
    - {range: {min: 1, max: 65535}}
  destination_port_range_max:
    description: The highest destination port.
    type: integer
    constraints:
    - {range: {min: 1, max: 65535}}
  logical_source_port:
    description: The Neutron port that the traffic leaves.
    type: string
    lookup: port
    constraints:
    - {custom_constraint: neutron.port}
  logical_destination_port:
    description: The Neutron port that the traffic is for.
    type: string
    lookup: port
    constraints:
    - {custom_constraint: neutron.port}
  l7_parameters: {description: Conditions on the traffic's content., type: map}
