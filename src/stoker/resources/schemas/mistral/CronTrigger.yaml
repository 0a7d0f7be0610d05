properties:
  name: {type: string}
  pattern:
    type: string
    constraints:
    - {custom_constraint: cron_expression}
  workflow:
    type: map
    required: true
    keys:
      name:
        type: string
        required: true
        constraints:
        - {custom_constraint: mistral.workflow}
      input: {type: map}
  first_time: {type: string}
  count: {type: integer}
attributes:
  next_execution_time: {type: string}
  remaining_executions: {type: integer}
