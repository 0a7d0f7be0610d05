description: Runs a workflow on a schedule.
properties:
  name: {type: string, description: The cron trigger's name.}
  pattern:
    type: string
    description: When the cron trigger fires, as a cron expression.
    constraints:
    - {custom_constraint: cron_expression}
  workflow:
    type: map
    description: The workflow to run.
    required: true
    keys:
      name:
        type: string
        description: The workflow's name.
        required: true
        constraints:
        - {custom_constraint: mistral.workflow}
        lookup: workflow
      input: {type: map, description: The workflow's input.}
  first_time: {type: string, description: "When the cron trigger first fires, as YYYY-MM-DD HH:MM."}
  count: {type: integer, description: How many times the cron trigger fires.}
attributes:
  next_execution_time: {type: string, description: When the cron trigger fires next.}
  remaining_executions: {type: integer, description: How many more times the cron trigger fires.}
