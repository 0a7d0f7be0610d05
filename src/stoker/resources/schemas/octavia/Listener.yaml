properties:
  protocol_port:
    type: integer
    required: true
    constraints:
    - range: {min: 1, max: 65535}
  protocol:
    type: string
    required: true
    constraints:
    - allowed_values: [TCP, HTTP, HTTPS, TERMINATED_HTTPS, PROXY, UDP]
  loadbalancer:
    type: string
    required: true
    lookup: loadbalancer
    constraints:
    - {custom_constraint: octavia.loadbalancer}
  default_pool:
    type: string
    update: true
    lookup: pool
    constraints:
    - {custom_constraint: octavia.pool}
  name: {type: string, update: true}
  admin_state_up: {type: boolean, default: true, update: true}
  description: {type: string, default: '', update: true}
  default_tls_container_ref: {type: string, update: true}
  sni_container_refs: {type: list, update: true}
  connection_limit:
    type: integer
    default: -1
    update: true
    constraints:
    - range: {min: -1}
  tenant_id: {type: string}
  allowed_cidrs:
    type: list
    update: true
    items:
      type: string
      constraints:
      - {custom_constraint: net_cidr}
attributes:
  loadbalancers: {type: list}
  default_pool_id: {type: string}
