description: A config for each lifecycle action of one piece of software.
properties:
  configs:
    description: A config for each set of actions.
    type: list
    required: true
    constraints:
    - length: {min: 1}
    items:
      type: map
      keys:
        actions:
          description: The actions that the config is for.
          type: list
          default: [CREATE, UPDATE]
          constraints:
          - length: {min: 1}
          items: {type: string}
        config: {description: The script or other text., type: string}
        tool:
          description: The hook in the guest that applies the config.
          type: string
          required: true
  inputs:
    description: The config's inputs.
    type: list
    items:
      type: map
      keys:
        name: {description: The input's name., type: string, required: true}
        description: {description: A description of the input., type: string}
        type:
          description: The input's type.
          type: string
          default: String
          constraints:
          - allowed_values: [String, Number, CommaDelimitedList, Json, Boolean]
        default: {description: The input's value when the deployment gives none., type: any}
        replace_on_change:
          description: Whether a new value runs the DELETE and CREATE actions in place of UPDATE.
          type: boolean
          default: false
  outputs:
    description: The config's outputs.
    type: list
    items:
      type: map
      keys:
        name: {description: The output's name., type: string, required: true}
        description: {description: A description of the output., type: string}
        type:
          description: The output's type.
          type: string
          default: String
          constraints:
          - allowed_values: [String, Number, CommaDelimitedList, Json, Boolean]
        error_output:
          description: Whether a value for this output means that the deployment failed.
          type: boolean
          default: false
  options: {description: Settings for the hook., type: map}
attributes:
  config: {type: map, description: The config as the software component is stored.}
