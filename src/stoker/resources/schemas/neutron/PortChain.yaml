status: unsupported
properties:
  name: {type: string, update: true}
  description: {type: string, update: true}
  port_pair_groups:
    type: list
    required: true
    update: true
    items:
      type: string
      lookup: port_pair_group
      constraints:
      - {custom_constraint: neutron.port_pair_group}
  flow_classifiers:
    type: list
    default: []
    update: true
    items:
      type: string
      lookup: flow_classifier
      constraints:
      - {custom_constraint: neutron.flow_classifier}
  chain_parameters:
    type: map
    default: {correlation: mpls}
