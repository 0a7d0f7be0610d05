properties:
  name: {type: string, update: true}
  description: {type: string, update: true}
  admin_state_up: {type: boolean, default: true, update: true}
  subnet_id:
    type: string
    deprecated: true
    renamed_to: subnet
    constraints:
    - {custom_constraint: neutron.subnet}
  subnet:
    type: string
    required: true
    lookup: subnet
    constraints:
    - {custom_constraint: neutron.subnet}
  router_id:
    type: string
    deprecated: true
    renamed_to: router
    constraints:
    - {custom_constraint: neutron.router}
  router:
    type: string
    required: true
    lookup: router
    constraints:
    - {custom_constraint: neutron.router}
attributes:
  admin_state_up: {type: string}
  description: {type: string}
  name: {type: string}
  router_id: {type: string}
  status: {type: string}
  subnet_id: {type: string}
  tenant_id: {type: string}
