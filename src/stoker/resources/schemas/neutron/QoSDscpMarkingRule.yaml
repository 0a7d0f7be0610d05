description: Marks outgoing packets with a priority.
properties:
  dscp_mark:
    description: The DSCP value.
    type: integer
    required: true
    update: true
    constraints:
    - {allowed_values: [0, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30, 32, 34, 36, 38, 40, 46, 48,
        56]}
  policy:
    description: The QoS policy that the rule belongs to.
    type: string
    required: true
    constraints:
    - {custom_constraint: neutron.qos_policy}
    lookup: qos_policy
  tenant_id: {description: The project that owns the rule. Only an admin can name another project., type: string}
