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
  enabled: {type: boolean, default: true, update: true}
  email: {type: string, update: true}
  password: {type: string, update: true}
  default_project:
    type: string
    update: true
    lookup: project
    constraints:
    - {custom_constraint: keystone.project}
  groups:
    type: list
    update: true
    items:
      type: string
      lookup: group
      constraints:
      - {custom_constraint: keystone.group}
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
attributes:
  name: {type: string}
  default_project_id: {type: string}
  domain_id: {type: string}
  enabled: {type: boolean}
  password_expires_at: {type: string}
