properties:
  handle: {type: string, required: true}
  timeout:
    type: number
    required: true
    constraints:
    - range: {min: 1, max: 43200}
  count:
    type: integer
    default: 1
    update: true
    constraints:
    - range: {min: 1}
attributes:
  data: {type: string}
