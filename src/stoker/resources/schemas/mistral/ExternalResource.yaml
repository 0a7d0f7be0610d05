description: Anything that workflows create, update and delete.
properties:
  actions:
    type: map
    description: The workflow for each step of its life.
    required: true
    keys:
      CREATE:
        type: map
        description: Run to create it.
        keys:
          workflow:
            type: string
            description: The workflow to run.
            required: true
            constraints:
            - {custom_constraint: mistral.workflow}
            lookup: workflow
          params: {type: map, description: 'More parameters of an execution, such as env.', default: {}}
      UPDATE:
        type: map
        description: Run to update it.
        keys:
          workflow:
            type: string
            description: The workflow to run.
            required: true
            constraints:
            - {custom_constraint: mistral.workflow}
            lookup: workflow
          params: {type: map, description: 'More parameters of an execution, such as env.', default: {}}
      SUSPEND:
        type: map
        description: Run to suspend it.
        keys:
          workflow:
            type: string
            description: The workflow to run.
            required: true
            constraints:
            - {custom_constraint: mistral.workflow}
            lookup: workflow
          params: {type: map, description: 'More parameters of an execution, such as env.', default: {}}
      RESUME:
        type: map
        description: Run to resume it.
        keys:
          workflow:
            type: string
            description: The workflow to run.
            required: true
            constraints:
            - {custom_constraint: mistral.workflow}
            lookup: workflow
          params: {type: map, description: 'More parameters of an execution, such as env.', default: {}}
      DELETE:
        type: map
        description: Run to delete it.
        keys:
          workflow:
            type: string
            description: The workflow to run.
            required: true
            constraints:
            - {custom_constraint: mistral.workflow}
            lookup: workflow
          params: {type: map, description: 'More parameters of an execution, such as env.', default: {}}
  input: {type: map, description: The workflow's input., default: {}, update: true}
  description: {type: string, description: The description of each execution., default: Heat managed}
  replace_on_change_inputs: {type: list, description: The inputs whose change replaces it., default: []}
  always_update:
    type: boolean
    description: Whether every update of the stack runs its UPDATE workflow.
    default: false
attributes:
  output: {type: map, description: What the workflow gives back.}
