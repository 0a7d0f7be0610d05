description: 'Applies a policy on the stack''s routers, or on those in value_specs: router_ids.'
properties:
  name: {description: Its name. One is generated if none is given., type: string, update: true}
  description: {description: Free text about it., type: string, update: true}
  admin_state_up: {description: Whether it is switched on., type: boolean, default: true, update: true}
  firewall_policy_id: {description: The policy to apply., type: string, required: true, update: true}
  value_specs:
    description: More fields for Neutron, passed on as they are.
    type: map
    default: {}
    update: true
  shared: {description: Whether every project can use it., type: boolean, update: true}
attributes:
  name: {description: Its name., type: string}
  description: {description: Its description., type: string}
  admin_state_up: {description: Whether it is switched on., type: string}
  firewall_policy_id: {description: The ID of its firewall policy., type: string}
  shared: {description: Whether every project can use it., type: string}
  status: {description: Its status in Neutron., type: string}
  tenant_id: {description: The project that owns it., type: string}
