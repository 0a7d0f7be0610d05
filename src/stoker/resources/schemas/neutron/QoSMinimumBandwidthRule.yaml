description: Guarantees a rate of traffic.
properties:
  min_kbps:
    description: The rate, in kilobits a second.
    type: integer
    required: true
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
