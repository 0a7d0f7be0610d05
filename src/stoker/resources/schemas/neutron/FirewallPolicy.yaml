description: An ordered list of firewall rules.
properties:
  name: {description: "The policy's name. By default, a name is generated.", type: string, update: true}
  description: {description: A description of the policy., type: string, update: true}
  shared: {description: Whether every project can use the policy., type: boolean, default: false, update: true}
  audited: {description: Whether the policy has been reviewed since it last changed., type: boolean, default: false,
    update: true}
  firewall_rules: {description: "The IDs of the policy's rules, in order.", type: list, update: true}
attributes:
  name: {description: The policy's name., type: string}
  description: {description: The policy's description., type: string}
  firewall_rules: {description: "The IDs of the policy's rules, in order.", type: list}
  shared: {description: Whether every project can use the policy., type: string}
  audited: {description: Whether the policy has been reviewed since it last changed., type: string}
  tenant_id: {description: The project that owns the policy., type: string}
