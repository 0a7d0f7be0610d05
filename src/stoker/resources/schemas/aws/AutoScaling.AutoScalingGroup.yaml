description: A group of instances created from a launch configuration. Scaling policies change its size.
properties:
  AvailabilityZones: {description: Has no effect., type: list, required: true}
  LaunchConfigurationName:
    description: A reference to the launch configuration.
    type: string
    update: true
  InstanceId:
    description: A server of this stack, whose image, flavor, key pair and security groups are copied.
    type: string
    constraints:
    - {custom_constraint: nova.server}
  MaxSize:
    description: The most members that the group may have.
    type: integer
    required: true
    update: true
  MinSize:
    description: The fewest members that the group may have.
    type: integer
    required: true
    update: true
  Cooldown:
    description: Seconds after a resize during which webhooks are ignored.
    type: integer
    update: true
  DesiredCapacity:
    description: The size to start with, and to return to when a property changes.
    type: integer
    update: true
  HealthCheckGracePeriod: {description: Has no effect., type: integer}
  HealthCheckType:
    description: Has no effect.
    type: string
    constraints:
    - allowed_values: [EC2, ELB]
  LoadBalancerNames: {description: Load balancers that should serve the instances., type: list}
  VPCZoneIdentifier:
    description: The one subnet that the instances are on.
    type: list
    items: {type: string}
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
  AutoScalingRollingUpdate:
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
