description: A project. Deleting it leaves its objects in other services without an owner.
properties:
  name:
    type: string
    description: The project's name. By default, a name is generated.
    update: true
  domain:
    type: string
    description: The domain that the project is in.
    default: default
    lookup: domain
    constraints:
    - {custom_constraint: keystone.domain}
  description:
    type: string
    description: A description of the project.
    default: ''
    update: true
  enabled:
    type: boolean
    description: False disables the project.
    default: true
    update: true
  parent:
    type: string
    description: The parent project.
    lookup: project
    constraints:
    - {custom_constraint: keystone.project}
  tags:
    type: list
    description: The project's tags.
    default: []
    update: true
attributes:
  name:
    type: string
    description: The project's name.
  parent_id:
    type: string
    description: The ID of the parent project or domain.
  domain_id:
    type: string
    description: The ID of the project's domain.
  enabled:
    type: boolean
    description: Whether the project can be used.
  is_domain:
    type: boolean
    description: Whether the project acts as a domain.
