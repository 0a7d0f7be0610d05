description: Resizes a scaling group when its webhook is called.
properties:
  auto_scaling_group_id: {description: A reference to the group., type: string, required: true}
  scaling_adjustment:
    description: The new size, or the change in size.
    type: number
    required: true
    update: true
  adjustment_type:
    description: Whether the adjustment is a size, a change in size or a percentage.
    type: string
    required: true
    update: true
    constraints:
    - allowed_values: [change_in_capacity, exact_capacity, percent_change_in_capacity]
  cooldown:
    description: Seconds after a resize during which webhooks are ignored.
    type: number
    update: true
  min_adjustment_step:
    description: The smallest change that a percentage makes.
    type: integer
    update: true
    constraints:
    - range: {min: 0}
attributes:
  alarm_url:
    type: string
    description: A signed URL. A POST to this URL applies the policy.
    secret: true
  signal_url:
    type: string
    description: A URL that applies the policy, for a caller with a Keystone token.
