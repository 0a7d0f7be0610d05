description: A group of copies of one resource. Scaling policies change its size.
any_attribute: true
properties:
  resource:
    description: The type, properties and metadata of each member.
    type: map
    required: true
    update: true
  max_size:
    description: The most members that the group may have.
    type: integer
    required: true
    update: true
    constraints:
    - range: {min: 0}
  min_size:
    description: The fewest members that the group may have.
    type: integer
    required: true
    update: true
    constraints:
    - range: {min: 0}
  cooldown:
    description: Seconds after a resize during which webhooks are ignored.
    type: integer
    update: true
  desired_capacity:
    description: The size to start with, and to return to when a property changes.
    type: integer
    update: true
  rolling_updates:
    description: Changes the members a batch at a time.
    type: map
    default: {min_in_service: 0, max_batch_size: 1, pause_time: 0}
    update: true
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
attributes:
  outputs:
    type: map
    description: "With an attribute's name as the path: that attribute's value, by member name."
  outputs_list:
    type: list
    description: "With an attribute's name as the path: that attribute's value for each member, oldest first."
  current_size: {type: integer, description: How many members there are.}
  refs: {type: list, description: 'The reference of each member, in order.'}
  refs_map: {type: map, description: 'The reference of each member, by name.'}
