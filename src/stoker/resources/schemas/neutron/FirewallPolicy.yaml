properties:
  name: {type: string, update: true}
  description: {type: string, update: true}
  shared: {type: boolean, default: false, update: true}
  audited: {type: boolean, default: false, update: true}
  firewall_rules: {type: list, update: true}
attributes:
  name: {type: string}
  description: {type: string}
  firewall_rules: {type: list}
  shared: {type: string}
  audited: {type: string}
  tenant_id: {type: string}
