description: One test that a request must pass to match an L7 policy.
properties:
  admin_state_up:
    type: boolean
    description: False takes the rule out of service.
    default: true
    update: true
  l7policy:
    type: string
    description: The policy that the rule belongs to.
    required: true
    lookup: l7policy
    constraints:
    - {custom_constraint: octavia.l7policy}
  type:
    type: string
    description: The part of the request to look at.
    required: true
    update: true
    constraints:
    - {allowed_values: [HOST_NAME, PATH, FILE_TYPE, HEADER, COOKIE]}
  compare_type:
    type: string
    description: How that part is compared with the value.
    required: true
    update: true
    constraints:
    - {allowed_values: [REGEX, STARTS_WITH, ENDS_WITH, CONTAINS, EQUAL_TO]}
  invert:
    type: boolean
    description: Matches when the comparison fails.
    default: false
    update: true
  key:
    type: string
    description: The name of the header or cookie.
    update: true
  value:
    type: string
    description: What to compare with.
    required: true
    update: true
