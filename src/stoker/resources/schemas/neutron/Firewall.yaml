properties:
  name: {type: string, update: true}
  description: {type: string, update: true}
  admin_state_up: {type: boolean, default: true, update: true}
  firewall_policy_id: {type: string, required: true, update: true}
  value_specs:
    type: map
    default: {}
    update: true
  shared: {type: boolean, update: true}
attributes:
  name: {type: string}
  description: {type: string}
  admin_state_up: {type: string}
  firewall_policy_id: {type: string}
  shared: {type: string}
  status: {type: string}
  tenant_id: {type: string}
