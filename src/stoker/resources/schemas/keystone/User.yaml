description: A user.
properties:
  name:
    type: string
    description: The user's name. By default, a name is generated.
    update: true
  domain:
    type: string
    description: The domain that the user is in.
    default: default
    lookup: domain
    constraints:
    - {custom_constraint: keystone.domain}
  description:
    type: string
    description: A description of the user.
    default: ''
    update: true
  enabled:
    type: boolean
    description: False disables the user.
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
    description: The project to use when a login names no project.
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
    description: The user's name.
  default_project_id:
    type: string
    description: The ID of the default project.
  domain_id:
    type: string
    description: The ID of the user's domain.
  enabled:
    type: boolean
    description: Whether the user can be used.
  password_expires_at:
    type: string
    description: When the password expires.
