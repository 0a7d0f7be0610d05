description: A deployment that first puts its inputs into a structured config.
any_attribute: true
properties:
  config: {description: The ID of the config., type: string, update: true}
  server: {description: The ID of the server., type: string, required: true}
  input_values: {description: Values for the config's inputs., type: map, update: true}
  actions:
    description: The actions on which the config is applied. A software component lists its own actions.
    type: list
    default: [CREATE, UPDATE]
    update: true
    constraints:
    - allowed_values: [CREATE, UPDATE, DELETE, SUSPEND, RESUME]
  signal_transport:
    description: How the guest sends its signal.
    type: string
    default: CFN_SIGNAL
    constraints:
    - allowed_values: [CFN_SIGNAL, TEMP_URL_SIGNAL, HEAT_SIGNAL, NO_SIGNAL, ZAQAR_SIGNAL]
  name:
    description: A server applies its deployments in the order of their names.
    type: string
    update: true
  input_key:
    description: The key that marks an input in the config.
    type: string
    default: get_input
  input_values_validate:
    description: With STRICT, a missing input is an error and not a null.
    type: string
    default: LAX
    constraints:
    - allowed_values: [LAX, STRICT]
attributes:
  deploy_stdout: {type: string, description: The standard output.}
  deploy_stderr: {type: string, description: The standard error.}
  deploy_status_code: {type: string, description: The exit status.}
