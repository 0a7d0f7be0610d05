properties:
  name: {type: string, update: true}
  description: {type: string, update: true}
  shared: {type: boolean, default: false, update: true}
  tenant_id: {type: string}
attributes:
  rules: {type: list}
