properties:
  qos_specs:
    type: string
    required: true
    lookup: qos_specs
    constraints:
    - {custom_constraint: cinder.qos_specs}
  volume_types:
    type: list
    required: true
    update: true
    items:
      type: string
      lookup: volume_type
      constraints:
      - {custom_constraint: cinder.vtype}
