description: Resizes a scaling group when its webhook is called. A reference gives the webhook.
properties:
  AutoScalingGroupName: {description: A reference to the group., type: string, required: true}
  ScalingAdjustment:
    description: The new size, or the change in size.
    type: integer
    required: true
    update: true
  AdjustmentType:
    description: Whether the adjustment is a size, a change in size or a percentage.
    type: string
    required: true
    update: true
    constraints:
    - allowed_values: [ChangeInCapacity, ExactCapacity, PercentChangeInCapacity]
  Cooldown:
    description: Seconds after a resize during which webhooks are ignored.
    type: integer
    update: true
  MinAdjustmentStep:
    description: The smallest change that a percentage makes.
    type: integer
    update: true
    constraints:
    - range: {min: 0}
attributes:
  AlarmUrl:
    type: string
    description: A signed URL. A POST to this URL applies the policy.
    secret: true
