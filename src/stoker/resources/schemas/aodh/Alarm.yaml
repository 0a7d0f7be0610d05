status: deprecated
properties:
  comparison_operator:
    type: string
    update: true
    constraints:
    - allowed_values: [le, ge, eq, lt, gt, ne]
  evaluation_periods: {type: integer, update: true}
  meter_name: {type: string, required: true}
  period: {type: integer, update: true}
  statistic:
    type: string
    update: true
    constraints:
    - allowed_values: [count, avg, sum, min, max]
  threshold: {type: number, required: true, update: true}
  matching_metadata:
    type: map
    default: {}
    update: true
  query:
    type: list
    update: true
    items:
      type: map
      keys:
        field: {type: string}
        type:
          type: string
          default: string
          constraints:
          - allowed_values: [integer, float, string, boolean, datetime]
        op:
          type: string
          constraints:
          - allowed_values: [le, ge, eq, lt, gt, ne]
        value: {type: string}
  description: {type: string, update: true}
  enabled: {type: boolean, default: 'true', update: true}
  alarm_actions: {type: list, update: true}
  ok_actions: {type: list, update: true}
  insufficient_data_actions: {type: list, update: true}
  alarm_queues:
    type: list
    default: []
    update: true
    items:
      type: string
      constraints:
      - {custom_constraint: zaqar.queue}
  ok_queues:
    type: list
    default: []
    update: true
    items:
      type: string
      constraints:
      - {custom_constraint: zaqar.queue}
  insufficient_data_queues:
    type: list
    default: []
    update: true
    items:
      type: string
      constraints:
      - {custom_constraint: zaqar.queue}
  repeat_actions: {type: boolean, default: 'true', update: true}
  severity:
    type: string
    default: low
    update: true
    constraints:
    - allowed_values: [low, moderate, critical]
  time_constraints:
    type: list
    default: []
    items:
      type: map
      keys:
        name: {type: string, required: true}
        start:
          type: string
          required: true
          constraints:
          - {custom_constraint: cron_expression}
        description: {type: string}
        duration:
          type: integer
          required: true
          constraints:
          - range: {min: 0}
        timezone:
          type: string
          constraints:
          - {custom_constraint: timezone}
