description: A port on which a load balancer takes connections.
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
    description: The load balancer that it belongs to.
    required: true
    lookup: loadbalancer
    constraints:
    - {custom_constraint: octavia.loadbalancer}
  default_pool:
    type: string
    description: The pool that gets what no L7 policy diverts.
    update: true
    lookup: pool
    constraints:
    - {custom_constraint: octavia.pool}
  name:
    type: string
    description: Its name. By default, a generated one.
    update: true
  admin_state_up:
    type: boolean
    description: False takes it out of service.
    default: true
    update: true
  description:
    type: string
    description: A note about it.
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
    description: The most connections at once, or -1 for no limit.
    default: -1
    update: true
    constraints:
    - {range: {min: -1}}
  tenant_id:
    type: string
    description: The project that owns it, which Octavia takes from the load balancer.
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
    description: The load balancer that it belongs to, in a list.
  default_pool_id:
    type: string
    description: The ID of its default pool.
    volatile: true
