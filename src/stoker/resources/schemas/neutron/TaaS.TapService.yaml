description: Receives mirrored traffic.
properties:
  name: {description: Its name. One is generated if none is given., type: string, default: '', update: true}
  description: {description: Free text about it., type: string, default: '', update: true}
  port:
    description: The port that receives it.
    type: string
    required: true
    lookup: port
    constraints:
    - {custom_constraint: neutron.port}
