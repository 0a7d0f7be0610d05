description: Guarantees a rate of packets.
properties:
  min_kpps:
    description: The rate, in thousands of packets a second.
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
    - {allowed_values: [any, egress, ingress]}
  policy:
    description: The QoS policy that the rule belongs to.
    type: string
    required: true
    constraints:
    - {custom_constraint: neutron.qos_policy}
    lookup: qos_policy
  tenant_id: {description: The project that owns the rule. Only an admin can name another project., type: string}
