properties:
  AvailabilityZones: {type: list, required: true}
  LaunchConfigurationName: {type: string, required: true, update: true}
  Size: {type: integer, required: true, update: true}
  LoadBalancerNames: {type: list}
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
  RollingUpdate:
    type: map
    keys:
      MinInstancesInService: {type: integer, default: 0}
      MaxBatchSize: {type: integer, default: 1}
      PauseTime: {type: string, default: PT0S}
