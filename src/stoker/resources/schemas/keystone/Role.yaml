description: A role.
properties:
  name:
    type: string
    description: The role's name. By default, a name is generated.
    update: true
  domain:
    type: string
    description: The domain that the role is confined to. By default, none.
    lookup: domain
    constraints:
    - {custom_constraint: keystone.domain}
