description: A service in the catalog.
properties:
  name:
    type: string
    description: The service's name. By default, a name is generated.
    update: true
  description:
    type: string
    description: A description of the service.
    update: true
  type:
    type: string
    description: The service type, such as compute.
    required: true
    update: true
  enabled:
    type: boolean
    description: False disables the service.
    default: true
    update: true
