description: An address and port to which a pool sends traffic.
properties:
  pool:
    type: string
    description: The pool that the member belongs to.
    required: true
    lookup: pool
    constraints:
    - {custom_constraint: octavia.pool}
  address:
    type: string
    description: The member's IP address.
    required: true
    constraints:
    - {custom_constraint: ip_addr}
  protocol_port:
    type: integer
    description: The port that the member listens on.
    required: true
    constraints:
    - {range: {min: 1, max: 65535}}
  monitor_address:
    type: string
    description: Another address to send health checks to.
    constraints:
    - {custom_constraint: ip_addr}
  monitor_port:
    type: integer
    description: Another port to send health checks to.
    constraints:
    - {range: {min: 1, max: 65535}}
  weight:
    type: integer
    description: The member's share of the traffic. With 0 it gets no new connections.
    default: 1
    update: true
    constraints:
    - {range: {min: 0, max: 256}}
  admin_state_up:
    type: boolean
    description: False takes the member out of service.
    default: true
    update: true
  subnet:
    type: string
    description: The subnet through which the member is reached. By default, the virtual IP's.
    lookup: subnet
    constraints:
    - {custom_constraint: neutron.subnet}
  tags:
    type: list
    description: The member's tags.
    update: true
