description: A value with a name, for use in several places.
properties:
  value: {description: The value., type: any, required: true, update: true}
  type:
    description: The type that the value must have.
    type: string
    update: true
    constraints:
    - allowed_values: [string, number, comma_delimited_list, json, boolean]
attributes:
  value: {type: any, description: The value.}
