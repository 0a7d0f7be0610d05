description: An LBaaS v1 pool and its VIP, created as an Octavia load balancer, listener and pool.
status: deprecated
successor: OS::Octavia::Pool
unknown_properties: warning
properties:
  protocol:
    type: string
    description: The protocol of the VIP and of the members.
    required: true
    constraints:
    - {allowed_values: [TCP, HTTP, HTTPS]}
  subnet:
    type: string
    description: The subnet that the members are on.
    lookup: subnet
    constraints:
    - {custom_constraint: neutron.subnet}
  subnet_id:
    type: string
    description: The old name of subnet.
    deprecated: true
    renamed_to: subnet
  lb_method:
    type: string
    description: How a member is chosen.
    required: true
    update: true
    constraints:
    - {allowed_values: [ROUND_ROBIN, LEAST_CONNECTIONS, SOURCE_IP]}
  name:
    type: string
    description: The pool's name. By default, a name is generated.
    update: true
  description:
    type: string
    description: A description of the pool.
    update: true
  admin_state_up:
    type: boolean
    description: False takes the pool out of service.
    default: true
    update: true
  provider:
    type: string
    description: The Octavia provider that runs the pool. By default, the cloud's.
  vip:
    type: map
    description: The address and port that clients connect to.
    required: true
    update: true
    keys:
      name:
        type: string
        description: The VIP's name. By default, a name is generated.
      description:
        type: string
        description: A description of the VIP.
      subnet:
        type: string
        description: The subnet that the address is on. By default, the members'.
        lookup: subnet
        constraints:
        - {custom_constraint: neutron.subnet}
      address:
        type: string
        description: The virtual IP address. By default, a free one.
        constraints:
        - {custom_constraint: ip_addr}
      connection_limit:
        type: integer
        description: The maximum number of connections at once, or -1 for no limit.
      protocol_port:
        type: integer
        description: The port that clients connect to.
        required: true
        constraints:
        - {range: {min: 1, max: 65535}}
      session_persistence:
        type: map
        description: Keeps a client on one member.
        keys:
          type:
            type: string
            description: How a client is recognised.
            required: true
            constraints:
            - {allowed_values: [SOURCE_IP, HTTP_COOKIE, APP_COOKIE]}
          cookie_name:
            type: string
            description: The application's cookie, for APP_COOKIE.
      admin_state_up:
        type: boolean
        description: False takes the VIP out of service.
        default: true
  monitors:
    type: list
    description: The stack's health monitors to apply. Octavia uses only the first.
    default: []
    update: true
attributes:
  admin_state_up:
    type: boolean
    description: Whether the pool is in service.
  name:
    type: string
    description: The pool's name.
  protocol:
    type: string
    description: The pool's protocol.
  subnet_id:
    type: string
    description: The subnet that the members are on.
  lb_method:
    type: string
    description: How a member is chosen.
  description:
    type: string
    description: The pool's description.
  tenant_id:
    type: string
    description: The project that owns the pool.
  vip:
    type: map
    description: The VIP, with its address and port_id.
  provider:
    type: string
    description: The Octavia provider that runs the pool.
