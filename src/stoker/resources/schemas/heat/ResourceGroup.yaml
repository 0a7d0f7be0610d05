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
    description: Text in the members' properties that is replaced by each member's index.
    type: string
    default: '%index%'
    constraints:
    - length: {min: 3}
  resource_def:
    description: The definition of each member.
    type: map
    required: true
    update: true
    keys:
      type: {description: The member's type., type: string, required: true}
      properties: {description: The member's properties., type: map}
      metadata: {description: The member's metadata., type: map}
  removal_policies:
    description: Members to remove. Their indexes are not used again.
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
    description: "With an attribute's name as the path: that attribute's value, by member name."
  removed_rsrc_list: {type: list, description: The names of the members that removal policies have removed.}
update_policy:
  rolling_update:
    description: Changes the members a batch at a time.
    type: map
    keys:
      min_in_service:
        description: How many members must stay in service during the update. Extra members are added if needed.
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
