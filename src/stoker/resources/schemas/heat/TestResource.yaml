description: Takes time, fails or is replaced on request, for trying out templates.
properties:
  constraint_prop_secs: {description: Has no effect., type: number, default: 0, update: true}
  attr_wait_secs:
    description: Seconds that reading an attribute takes.
    type: number
    default: 0
    update: true
  value:
    description: The output.
    type: string
    default: test_string
    update: true
  update_replace_value: {description: A change to this value replaces the resource., type: string}
  fail:
    description: Whether creating and updating fail.
    type: boolean
    default: false
    update: true
  update_replace:
    description: Whether a new value replaces the resource.
    type: boolean
    default: false
    update: true
  wait_secs:
    description: Seconds that each action takes. With a negative value, actions never finish.
    type: number
    default: 0
    update: true
  action_wait_secs:
    description: Seconds for particular actions.
    type: map
    update: true
    keys:
      create: {description: Seconds to create the resource., type: number, update: true}
      update: {description: Seconds to update the resource., type: number, update: true}
      delete: {description: Seconds to delete the resource., type: number, update: true}
  client_name: {description: Has no effect., type: string, default: '', update: true}
  entity_name: {description: Has no effect., type: string, default: '', update: true}
attributes:
  output: {type: any, description: The value.}
