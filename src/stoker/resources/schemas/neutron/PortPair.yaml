description: The ingress and egress ports of one service function.
status: unsupported
properties:
  name: {description: "The port pair's name. By default, a name is generated.", type: string, update: true}
  description: {description: A description of the port pair., type: string, update: true}
  ingress:
    description: The port where traffic enters.
    type: string
    required: true
    lookup: port
    constraints:
    - {custom_constraint: neutron.port}
  egress:
    description: The port where traffic leaves.
    type: string
    required: true
    lookup: port
    constraints:
    - {custom_constraint: neutron.port}
  service_function_parameters:
    description: Options of the function.
    type: map
    default: {correlation: null}
