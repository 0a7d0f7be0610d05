properties:
  admin_state_up: {type: boolean, default: true, update: true}
  delay:
    type: integer
    required: true
    update: true
    constraints:
    - range: {min: 0}
  expected_codes: {type: string, update: true}
  http_method:
    type: string
    update: true
    constraints:
    - allowed_values: [GET, HEAD, POST, PUT, DELETE, TRACE, OPTIONS, CONNECT, PATCH]
  max_retries:
    type: integer
    required: true
    update: true
    constraints:
    - range: {min: 1, max: 10}
  pool:
    type: string
    required: true
    lookup: pool
    constraints:
    - {custom_constraint: octavia.pool}
  timeout:
    type: integer
    required: true
    update: true
    constraints:
    - range: {min: 0}
  type:
    type: string
    required: true
    constraints:
    - allowed_values: [PING, TCP, HTTP, HTTPS, UDP-CONNECT]
  url_path: {type: string, update: true}
  tenant_id: {type: string}
attributes:
  pools: {type: list}
