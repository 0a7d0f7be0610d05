description: Numbered copies of one resource.
any_attribute: true
properties:
  count:
    description: How many members there are.
    type: integer
    default: 1
    update: true
    constraints:
    - range: {min: 0}
  index_var:
    description: Text in the members' properties that stands for each one's number.
    type: string
    default: '%index%'
    constraints:
    - length: {min: 3}
  resource_def:
    description: What each member is.
    type: map
    required: true
    update: true
    keys:
      type: {description: Its type., type: string, required: true}
      properties: {description: Its properties., type: map}
      metadata: {description: Its metadata., type: map}
  removal_policies:
    description: Members to take out. Their numbers are not used again.
    type: list
    default: []
    update: true
    items:
      type: map
      keys:
        resource_list:
          description: Names or references of members.
          type: list
          default: []
  removal_policies_mode:
    description: Whether the policies add to the earlier ones, or replace them.
    type: string
    default: append
    update: true
    constraints:
    - allowed_values: [append, update]
attributes:
  refs: {type: list, description: 'The reference of each member, in order.'}
  refs_map: {type: map, description: 'The reference of each member, by name.'}
  attributes:
    type: map
    description: 'Followed by an attribute''s name: its value by member name.'
  removed_rsrc_list: {type: list, description: The names that removal policies have taken out.}
update_policy:
  rolling_update:
    description: Changes the members a batch at a time.
    type: map
    keys:
      min_in_service:
        description: How many members must be left untouched at any moment. Spares are added if needed.
        type: integer
        default: 0
        constraints:
        - range: {min: 0}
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
