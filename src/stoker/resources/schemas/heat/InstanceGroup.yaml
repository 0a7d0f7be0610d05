description: A fixed number of instances created from a launch configuration.
properties:
  AvailabilityZones: {description: Has no effect., type: list, required: true}
  LaunchConfigurationName:
    description: A reference to the launch configuration.
    type: string
    required: true
    update: true
  Size:
    description: How many instances there are.
    type: integer
    required: true
    update: true
  LoadBalancerNames: {description: Load balancers that should serve the instances., type: list}
  Tags:
    description: Metadata for each instance.
    type: list
    items:
      type: map
      keys:
        Key: {description: The name., type: string, required: true}
        Value: {description: The value., type: string, required: true}
attributes:
  InstanceList: {type: string, description: 'The instances'' addresses, separated by commas.'}
update_policy:
  RollingUpdate:
    description: Changes the members a batch at a time.
    type: map
    keys:
      MinInstancesInService:
        description: How many members must stay in service during the update. Extra members are added if needed.
        type: integer
        default: 0
      MaxBatchSize: {description: How many members are in a batch., type: integer, default: 1}
      PauseTime:
        description: The time between batches, such as PT30S.
        type: string
        default: PT0S
        constraints:
        - allowed_pattern: 'PT(\d+H)?(\d+M)?(\d+S)?'
