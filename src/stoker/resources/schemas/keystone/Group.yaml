properties:
  name: {type: string, update: true}
  domain:
    type: string
    default: default
    update: true
    lookup: domain
    constraints:
    - {custom_constraint: keystone.domain}
  description: {type: string, default: '', update: true}
  roles:
    type: list
    update: true
    items:
      type: map
      keys:
        role:
          type: string
          required: true
          constraints:
          - {custom_constraint: keystone.role}
        project:
          type: string
          constraints:
          - {custom_constraint: keystone.project}
        domain:
          type: string
          constraints:
          - {custom_constraint: keystone.domain}
