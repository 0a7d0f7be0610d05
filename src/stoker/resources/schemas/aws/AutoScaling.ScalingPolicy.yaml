properties:
  AutoScalingGroupName: {type: string, required: true}
  ScalingAdjustment: {type: integer, required: true, update: true}
  AdjustmentType:
    type: string
    required: true
    update: true
    constraints:
    - allowed_values: [ChangeInCapacity, ExactCapacity, PercentChangeInCapacity]
  Cooldown: {type: integer, update: true}
  MinAdjustmentStep:
    type: integer
    update: true
    constraints:
    - range: {min: 0}
attributes:
  AlarmUrl: {type: string}
