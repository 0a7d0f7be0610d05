properties:
  name:
    type: string
    required: true
    constraints:
    - length: {max: 255}
  ttl:
    type: integer
    update: true
    constraints:
    - range: {min: 1, max: 2147483647}
  description:
    type: string
    update: true
    constraints:
    - length: {max: 160}
  email: {type: string, update: true}
  type:
    type: string
    default: PRIMARY
    constraints:
    - allowed_values: [PRIMARY, SECONDARY]
  masters: {type: list, update: true, deprecated: true}
  primaries: {type: list, update: true, renamed_to: masters}
  attributes: {type: map}
attributes:
  serial: {type: string}
