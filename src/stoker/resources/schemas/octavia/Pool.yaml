properties:
  admin_state_up: {type: boolean, default: true, update: true}
  description: {type: string, default: '', update: true}
  session_persistence:
    type: map
    update: true
    keys:
      type:
        type: string
        required: true
        constraints:
        - allowed_values: [SOURCE_IP, HTTP_COOKIE, APP_COOKIE]
      cookie_name: {type: string}
  name: {type: string, update: true}
  lb_algorithm:
    type: string
    required: true
    update: true
    constraints:
    - allowed_values: [ROUND_ROBIN, LEAST_CONNECTIONS, SOURCE_IP, SOURCE_IP_PORT]
  listener:
    type: string
    lookup: listener
    constraints:
    - {custom_constraint: octavia.listener}
  loadbalancer:
    type: string
    lookup: loadbalancer
    constraints:
    - {custom_constraint: octavia.loadbalancer}
  protocol:
    type: string
    required: true
    constraints:
    - allowed_values: [TCP, HTTP, HTTPS, TERMINATED_HTTPS, PROXY, UDP]
  tls_enabled: {type: boolean, default: false, update: true}
attributes:
  healthmonitor_id: {type: string}
  listeners: {type: string}
  members: {type: list}
