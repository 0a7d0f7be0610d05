description: An ordered list of firewall rules.
properties:
  name: {description: Its name. One is generated if none is given., type: string, update: true}
  description: {description: Free text about it., type: string, update: true}
  shared: {description: Whether every project can use it., type: boolean, default: false, update: true}
  audited: {description: Whether it has been reviewed since it last changed., type: boolean, default: false,
    update: true}
  firewall_rules: {description: 'The IDs of its rules, in order.', type: list, update: true}
attributes:
  name: {description: Its name., type: string}
  description: {description: Its description., type: string}
  firewall_rules: {description: 'The IDs of its rules, in order.', type: list}
  shared: {description: Whether every project can use it., type: string}
  audited: {description: Whether it has been reviewed since it last changed., type: string}
  tenant_id: {description: The project that owns it., type: string}
