description: A service in the catalog.
properties:
  name:
    type: string
    description: Its name. By default, a generated one.
    update: true
  description:
    type: string
    description: A note about it.
    update: true
  type:
    type: string
    description: The service type, such as compute.
    required: true
    update: true
  enabled:
    type: boolean
    description: False keeps it from being used.
    default: true
    update: true
