properties:
  actions:
    type: map
    required: true
    keys:
      CREATE:
        type: map
        keys:
          workflow:
            type: string
            required: true
            constraints:
            - {custom_constraint: mistral.workflow}
          params:
            type: map
            default: {}
      UPDATE:
        type: map
        keys:
          workflow:
            type: string
            required: true
            constraints:
            - {custom_constraint: mistral.workflow}
          params:
            type: map
            default: {}
      SUSPEND:
        type: map
        keys:
          workflow:
            type: string
            required: true
            constraints:
            - {custom_constraint: mistral.workflow}
          params:
            type: map
            default: {}
      RESUME:
        type: map
        keys:
          workflow:
            type: string
            required: true
            constraints:
            - {custom_constraint: mistral.workflow}
          params:
            type: map
            default: {}
      DELETE:
        type: map
        keys:
          workflow:
            type: string
            required: true
            constraints:
            - {custom_constraint: mistral.workflow}
          params:
            type: map
            default: {}
  input:
    type: map
    default: {}
    update: true
  description: {type: string, default: Heat managed}
  replace_on_change_inputs:
    type: list
    default: []
  always_update: {type: boolean, default: false}
attributes:
  output: {type: map}
