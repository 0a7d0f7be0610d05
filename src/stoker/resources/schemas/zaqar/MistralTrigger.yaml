properties:
  queue_name:
    type: string
    required: true
    constraints:
    - {custom_constraint: zaqar.queue}
  ttl:
    type: integer
    default: 220367260800
    update: true
    constraints:
    - range: {min: 60}
  workflow_id:
    type: string
    required: true
    update: true
    constraints:
    - {custom_constraint: mistral.workflow}
  params:
    type: map
    default: {}
    update: true
  input:
    type: map
    default: {}
    update: true
