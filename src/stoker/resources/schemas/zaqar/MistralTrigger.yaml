description: Runs a workflow for each message in a queue.
properties:
  queue_name:
    type: string
    description: The queue's name.
    required: true
    constraints:
    - {custom_constraint: zaqar.queue}
  ttl:
    type: integer
    description: How long the trigger lasts, in seconds.
    default: 220367260800
    update: true
    constraints:
    - {range: {min: 60}}
  workflow_id:
    type: string
    description: The workflow to run.
    required: true
    update: true
    constraints:
    - {custom_constraint: mistral.workflow}
  params: {type: map, description: More parameters of each execution., default: {}, update: true}
  input: {type: map, description: The workflow's input., default: {}, update: true}
