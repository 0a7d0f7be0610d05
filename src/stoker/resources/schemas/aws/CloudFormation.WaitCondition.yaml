properties:
  Handle: {type: string, required: true}
  Timeout:
    type: integer
    required: true
    constraints:
    - range: {min: 1, max: 43200}
  Count:
    type: integer
    default: 1
    update: true
    constraints:
    - range: {min: 1}
attributes:
  Data: {type: string}
