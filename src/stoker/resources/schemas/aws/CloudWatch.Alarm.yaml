description: An alarm on a meter, created in Aodh.
properties:
  AlarmDescription: {type: string, description: A description of the alarm., update: true}
  EvaluationPeriods:
    type: string
    description: How many periods in a row must cross the threshold.
    required: true
    update: true
  MetricName: {type: string, description: The meter to watch., required: true, update: true}
  Namespace: {type: string, description: Has no effect., update: true}
  Period:
    type: string
    description: The length of a period, in seconds.
    required: true
    update: true
  ComparisonOperator:
    type: string
    description: How the value is compared with the threshold.
    required: true
    update: true
    constraints:
    - {allowed_values: [GreaterThanOrEqualToThreshold, GreaterThanThreshold, LessThanThreshold, LessThanOrEqualToThreshold]}
  Statistic:
    type: string
    description: How a period's samples are aggregated.
    required: true
    update: true
    constraints:
    - {allowed_values: [SampleCount, Average, Sum, Minimum, Maximum]}
  Threshold: {type: string, description: The value to compare with., required: true, update: true}
  Units:
    type: string
    description: Has no effect.
    update: true
    constraints:
    - {allowed_values: [Seconds, Microseconds, Milliseconds, Bytes, Kilobytes, Megabytes, Gigabytes, Terabytes, Bits, Kilobits,
        Megabits, Gigabits, Terabits, Percent, Count, Bytes/Second, Kilobytes/Second, Megabytes/Second, Gigabytes/Second,
        Terabytes/Second, Bits/Second, Kilobits/Second, Megabits/Second, Gigabits/Second, Terabits/Second, Count/Second, None]}
  AlarmActions: {type: list, description: URLs to call when the alarm fires., update: true}
  OKActions: {type: list, description: URLs to call when the alarm clears., update: true}
  InsufficientDataActions: {type: list, description: URLs to call when there is not enough data., update: true}
  Dimensions:
    type: list
    description: Only resources with this metadata count, each a Name and a Value.
    update: true
