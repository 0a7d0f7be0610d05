description: A group of users.
properties:
  name:
    type: string
    description: The group's name. By default, a name is generated.
    update: true
  domain:
    type: string
    description: The domain that the group is in.
    default: default
    lookup: domain
    constraints:
    - {custom_constraint: keystone.domain}
  description:
    type: string
    description: A description of the group.
    default: ''
    update: true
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
