properties:
  name: {type: string, update: true}
  description: {type: string, update: true}
  admin_state_up: {type: boolean, default: true, update: true}
  action:
    type: string
    required: true
    update: true
    constraints:
    - allowed_values: [REJECT, REDIRECT_TO_POOL, REDIRECT_TO_URL]
  redirect_pool:
    type: string
    update: true
    lookup: pool
    constraints:
    - {custom_constraint: octavia.pool}
  redirect_url: {type: string, update: true}
  position:
    type: number
    update: true
    constraints:
    - range: {min: 1}
  listener:
    type: string
    required: true
    lookup: listener
    constraints:
    - {custom_constraint: octavia.listener}
attributes:
  rules: {type: list}
