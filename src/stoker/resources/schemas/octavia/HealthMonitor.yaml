description: The checks that decide which of a pool's members get traffic.
properties:
  admin_state_up:
    type: boolean
    description: False takes the health monitor out of service.
    default: true
    update: true
  delay:
    type: integer
    description: Seconds between checks.
    required: true
    update: true
    constraints:
    - {range: {min: 0}}
  expected_codes:
    type: string
    description: The statuses that pass an HTTP check, such as 200, 200,202 or 200-204.
    update: true
  http_method:
    type: string
    description: The method of an HTTP check. By default, GET.
    update: true
    constraints:
    - {allowed_values: [GET, HEAD, POST, PUT, DELETE, TRACE, OPTIONS, CONNECT, PATCH]}
  max_retries:
    type: integer
    description: How many checks must pass to bring a member into service.
    required: true
    update: true
    constraints:
    - {range: {min: 1, max: 10}}
  pool:
    type: string
    description: The pool to check, which can have only one monitor.
    required: true
    lookup: pool
    constraints:
    - {custom_constraint: octavia.pool}
  timeout:
    type: integer
    description: Seconds that a check may take.
    required: true
    update: true
    constraints:
    - {range: {min: 0}}
  type:
    type: string
    description: The kind of check.
    required: true
    constraints:
    - {allowed_values: [PING, TCP, HTTP, HTTPS, UDP-CONNECT]}
  url_path:
    type: string
    description: The path of an HTTP check. By default, /.
    update: true
  tenant_id:
    type: string
    description: The project that owns the health monitor, which Octavia takes from the pool.
attributes:
  pools:
    type: list
    description: The pool that the health monitor checks, in a list.
