description: A workflow of tasks.
properties:
  name: {type: string, description: The workflow's name.}
  type:
    type: string
    description: Whether tasks name their successors (direct) or their prerequisites (reverse).
    required: true
    update: true
    constraints:
    - {allowed_values: [direct, reverse]}
  use_request_body_as_input:
    type: boolean
    description: For signals, which Stoker does not pass to workflows.
    update: true
  tags: {type: list, description: The workflow's tags., update: true}
  description: {type: string, description: A description of the workflow., update: true}
  input: {type: map, description: The workflow's input., update: true}
  output: {type: map, description: The workflow's output., update: true}
  params: {type: map, description: 'For signals, which Stoker does not pass to workflows.', update: true}
  task_defaults:
    type: map
    description: Settings for every task that has none of its own.
    update: true
    keys:
      on_success: {type: list, description: The tasks to run after success.}
      on_error: {type: list, description: The tasks to run after failure.}
      on_complete: {type: list, description: The tasks to run afterwards in any case.}
      requires: {type: list, description: 'The tasks that come first, in a reverse workflow.'}
      retry: {type: map, description: When and how often to try again.}
      wait_before: {type: integer, description: Seconds to wait before starting.}
      wait_after: {type: integer, description: Seconds to wait after ending.}
      pause_before: {type: boolean, description: Whether the workflow pauses first.}
      timeout: {type: integer, description: Seconds after which the task fails.}
      concurrency: {type: integer, description: How many items are worked on at once.}
  tasks:
    type: list
    description: The workflow's tasks.
    required: true
    update: true
    constraints:
    - {length: {min: 1}}
    items:
      type: map
      keys:
        name: {type: string, description: The task's name., required: true}
        description: {type: string, description: A description of the task.}
        input: {type: map, description: The workflow's input.}
        action: {type: string, description: The action to run.}
        workflow:
          type: string
          description: The workflow to run.
          constraints:
          - {custom_constraint: mistral.workflow}
        publish: {type: map, description: Variables to pass on to later tasks.}
        on_success: {type: list, description: The tasks to run after success.}
        on_error: {type: list, description: The tasks to run after failure.}
        on_complete: {type: list, description: The tasks to run afterwards in any case.}
        policies: {type: map, description: The old location of settings such as retry and timeout., deprecated: true}
        requires: {type: list, description: 'The tasks that come first, in a reverse workflow.'}
        retry: {type: map, description: When and how often to try again.}
        wait_before: {type: integer, description: Seconds to wait before starting.}
        wait_after: {type: integer, description: Seconds to wait after ending.}
        pause_before: {type: boolean, description: Whether the workflow pauses first.}
        timeout: {type: integer, description: Seconds after which the task fails.}
        with_items: {type: string, description: An expression for the items to repeat the task for.}
        keep_result: {type: boolean, description: Whether the result is stored.}
        concurrency: {type: integer, description: How many items are worked on at once.}
        target: {type: string, description: The executor to run on.}
        join: {type: string, description: How many preceding tasks to wait for.}
attributes:
  data: {type: map, description: The workflow's name and input.}
  alarm_url: {type: string, description: 'Refused, as Stoker has no webhook that starts a workflow.'}
  executions: {type: list, description: The workflow's executions.}
