properties:
  group: {type: string, default: 'Heat::Ungrouped'}
  config: {type: string}
  options: {type: map}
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
attributes:
  config: {type: string}
