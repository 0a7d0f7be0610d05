properties:
  dscp_mark:
    type: integer
    required: true
    update: true
    constraints:
    - allowed_values: [0, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30, 32, 34, 36, 38, 40, 46, 48, 56]
  policy:
    type: string
    required: true
    constraints:
    - {custom_constraint: neutron.qos_policy}
  tenant_id: {type: string}
