status: hidden
properties:
  servers: {type: map, required: true, update: true}
  config: {type: string, update: true}
  input_values: {type: map, update: true}
  actions:
    type: list
    default: [CREATE, UPDATE]
    update: true
    constraints:
    - allowed_values: [CREATE, UPDATE, DELETE, SUSPEND, RESUME]
  name: {type: string, update: true}
  signal_transport:
    type: string
    default: CFN_SIGNAL
    constraints:
    - allowed_values: [CFN_SIGNAL, TEMP_URL_SIGNAL, HEAT_SIGNAL, NO_SIGNAL, ZAQAR_SIGNAL]
attributes:
  deploy_stdouts: {type: map}
  deploy_stderrs: {type: map}
  deploy_status_codes: {type: map}
update_policy:
  rolling_update:
    type: map
    keys:
      max_batch_size:
        type: integer
        default: 1
        constraints:
        - range: {min: 1}
      pause_time:
        type: number
        default: 0
        constraints:
        - range: {min: 0}
  batch_create:
    type: map
    keys:
      max_batch_size:
        type: integer
        default: 1
        constraints:
        - range: {min: 1}
      pause_time:
        type: number
        default: 0
        constraints:
        - range: {min: 0}
