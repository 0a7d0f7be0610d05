properties:
  name: {type: string}
  type:
    type: string
    required: true
    update: true
    constraints:
    - allowed_values: [direct, reverse]
  use_request_body_as_input: {type: boolean, update: true}
  tags: {type: list, update: true}
  description: {type: string, update: true}
  input: {type: map, update: true}
  output: {type: map, update: true}
  params: {type: map, update: true}
  task_defaults:
    type: map
    update: true
    keys:
      on_success: {type: list}
      on_error: {type: list}
      on_complete: {type: list}
      requires: {type: list}
      retry: {type: map}
      wait_before: {type: integer}
      wait_after: {type: integer}
      pause_before: {type: boolean}
      timeout: {type: integer}
      concurrency: {type: integer}
  tasks:
    type: list
    required: true
    update: true
    constraints:
    - length: {min: 1}
    items:
      type: map
      keys:
        name: {type: string, required: true}
        description: {type: string}
        input: {type: map}
        action: {type: string}
        workflow:
          type: string
          constraints:
          - {custom_constraint: mistral.workflow}
        publish: {type: map}
        on_success: {type: list}
        on_error: {type: list}
        on_complete: {type: list}
        policies: {type: map, deprecated: true, renamed_to: retry}
        requires: {type: list}
        retry: {type: map}
        wait_before: {type: integer}
        wait_after: {type: integer}
        pause_before: {type: boolean}
        timeout: {type: integer}
        with_items: {type: string}
        keep_result: {type: boolean}
        concurrency: {type: integer}
        target: {type: string}
        join: {type: string}
attributes:
  data: {type: map}
  alarm_url: {type: string}
  executions: {type: list}
