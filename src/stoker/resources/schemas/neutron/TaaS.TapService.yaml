description: Receives mirrored traffic.
properties:
  name: {description: "The tap service's name. By default, a name is generated.", type: string, default: '', update: true}
  description: {description: A description of the tap service., type: string, default: '', update: true}
  port:
    description: The port that receives the mirrored traffic.
    type: string
    required: true
    lookup: port
    constraints:
    - {custom_constraint: neutron.port}
