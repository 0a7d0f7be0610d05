properties:
  configs:
    type: list
    required: true
    constraints:
    - length: {min: 1}
    items:
      type: map
      keys:
        actions:
          type: list
          default: [CREATE, UPDATE]
          constraints:
          - length: {min: 1}
          items: {type: string}
        config: {type: string}
        tool: {type: string, required: true}
  inputs:
    type: list
    items:
      type: map
      keys:
        name: {type: string, required: true}
        description: {type: string}
        type:
          type: string
          default: String
          constraints:
          - allowed_values: [String, Number, CommaDelimitedList, Json, Boolean]
        default: {type: any}
        replace_on_change: {type: boolean, default: false}
  outputs:
    type: list
    items:
      type: map
      keys:
        name: {type: string, required: true}
        description: {type: string}
        type:
          type: string
          default: String
          constraints:
          - allowed_values: [String, Number, CommaDelimitedList, Json, Boolean]
        error_output: {type: boolean, default: false}
  options: {type: map}
attributes:
  config: {type: string}
