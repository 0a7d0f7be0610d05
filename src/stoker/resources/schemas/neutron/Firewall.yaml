description: 'Applies a policy on the stack''s routers, or on those in value_specs: router_ids.'
properties:
  name: {description: "The firewall's name. By default, a name is generated.", type: string, update: true}
  description: {description: A description of the firewall., type: string, update: true}
  admin_state_up: {description: Whether the firewall is administratively up., type: boolean, default: true, update: true}
  firewall_policy_id: {description: The policy to apply., type: string, required: true, update: true}
  value_specs:
    description: More fields for Neutron, passed on as they are.
    type: map
    default: {}
    update: true
  shared: {description: Whether every project can use the firewall., type: boolean, update: true}
attributes:
  name: {description: The firewall's name., type: string}
  description: {description: The firewall's description., type: string}
  admin_state_up: {description: Whether the firewall is administratively up., type: string}
  firewall_policy_id: {description: The ID of the firewall's policy., type: string}
  shared: {description: Whether every project can use the firewall., type: string}
  status: {description: The firewall's status in Neutron., type: string}
  tenant_id: {description: The project that owns the firewall., type: string}
