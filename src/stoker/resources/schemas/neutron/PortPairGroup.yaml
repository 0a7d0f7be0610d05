description: Service functions that share the load of one step.
status: unsupported
properties:
  name: {description: "The port pair group's name. By default, a name is generated.", type: string, update: true}
  description: {description: A description of the port pair group., type: string, update: true}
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
