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
  parent:
    type: string
    lookup: project
    constraints:
    - {custom_constraint: keystone.project}
  tags:
    type: list
    default: []
    update: true
attributes:
  name: {type: string}
  parent_id: {type: string}
  domain_id: {type: string}
  enabled: {type: boolean}
  is_domain: {type: boolean}
