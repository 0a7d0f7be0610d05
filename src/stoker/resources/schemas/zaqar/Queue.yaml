description: A message queue.
properties:
  name:
    type: string
    description: The queue's name.
    constraints:
    - {length: {max: 64}}
  metadata: {type: map, description: The queue's metadata and settings., update: true}
attributes:
  queue_id: {type: any, description: The queue's name.}
  href: {type: any, description: The queue's URL.}
