description: The traffic that ports may send and receive.
properties:
  name: {description: "The security group's name. By default, a name is generated.", type: string, update: true}
  description: {description: A description of the security group., type: string, update: true}
  rules:
    description: The traffic to allow. With no egress rule, all outgoing traffic is allowed.
    type: list
    default: []
    update: true
    items:
      type: map
      keys:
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
        protocol: {description: 'The IP protocol, by name or number. The default is any.', type: string, restricts: true}
        remote_mode:
          description: Whether the remote end is an address range or a security group.
          type: string
          default: remote_ip_prefix
          constraints:
          - {allowed_values: [remote_ip_prefix, remote_group_id]}
        remote_group_id:
          description: The remote security group. The default is this group.
          type: string
          restricts: true
          constraints:
          - {custom_constraint: neutron.security_group}
          lookup: security_group
        remote_ip_prefix:
          description: The remote address range.
          type: string
          restricts: true
          constraints:
          - {custom_constraint: net_cidr}
        description: {description: A description of the rule., type: string}
  stateful: {description: Whether replies are allowed without rules of their own., type: boolean, update: true}
