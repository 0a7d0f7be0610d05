description: The way into and out of one service function.
status: unsupported
properties:
  name: {description: Its name. One is generated if none is given., type: string, update: true}
  description: {description: Free text about it., type: string, update: true}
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
