description: A config for each action in the life of one piece of software.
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
          description: The actions that it is for.
          type: list
          default: [CREATE, UPDATE]
          constraints:
          - length: {min: 1}
          items: {type: string}
        config: {description: The script or other text., type: string}
        tool:
          description: Which hook in the guest applies it.
          type: string
          required: true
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
  options: {description: Settings for the hook., type: map}
attributes:
  config: {type: map, description: The config as it is stored.}
