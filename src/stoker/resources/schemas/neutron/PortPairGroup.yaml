description: Service functions that share the load of one step.
status: unsupported
properties:
  name: {description: Its name. One is generated if none is given., type: string, update: true}
  description: {description: Free text about it., type: string, update: true}
  port_pairs:
    description: The functions.
    type: list
    required: true
    update: true
    items:
      type: string
      lookup: port_pair
      constraints:
      - {custom_constraint: neutron.port_pair}
