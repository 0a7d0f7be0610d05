properties:
  AlarmDescription: {type: string, update: true}
  EvaluationPeriods: {type: string, required: true, update: true}
  MetricName: {type: string, required: true, update: true}
  Namespace: {type: string, update: true}
  Period: {type: string, required: true, update: true}
  ComparisonOperator:
    type: string
    required: true
    update: true
    constraints:
    - allowed_values: [GreaterThanOrEqualToThreshold, GreaterThanThreshold, LessThanThreshold, LessThanOrEqualToThreshold]
  Statistic:
    type: string
    required: true
    update: true
    constraints:
    - allowed_values: [SampleCount, Average, Sum, Minimum, Maximum]
  Threshold: {type: string, required: true, update: true}
  Units:
    type: string
    update: true
    constraints:
    - allowed_values: [Seconds, Microseconds, Milliseconds, Bytes, Kilobytes, Megabytes, Gigabytes, Terabytes,
        Bits, Kilobits, Megabits, Gigabits, Terabits, Percent, Count, Bytes/Second, Kilobytes/Second,
        Megabytes/Second, Gigabytes/Second, Terabytes/Second, Bits/Second, Kilobits/Second, Megabits/Second,
        Gigabits/Second, Terabits/Second, Count/Second, None]
  AlarmActions: {type: list, update: true}
  OKActions: {type: list, update: true}
  InsufficientDataActions: {type: list, update: true}
  Dimensions: {type: list, update: true}
