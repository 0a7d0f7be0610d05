description: A project. Deleting it strands whatever it still holds in other services.
properties:
  name:
    type: string
    description: Its name. By default, a generated one.
    update: true
  domain:
    type: string
    description: The domain that it is in.
    default: default
    lookup: domain
    constraints:
    - {custom_constraint: keystone.domain}
  description:
    type: string
    description: A note about it.
    default: ''
    update: true
  enabled:
    type: boolean
    description: False keeps it from being used.
    default: true
    update: true
  parent:
    type: string
    description: The project above it.
    lookup: project
    constraints:
    - {custom_constraint: keystone.project}
  tags:
    type: list
    description: Its tags.
    default: []
    update: true
attributes:
  name:
    type: string
    description: Its name.
  parent_id:
    type: string
    description: The ID of the project or domain above it.
  domain_id:
    type: string
    description: The ID of its domain.
  enabled:
    type: boolean
    description: Whether it can be used.
  is_domain:
    type: boolean
    description: Whether it acts as a domain.
