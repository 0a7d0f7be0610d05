description: Turns on encryption for a volume type. Needs the admin role.
properties:
  provider: {description: 'The format, such as luks.', type: string, required: true, update: true}
  control_location:
    description: Whether Nova (front-end) or the storage does the encrypting.
    type: string
    default: front-end
    update: true
    constraints:
    - allowed_values: [front-end, back-end]
  cipher:
    description: The algorithm.
    type: string
    update: true
    constraints:
    - allowed_values: [aes-xts-plain64, aes-cbc-essiv]
  key_size: {description: 'The size of the key, in bits.', type: integer, update: true}
  volume_type:
    description: The type, which must have no volumes yet.
    type: string
    required: true
    constraints:
    - {custom_constraint: cinder.vtype}
    lookup: volume_type
