description: A named set of compute hosts. Needs the admin role.
properties:
  name: {description: The host aggregate's name., type: string, required: true, update: true}
  availability_zone:
    description: The zone that the host aggregate's hosts form. Taking it out replaces the aggregate.
    type: string
    update: true
  hosts:
    description: The names of the host aggregate's hosts.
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
