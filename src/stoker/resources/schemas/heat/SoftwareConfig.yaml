description: A script or other text, for user data or for a deployment.
properties:
  group:
    description: The hook in the guest that applies the config.
    type: string
    default: Heat::Ungrouped
  config: {description: The script or other text., type: string}
  options: {description: Settings for the hook., type: map}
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
attributes:
  config: {type: string, description: The stored config.}
