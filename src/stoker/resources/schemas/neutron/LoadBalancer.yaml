description: Makes servers members of an LBaaS v1 pool, on Octavia.
status: deprecated
successor: OS::Octavia::PoolMember
unknown_properties: warning
properties:
  pool_id:
    type: string
    description: The pool.
    required: true
    lookup: pool
  protocol_port:
    type: integer
    description: The port that the servers listen on.
    required: true
    update: true
    constraints:
    - {range: {min: 1, max: 65535}}
  members:
    type: list
    description: The IDs of the servers.
    update: true
    items:
      type: string
