properties:
  admin_state_up: {type: boolean, default: true, update: true}
  l7policy:
    type: string
    required: true
    lookup: l7policy
    constraints:
    - {custom_constraint: octavia.l7policy}
  type:
    type: string
    required: true
    update: true
    constraints:
    - allowed_values: [HOST_NAME, PATH, FILE_TYPE, HEADER, COOKIE]
  compare_type:
    type: string
    required: true
    update: true
    constraints:
    - allowed_values: [REGEX, STARTS_WITH, ENDS_WITH, CONTAINS, EQUAL_TO]
  invert: {type: boolean, default: false, update: true}
  key: {type: string, update: true}
  value: {type: string, required: true, update: true}
