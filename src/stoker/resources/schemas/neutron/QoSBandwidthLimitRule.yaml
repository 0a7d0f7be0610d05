properties:
  max_kbps:
    type: integer
    required: true
    update: true
    constraints:
    - range: {min: 0}
  max_burst_kbps:
    type: integer
    default: 0
    update: true
    constraints:
    - range: {min: 0}
  direction:
    type: string
    default: egress
    update: true
    constraints:
    - allowed_values: [egress, ingress]
  policy:
    type: string
    required: true
    constraints:
    - {custom_constraint: neutron.qos_policy}
  tenant_id: {type: string}
