properties:
  count:
    type: integer
    default: 1
    update: true
    constraints:
    - range: {min: 0}
  index_var:
    type: string
    default: '%index%'
    constraints:
    - length: {min: 3}
  resource_def:
    type: map
    required: true
    update: true
    keys:
      type: {type: string, required: true}
      properties: {type: map}
      metadata: {type: map}
  removal_policies:
    type: list
    default: []
    update: true
    items:
      type: map
      keys:
        resource_list:
          type: list
          default: []
  removal_policies_mode:
    type: string
    default: append
    update: true
    constraints:
    - allowed_values: [append, update]
attributes:
  refs: {type: list}
  refs_map: {type: map}
  attributes: {type: map}
  removed_rsrc_list: {type: list}
update_policy:
  rolling_update:
    type: map
    keys:
      min_in_service:
        type: integer
        default: 0
        constraints:
        - range: {min: 0}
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
