description: Waits for a time, to space out the resources that depend on it.
properties:
  min_wait:
    description: The shortest wait, in seconds.
    type: number
    default: 0
    update: true
    constraints:
    - range: {min: 0}
  max_jitter:
    description: The largest random delay to add, in units of jitter_multiplier.
    type: number
    default: 0
    update: true
    constraints:
    - range: {min: 0}
  jitter_multiplier:
    description: Seconds in one unit of jitter.
    type: number
    default: 1.0
    update: true
    constraints:
    - range: {min: 0}
  actions:
    description: The actions that wait.
    type: list
    default: [CREATE]
    update: true
    constraints:
    - allowed_values: [CREATE, DELETE, SUSPEND, RESUME]
