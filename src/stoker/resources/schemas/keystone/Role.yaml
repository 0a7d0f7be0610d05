properties:
  name: {type: string, update: true}
  domain:
    type: string
    lookup: domain
    constraints:
    - {custom_constraint: keystone.domain}
