description: Caps the rate of traffic.
properties:
  max_kbps:
    description: The highest rate, in kilobits a second.
    type: integer
    required: true
    update: true
    constraints:
    - {range: {min: 0}}
  max_burst_kbps:
    description: The largest burst, in kilobits.
    type: integer
    default: 0
    update: true
    constraints:
    - {range: {min: 0}}
  direction:
    description: The direction of the traffic that the rule applies to.
    type: string
    default: egress
    update: true
    constraints:
    - {allowed_values: [egress, ingress]}
  policy:
    description: The QoS policy that the rule belongs to.
    type: string
    required: true
    constraints:
    - {custom_constraint: neutron.qos_policy}
    lookup: qos_policy
  tenant_id: {description: The project that owns the rule. Only an admin can name another project., type: string}
