properties:
  AvailabilityZones: {type: list, required: true}
  LaunchConfigurationName: {type: string, update: true}
  InstanceId:
    type: string
    constraints:
    - {custom_constraint: nova.server}
  MaxSize: {type: integer, required: true, update: true}
  MinSize: {type: integer, required: true, update: true}
  Cooldown: {type: integer, update: true}
  DesiredCapacity: {type: integer, update: true}
  HealthCheckGracePeriod: {type: integer}
  HealthCheckType:
    type: string
    constraints:
    - allowed_values: [EC2, ELB]
  LoadBalancerNames: {type: list}
  VPCZoneIdentifier:
    type: list
    items: {type: string}
  Tags:
    type: list
    items:
      type: map
      keys:
        Key: {type: string, required: true}
        Value: {type: string, required: true}
attributes:
  InstanceList: {type: string}
update_policy:
  AutoScalingRollingUpdate:
    type: map
    keys:
      MinInstancesInService: {type: integer, default: 0}
      MaxBatchSize: {type: integer, default: 1}
      PauseTime: {type: string, default: PT0S}
