description: An old name for OS::Heat::SoftwareDeploymentGroup.
any_attribute: true
status: hidden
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
  name:
    description: A server applies its deployments in the order of their names.
    type: string
    update: true
  signal_transport:
    description: How the guest sends its signal.
    type: string
    default: CFN_SIGNAL
    constraints:
    - allowed_values: [CFN_SIGNAL, TEMP_URL_SIGNAL, HEAT_SIGNAL, NO_SIGNAL, ZAQAR_SIGNAL]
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
successor: OS::Heat::SoftwareDeploymentGroup
