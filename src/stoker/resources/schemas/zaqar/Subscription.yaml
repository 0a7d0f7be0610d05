properties:
  queue_name:
    type: string
    required: true
    constraints:
    - {custom_constraint: zaqar.queue}
  subscriber: {type: string, required: true, update: true}
  ttl:
    type: integer
    default: 220367260800
    update: true
    constraints:
    - range: {min: 60}
  options: {type: map, update: true}
