properties:
  auto_scaling_group_id: {type: string, required: true}
  scaling_adjustment: {type: number, required: true, update: true}
  adjustment_type:
    type: string
    required: true
    update: true
    constraints:
    - allowed_values: [change_in_capacity, exact_capacity, percent_change_in_capacity]
  cooldown: {type: number, update: true}
  min_adjustment_step:
    type: integer
    update: true
    constraints:
    - range: {min: 0}
attributes:
  alarm_url: {type: string}
  signal_url: {type: string}
