description: An LBaaS v1 health monitor, created on Octavia for each pool that lists it.
status: deprecated
successor: OS::Octavia::HealthMonitor
unknown_properties: warning
properties:
  admin_state_up:
    type: boolean
    description: False takes the health monitor out of service.
    default: true
  delay:
    type: integer
    description: Seconds between checks.
    required: true
    constraints:
    - {range: {min: 0}}
  expected_codes:
    type: string
    description: The statuses that pass an HTTP check, such as 200, 200,202 or 200-204.
  http_method:
    type: string
    description: The method of an HTTP check. By default, GET.
    constraints:
    - {allowed_values: [GET, HEAD, POST, PUT, DELETE, TRACE, OPTIONS, CONNECT, PATCH]}
  max_retries:
    type: integer
    description: How many checks must pass to bring a member into service.
    required: true
    constraints:
    - {range: {min: 1, max: 10}}
  timeout:
    type: integer
    description: Seconds that a check may take.
    required: true
    constraints:
    - {range: {min: 0}}
  type:
    type: string
    description: The kind of check.
    required: true
    constraints:
    - {allowed_values: [PING, TCP, HTTP, HTTPS]}
  url_path:
    type: string
    description: The path of an HTTP check. By default, /.
attributes:
  admin_state_up:
    type: boolean
    description: Whether the health monitor is in service.
  delay:
    type: integer
    description: Seconds between checks.
  expected_codes:
    type: string
    description: The statuses that pass an HTTP check.
  http_method:
    type: string
    description: The method of an HTTP check.
  max_retries:
    type: integer
    description: How many checks must pass.
  timeout:
    type: integer
    description: Seconds that a check may take.
  type:
    type: string
    description: The kind of check.
  url_path:
    type: string
    description: The path of an HTTP check.
  tenant_id:
    type: string
    description: The project that owns the health monitor.
