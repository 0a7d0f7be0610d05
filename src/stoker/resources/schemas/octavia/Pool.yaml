description: The members among which a load balancer shares traffic.
properties:
  admin_state_up:
    type: boolean
    description: False takes the pool out of service.
    default: true
    update: true
  description:
    type: string
    description: A description of the pool.
    default: ''
    update: true
  session_persistence:
    type: map
    description: Keeps a client on one member.
    update: true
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
  name:
    type: string
    description: The pool's name. By default, a name is generated.
    update: true
  lb_algorithm:
    type: string
    description: How a member is chosen.
    required: true
    update: true
    constraints:
    - {allowed_values: [ROUND_ROBIN, LEAST_CONNECTIONS, SOURCE_IP, SOURCE_IP_PORT]}
  listener:
    type: string
    description: The listener that uses this pool as its default.
    lookup: listener
    constraints:
    - {custom_constraint: octavia.listener}
  loadbalancer:
    type: string
    description: The load balancer that the pool belongs to, if no listener is given.
    lookup: loadbalancer
    constraints:
    - {custom_constraint: octavia.loadbalancer}
  protocol:
    type: string
    description: The protocol that the members speak.
    required: true
    constraints:
    - {allowed_values: [TCP, HTTP, HTTPS, TERMINATED_HTTPS, PROXY, UDP]}
  tls_enabled:
    type: boolean
    description: Encrypts the traffic to the members.
    default: false
    update: true
attributes:
  healthmonitor_id:
    type: string
    description: The ID of the pool's health monitor.
    volatile: true
    linked_by: ["OS::Octavia::HealthMonitor.pool"]
  listeners:
    type: list
    description: The listeners that use the pool.
    volatile: true
    linked_by: ["OS::Octavia::Listener.default_pool"]
  members:
    type: list
    description: The pool's members.
    volatile: true
    linked_by: ["OS::Octavia::PoolMember.pool"]
