properties:
  name: {type: string, update: true}
  shared: {type: boolean, default: false, update: true}
  tenant_id:
    type: string
    constraints:
    - {custom_constraint: keystone.project}
  ip_version:
    type: integer
    default: 4
    constraints:
    - allowed_values: [4, 6]
