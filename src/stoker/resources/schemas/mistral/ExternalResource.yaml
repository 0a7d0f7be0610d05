description: Anything that workflows create, update and delete.
properties:
  actions:
    type: map
    description: The workflow for each lifecycle action.
    required: true
    keys:
      CREATE:
        type: map
        description: Run to create the resource.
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
        description: Run to update the resource.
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
        description: Run to suspend the resource.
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
        description: Run to resume the resource.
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
        description: Run to delete the resource.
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
  replace_on_change_inputs: {type: list, description: The inputs whose change replaces the resource., default: []}
  always_update:
    type: boolean
    description: Whether every update of the stack runs the resource's UPDATE workflow.
    default: false
attributes:
  output: {type: map, description: The workflow's output.}
