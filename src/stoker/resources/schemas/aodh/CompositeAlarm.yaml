description: An alarm that combines several threshold rules.
properties:
  composite_rule:
    type: map
    description: Threshold rules, and how they combine.
    required: true
    update: true
    keys:
      operator:
        type: string
        description: Whether all of the rules must hold, or any.
        required: true
        update: true
        constraints:
        - {allowed_values: [or, and]}
      rules:
        type: list
        description: The rules, which may be composite too.
        required: true
        update: true
        constraints:
        - {length: {min: 2}}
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
