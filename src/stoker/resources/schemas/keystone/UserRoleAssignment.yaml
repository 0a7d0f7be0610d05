description: Grants roles to a user. Deleting the assignment removes only the roles that it granted.
properties:
  user:
    type: string
    description: The user.
    required: true
    update: true
    lookup: user
    constraints:
    - {custom_constraint: keystone.user}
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
