description: One rule of a security group.
properties:
  security_group:
    description: The security group that the rule belongs to.
    type: string
    required: true
    lookup: security_group
    constraints:
    - {custom_constraint: neutron.security_group}
  description: {description: A description of the rule., type: string}
  direction:
    description: The direction of the traffic that the rule applies to.
    type: string
    default: ingress
    constraints:
    - {allowed_values: [ingress, egress]}
  ethertype:
    description: The IP version of the traffic.
    type: string
    default: IPv4
    constraints:
    - {allowed_values: [IPv4, IPv6]}
  port_range_min:
    description: The lowest port, or the ICMP type.
    type: integer
    null_is_empty: true
    constraints:
    - {range: {min: 0, max: 65535}}
  port_range_max:
    description: The highest port, or the ICMP code.
    type: integer
    null_is_empty: true
    constraints:
    - {range: {min: 0, max: 65535}}
  protocol: {description: 'The IP protocol, by name or number.', type: string, default: tcp}
  remote_group:
    description: The remote security group.
    type: string
    restricts: true
    lookup: security_group
    constraints:
    - {custom_constraint: neutron.security_group}
  remote_ip_prefix:
    description: The remote address range.
    type: string
    restricts: true
    constraints:
    - {custom_constraint: net_cidr}
