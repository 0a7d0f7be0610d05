description: Sends each message in a queue on to a subscriber.
properties:
  queue_name:
    type: string
    description: The queue's name.
    required: true
    constraints:
    - {custom_constraint: zaqar.queue}
  subscriber:
    type: string
    description: Where messages go, as an http, https, trust+http or mailto URL.
    required: true
    update: true
  ttl:
    type: integer
    description: How long the subscription lasts, in seconds.
    default: 220367260800
    update: true
    constraints:
    - {range: {min: 60}}
  options: {type: map, description: Settings for this kind of subscriber., update: true}
