properties:
  name:
    type: string
    constraints:
    - length: {max: 64}
  metadata: {type: map, update: true}
attributes:
  queue_id: {type: any}
  href: {type: any}
