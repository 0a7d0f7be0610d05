description: An alarm on one of Ceilometer's meters.
status: deprecated
properties:
  comparison_operator:
    type: string
    description: How the value is compared with the threshold.
    update: true
    constraints:
    - {allowed_values: [le, ge, eq, lt, gt, ne]}
  evaluation_periods:
    type: integer
    description: How many periods in a row must cross the threshold.
    update: true
  meter_name: {type: string, description: The meter to watch., required: true}
  period: {type: integer, description: 'The length of a period, in seconds.', update: true}
  statistic:
    type: string
    description: How a period's samples are aggregated.
    update: true
    constraints:
    - {allowed_values: [count, avg, sum, min, max]}
  threshold: {type: number, description: The value to compare with., required: true, update: true}
  matching_metadata:
    type: map
    description: Only samples of resources with this metadata count.
    default: {}
    update: true
  query:
    type: list
    description: Which samples or events count.
    update: true
    items:
      type: map
      keys:
        field: {type: string, description: The field to test.}
        type:
          type: string
          description: The type of the value.
          default: string
          constraints:
          - {allowed_values: [integer, float, string, boolean, datetime]}
        op:
          type: string
          description: The comparison.
          constraints:
          - {allowed_values: [le, ge, eq, lt, gt, ne]}
        value: {type: string, description: The value to compare with.}
  description: {type: string, description: A description of the alarm., update: true}
  enabled: {type: boolean, description: Whether the alarm is evaluated., default: true, update: true}
  alarm_actions: {type: list, description: URLs to call when the alarm fires., update: true}
  ok_actions: {type: list, description: URLs to call when the alarm clears., update: true}
  insufficient_data_actions: {type: list, description: URLs to call when there is not enough data., update: true}
  alarm_queues:
    type: list
    description: Zaqar queues to post to when the alarm fires.
    default: []
    update: true
    items:
      type: string
      constraints:
      - {custom_constraint: zaqar.queue}
  ok_queues:
    type: list
    description: Zaqar queues to post to when the alarm clears.
    default: []
    update: true
    items:
      type: string
      constraints:
      - {custom_constraint: zaqar.queue}
  insufficient_data_queues:
    type: list
    description: Zaqar queues to post to when there is not enough data.
    default: []
    update: true
    items:
      type: string
      constraints:
      - {custom_constraint: zaqar.queue}
  repeat_actions:
    type: boolean
    description: Whether actions repeat for as long as the state lasts.
    default: true
    update: true
  severity:
    type: string
    description: The alarm's severity.
    default: low
    update: true
    constraints:
    - {allowed_values: [low, moderate, critical]}
  time_constraints:
    type: list
    description: The only times at which the alarm is evaluated.
    default: []
    items:
      type: map
      keys:
        name: {type: string, description: The time constraint's name., required: true}
        start:
          type: string
          description: When the window opens, as a cron expression.
          required: true
          constraints:
          - {custom_constraint: cron_expression}
        description: {type: string, description: A description of the time constraint.}
        duration:
          type: integer
          description: How long the window stays open, in seconds.
          required: true
          constraints:
          - {range: {min: 0}}
        timezone:
          type: string
          description: The time zone of the start.
          constraints:
          - {custom_constraint: timezone}
