description: A script or other text, for user data or for a deployment.
properties:
  group:
    description: Which hook in the guest applies it.
    type: string
    default: Heat::Ungrouped
  config: {description: The script or other text., type: string}
  options: {description: Settings for the hook., type: map}
  inputs:
    description: The values that it takes.
    type: list
    items:
      type: map
      keys:
        name: {description: Its name., type: string, required: true}
        description: {description: What it means., type: string}
        type:
          description: Its type.
          type: string
          default: String
          constraints:
          - allowed_values: [String, Number, CommaDelimitedList, Json, Boolean]
        default: {description: Its value when the deployment gives none., type: any}
        replace_on_change:
          description: Whether a new value runs the DELETE and CREATE actions in place of UPDATE.
          type: boolean
          default: false
  outputs:
    description: The values that it gives back.
    type: list
    items:
      type: map
      keys:
        name: {description: Its name., type: string, required: true}
        description: {description: What it means., type: string}
        type:
          description: Its type.
          type: string
          default: String
          constraints:
          - allowed_values: [String, Number, CommaDelimitedList, Json, Boolean]
        error_output:
          description: Whether its presence means that the deployment failed.
          type: boolean
          default: false
attributes:
  config: {type: string, description: The config as it is stored.}
