description: Steers traffic through a series of service functions.
status: unsupported
properties:
  name: {description: "The port chain's name. By default, a name is generated.", type: string, update: true}
  description: {description: A description of the port chain., type: string, update: true}
  port_pair_groups:
    description: The groups to pass through, in order.
    type: list
    required: true
    update: true
    items:
      type: string
      lookup: port_pair_group
      constraints:
      - {custom_constraint: neutron.port_pair_group}
  flow_classifiers:
    description: The traffic to steer.
    type: list
    default: []
    update: true
    items:
      type: string
      lookup: flow_classifier
      constraints:
      - {custom_constraint: neutron.flow_classifier}
  chain_parameters:
    description: Options of the chain.
    type: map
    default: {correlation: mpls}
