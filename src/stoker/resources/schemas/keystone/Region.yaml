properties:
  id: {type: string}
  parent_region:
    type: string
    update: true
    lookup: region
    constraints:
    - {custom_constraint: keystone.region}
  description: {type: string, update: true}
  enabled: {type: boolean, default: true, update: true}
