properties:
  min_wait:
    type: number
    default: 0
    update: true
    constraints:
    - range: {min: 0}
  max_jitter:
    type: number
    default: 0
    update: true
    constraints:
    - range: {min: 0}
  jitter_multiplier:
    type: number
    default: 1.0
    update: true
    constraints:
    - range: {min: 0}
  actions:
    type: list
    default: [CREATE]
    update: true
    constraints:
    - allowed_values: [CREATE, DELETE, SUSPEND, RESUME]
