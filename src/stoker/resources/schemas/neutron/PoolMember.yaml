description: An LBaaS v1 pool member, created on Octavia.
status: deprecated
successor: OS::Octavia::PoolMember
unknown_properties: warning
properties:
  pool_id:
    type: string
    description: The pool that the member belongs to.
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
    description: The member's share of the traffic. With 0 it gets no new connections.
    update: true
    constraints:
    - {range: {min: 0, max: 256}}
  admin_state_up:
    type: boolean
    description: False takes the member out of service.
    default: true
    update: true
attributes:
  admin_state_up:
    type: boolean
    description: Whether the member is in service.
  tenant_id:
    type: string
    description: The project that owns the member.
  weight:
    type: integer
    description: The member's share of the traffic.
  address:
    type: string
    description: The member's IP address.
  pool_id:
    type: string
    description: The pool that the member belongs to.
  protocol_port:
    type: integer
    description: The port that the member listens on.
