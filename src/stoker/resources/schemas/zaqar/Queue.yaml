description: A message queue.
properties:
  name:
    type: string
    description: Its name.
    constraints:
    - {length: {max: 64}}
  metadata: {type: map, description: Its metadata and settings., update: true}
attributes:
  queue_id: {type: any, description: Its name.}
  href: {type: any, description: Its URL.}
