properties:
  name: {type: string, default: '', update: true}
  description: {type: string, default: '', update: true}
  port:
    type: string
    required: true
    lookup: port
    constraints:
    - {custom_constraint: neutron.port}
