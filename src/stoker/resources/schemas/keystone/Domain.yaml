description: A domain of projects, users and groups. It has to be empty to be deleted.
properties:
  name:
    type: string
    description: The domain's name. By default, a name is generated.
    update: true
  description:
    type: string
    description: A description of the domain.
    update: true
  enabled:
    type: boolean
    description: False disables the domain.
    default: true
    update: true
