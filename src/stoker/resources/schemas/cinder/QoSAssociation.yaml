description: Applies QoS specs to volume types. Needs the admin role.
properties:
  qos_specs:
    description: The specs, by name or ID.
    type: string
    required: true
    lookup: qos_specs
    constraints:
    - {custom_constraint: cinder.qos_specs}
  volume_types:
    description: The types, by name or ID.
    type: list
    required: true
    update: true
    items:
      type: string
      lookup: volume_type
      constraints:
      - {custom_constraint: cinder.vtype}
