description: A named set of compute hosts. This takes an admin.
properties:
  name: {description: Its name., type: string, required: true, update: true}
  availability_zone: {description: The zone that its hosts form., type: string, update: true}
  hosts:
    description: The names of its hosts.
    type: list
    update: true
    items:
      type: string
      constraints:
      - {custom_constraint: nova.host}
  metadata:
    description: Keys and values for the scheduler.
    type: map
    default: {}
    update: true
