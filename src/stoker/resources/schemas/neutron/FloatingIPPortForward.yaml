description: Forwards one port number of a floating IP to an internal address.
properties:
  internal_ip_address:
    description: The address to forward to.
    type: string
    required: true
    update: true
    constraints:
    - {custom_constraint: ip_addr}
  internal_port_number:
    description: The port number to forward to. The default is the external port number.
    type: integer
    update: true
    constraints:
    - {range: {min: 1, max: 65535}}
  external_port:
    description: The port number on the floating IP.
    type: integer
    required: true
    update: true
    constraints:
    - {range: {min: 1, max: 65535}}
  internal_port:
    description: The Neutron port that has the address.
    type: string
    required: true
    update: true
    lookup: port
    constraints:
    - {custom_constraint: neutron.port}
  protocol:
    description: The IP protocol.
    type: string
    required: true
    update: true
    constraints:
    - {allowed_values: [tcp, udp, icmp, icmp6, sctp, dccp]}
  floating_ip: {description: The floating IP., type: string, required: true, lookup: floating_ip}
