properties:
  metric: {type: string, required: true, update: true}
  query: {type: string, required: true, update: true}
  resource_type: {type: string, required: true, update: true}
  comparison_operator:
    type: string
    update: true
    constraints:
    - allowed_values: [le, ge, eq, lt, gt, ne]
  evaluation_periods: {type: integer, update: true}
  aggregation_method: {type: string, update: true}
  granularity: {type: integer, update: true}
  threshold: {type: number, required: true, update: true}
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
