properties:
  constraint_prop_secs:
    type: number
    default: 0
    update: true
    constraints:
    - {custom_constraint: test_constr}
  attr_wait_secs: {type: number, default: 0, update: true}
  value: {type: string, default: test_string, update: true}
  update_replace_value: {type: string}
  fail: {type: boolean, default: false, update: true}
  update_replace: {type: boolean, default: false, update: true}
  wait_secs: {type: number, default: 0, update: true}
  action_wait_secs:
    type: map
    update: true
    keys:
      create: {type: number, update: true}
      update: {type: number, update: true}
      delete: {type: number, update: true}
  client_name: {type: string, default: '', update: true}
  entity_name: {type: string, default: '', update: true}
attributes:
  output: {type: any}
