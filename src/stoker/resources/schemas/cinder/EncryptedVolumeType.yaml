properties:
  provider: {type: string, required: true, update: true}
  control_location:
    type: string
    default: front-end
    update: true
    constraints:
    - allowed_values: [front-end, back-end]
  cipher:
    type: string
    update: true
    constraints:
    - allowed_values: [aes-xts-plain64, aes-cbc-essiv]
  key_size: {type: integer, update: true}
  volume_type:
    type: string
    required: true
    constraints:
    - {custom_constraint: cinder.vtype}
