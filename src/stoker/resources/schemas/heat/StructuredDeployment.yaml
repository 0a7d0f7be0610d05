properties:
  config: {type: string, update: true}
  server: {type: string, required: true}
  input_values: {type: map, update: true}
  actions:
    type: list
    default: [CREATE, UPDATE]
    update: true
    constraints:
    - allowed_values: [CREATE, UPDATE, DELETE, SUSPEND, RESUME]
  signal_transport:
    type: string
    default: CFN_SIGNAL
    constraints:
    - allowed_values: [CFN_SIGNAL, TEMP_URL_SIGNAL, HEAT_SIGNAL, NO_SIGNAL, ZAQAR_SIGNAL]
  name: {type: string, update: true}
  input_key: {type: string, default: get_input}
  input_values_validate:
    type: string
    default: LAX
    constraints:
    - allowed_values: [LAX, STRICT]
attributes:
  deploy_stdout: {type: string}
  deploy_stderr: {type: string}
  deploy_status_code: {type: string}
