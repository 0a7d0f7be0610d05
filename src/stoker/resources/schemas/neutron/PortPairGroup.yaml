status: unsupported
properties:
  name: {type: string, update: true}
  description: {type: string, update: true}
  port_pairs:
    type: list
    required: true
    update: true
    items:
      type: string
      lookup: port_pair
      constraints:
      - {custom_constraint: neutron.port_pair}
