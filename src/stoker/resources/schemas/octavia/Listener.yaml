description: A port on which a load balancer accepts connections.
properties:
  protocol_port:
    type: integer
    description: The port number.
    required: true
    constraints:
    - {range: {min: 1, max: 65535}}
  protocol:
    type: string
    description: The protocol that clients speak.
    required: true
    constraints:
    - {allowed_values: [TCP, HTTP, HTTPS, TERMINATED_HTTPS, PROXY, UDP]}
  loadbalancer:
    type: string
    description: The load balancer that the listener belongs to.
    required: true
    lookup: loadbalancer
    constraints:
    - {custom_constraint: octavia.loadbalancer}
  default_pool:
    type: string
    description: The pool for requests that no L7 policy redirects.
    update: true
    lookup: pool
    constraints:
    - {custom_constraint: octavia.pool}
  name:
    type: string
    description: The listener's name. By default, a name is generated.
    update: true
  admin_state_up:
    type: boolean
    description: False takes the listener out of service.
    default: true
    update: true
  description:
    type: string
    description: A description of the listener.
    default: ''
    update: true
  default_tls_container_ref:
    type: string
    description: The URL of the Barbican object with the certificate, for TERMINATED_HTTPS.
    update: true
  sni_container_refs:
    type: list
    description: The URLs of further certificates, chosen by host name.
    update: true
  connection_limit:
    type: integer
    description: The maximum number of connections at once, or -1 for no limit.
    default: -1
    update: true
    constraints:
    - {range: {min: -1}}
  tenant_id:
    type: string
    description: The project that owns the listener, which Octavia takes from the load balancer.
  allowed_cidrs:
    type: list
    description: The only address ranges that may connect.
    update: true
    items:
      type: string
      constraints:
      - {custom_constraint: net_cidr}
attributes:
  loadbalancers:
    type: list
    description: The load balancer that the listener belongs to, in a list.
  default_pool_id:
    type: string
    description: The ID of the listener's default pool.
    volatile: true
    linked_by: ["OS::Octavia::Pool.listener"]
