properties:
  name: {type: string, update: true}
  region:
    type: string
    update: true
    lookup: region
    constraints:
    - {custom_constraint: keystone.region}
  service:
    type: string
    required: true
    update: true
    lookup: service
    constraints:
    - {custom_constraint: keystone.service}
  interface:
    type: string
    required: true
    update: true
    constraints:
    - allowed_values: [public, internal, admin]
  url: {type: string, required: true, update: true}
  enabled: {type: boolean, default: true, update: true}
