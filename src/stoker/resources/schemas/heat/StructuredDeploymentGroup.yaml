description: Applies one structured config to each of several servers.
any_attribute: true
properties:
  servers:
    description: The ID of each server, under any name.
    type: map
    required: true
    update: true
  config: {description: The ID of the config., type: string, update: true}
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
  deploy_stdouts: {type: map, description: 'The standard output, by server name.'}
  deploy_stderrs: {type: map, description: 'The standard error, by server name.'}
  deploy_status_codes: {type: map, description: 'The exit status, by server name.'}
update_policy:
  rolling_update:
    description: Changes the members a batch at a time.
    type: map
    keys:
      max_batch_size:
        description: How many members are in a batch.
        type: integer
        default: 1
        constraints:
        - range: {min: 1}
      pause_time:
        description: Seconds between batches.
        type: number
        default: 0
        constraints:
        - range: {min: 0}
  batch_create:
    description: Creates the members a batch at a time.
    type: map
    keys:
      max_batch_size:
        description: How many members are in a batch.
        type: integer
        default: 1
        constraints:
        - range: {min: 1}
      pause_time:
        description: Seconds between batches.
        type: number
        default: 0
        constraints:
        - range: {min: 0}
