status: unsupported
properties:
  name: {type: string, update: true}
  description: {type: string, update: true}
  ingress:
    type: string
    required: true
    lookup: port
    constraints:
    - {custom_constraint: neutron.port}
  egress:
    type: string
    required: true
    lookup: port
    constraints:
    - {custom_constraint: neutron.port}
  service_function_parameters:
    type: map
    default: {correlation: null}
