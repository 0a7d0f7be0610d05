description: A set of quality of service rules for networks and ports.
properties:
  name: {description: Its name. One is generated if none is given., type: string, update: true}
  description: {description: Free text about it., type: string, update: true}
  shared: {description: Whether every project can use it., type: boolean, default: false, update: true}
  tenant_id: {description: The project that owns it. Only an administrator can name another., type: string}
attributes:
  rules: {description: Its rules., type: list, volatile: true}
