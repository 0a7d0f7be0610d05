description: A role.
properties:
  name:
    type: string
    description: Its name. By default, a generated one.
    update: true
  domain:
    type: string
    description: The domain that it is confined to. By default, none.
    lookup: domain
    constraints:
    - {custom_constraint: keystone.domain}
