properties:
  value: {type: any, required: true, update: true}
  type:
    type: string
    update: true
    constraints:
    - allowed_values: [string, number, comma_delimited_list, json, boolean]
attributes:
  value: {type: any}
