description: An LBaaS v1 pool member, made on Octavia.
status: deprecated
successor: OS::Octavia::PoolMember
unknown_properties: warning
properties:
  pool_id:
    type: string
    description: The pool that it belongs to.
    required: true
    lookup: pool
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
  weight:
    type: integer
    description: Its share of the traffic. With 0 it gets no new connections.
    update: true
    constraints:
    - {range: {min: 0, max: 256}}
  admin_state_up:
    type: boolean
    description: False takes it out of service.
    default: true
    update: true
attributes:
  admin_state_up:
    type: boolean
    description: Whether it is in service.
  tenant_id:
    type: string
    description: The project that owns it.
  weight:
    type: integer
    description: Its share of the traffic.
  address:
    type: string
    description: Its IP address.
  pool_id:
    type: string
    description: The pool that it belongs to.
  protocol_port:
    type: integer
    description: The port that it listens on.
