description: A user.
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
  email:
    type: string
    description: The user's email address.
    update: true
  password:
    type: string
    description: The user's password.
    update: true
    secret: true
  default_project:
    type: string
    description: The project that a login without one is scoped to.
    update: true
    lookup: project
    constraints:
    - {custom_constraint: keystone.project}
  groups:
    type: list
    description: The groups to join.
    update: true
    items:
      type: string
      lookup: group
      constraints:
      - {custom_constraint: keystone.group}
  roles:
    type: list
    description: The roles to give, each on a project or on a domain.
    update: true
    items:
      type: map
      keys:
        role:
          type: string
          description: The role's name or ID.
          required: true
          lookup: role
          constraints:
          - {custom_constraint: keystone.role}
        project:
          type: string
          description: The project that the role applies to.
          lookup: project
          constraints:
          - {custom_constraint: keystone.project}
        domain:
          type: string
          description: The domain that the role applies to.
          lookup: domain
          constraints:
          - {custom_constraint: keystone.domain}
attributes:
  name:
    type: string
    description: Its name.
  default_project_id:
    type: string
    description: The ID of the default project.
  domain_id:
    type: string
    description: The ID of its domain.
  enabled:
    type: boolean
    description: Whether it can be used.
  password_expires_at:
    type: string
    description: When the password expires.
