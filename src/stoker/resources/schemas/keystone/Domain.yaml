description: A domain of projects, users and groups. It has to be empty to be deleted.
properties:
  name:
    type: string
    description: Its name. By default, a generated one.
    update: true
  description:
    type: string
    description: A note about it.
    update: true
  enabled:
    type: boolean
    description: False keeps it from being used.
    default: true
    update: true
