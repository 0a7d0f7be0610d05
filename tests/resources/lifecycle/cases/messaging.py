"""Aodh, Mistral and Zaqar, which the lab lacks."""

from tests.resources.lifecycle.case import Case, Change, OutsideChange

ALARMS = Case(
    "alarms",
    on_lab=False,
    prepare=lambda sandbox: sandbox.assume("pool", "web"),
    minimal="""
        meter: {type: OS::Ceilometer::Alarm, properties: {meter_name: cpu_util, threshold: 50}}
        event: {type: OS::Aodh::EventAlarm}
        query: {type: OS::Aodh::PrometheusAlarm, properties: {query: up, threshold: 1}}
        one:
          type: OS::Aodh::GnocchiResourcesAlarm
          properties:
            {metric: cpu, resource_id: x, resource_type: instance,
             threshold: 1, aggregation_method: mean}
        many:
          type: OS::Aodh::GnocchiAggregationByResourcesAlarm
          properties:
            {metric: cpu, query: "{}", resource_type: instance,
             threshold: 1, aggregation_method: mean}
        metrics:
          type: OS::Aodh::GnocchiAggregationByMetricsAlarm
          properties: {metrics: [a, b], threshold: 1, aggregation_method: max}
        both:
          type: OS::Aodh::CompositeAlarm
          properties: {composite_rule: {operator: and, rules: [{threshold: 1}, {threshold: 2}]}}
        health:
          type: OS::Aodh::LBMemberHealthAlarm
          properties: {pool: web, stack: s, autoscaling_group_id: g}
        aws:
          type: AWS::CloudWatch::Alarm
          properties:
            MetricName: MemoryUtilization
            Statistic: Average
            Period: "60"
            EvaluationPeriods: "1"
            Threshold: "50"
            ComparisonOperator: LessThanThreshold
    """,
    full="""
        meter:
          description: busy
          period: 600
          statistic: max
          matching_metadata: {metadata.user_metadata.stack: a}
          alarm_actions: ["https://hooks.invalid/up?Signature=hush"]
          severity: critical
        event:
          event_type: compute.*
          query: [{field: traits.state, op: eq, value: error}]
          alarm_queues: [alerts]
        aws: {Dimensions: [{Name: AutoScalingGroupName, Value: g}], OKActions: ["log://"]}
    """,
    expect={
        "meter.show.threshold_rule.query.0.field": "metadata.user_metadata.stack",
        "meter.show.alarm_actions": ["https://hooks.invalid/up"],
        "event.show.alarm_actions": ["trust+zaqar://?queue_name=alerts"],
        "aws.show.threshold_rule.comparison_operator": "lt",
        "aws.show.threshold_rule.query.0.field": "metadata.metering.AutoScalingGroupName",
    },
    changes=[
        Change(
            "rules",
            """
            meter: {threshold: 80, period: null}
            both: {composite_rule: {operator: or, rules: [{threshold: 1}, {threshold: 3}]}}
            """,
            expect={
                "meter.show.threshold_rule.period": 60,
                "both.show.composite_rule": lambda rule: rule.keys() == {"or"},
            },
        ),
        Change(
            "a window",
            "event: {time_constraints: [{name: night, start: 0 23 * * *, duration: 600}]}",
            replaces="event",
        ),
    ],
    outside_changes=[
        OutsideChange(
            "event",
            "alarming",
            "PUT",
            "/alarms/<event>",
            {"name": "other", "type": "event", "event_rule": {}, "enabled": False},
        )
    ],
)

WORKFLOWS = Case(
    "workflows",
    on_lab=False,
    minimal="""
        flow:
          type: OS::Mistral::Workflow
          properties: {type: direct, tasks: [{name: greet, action: std.noop}]}
        nightly:
          type: OS::Mistral::CronTrigger
          properties: {pattern: 0 3 * * *, workflow: {name: {get_resource: flow}}}
        thing:
          type: OS::Mistral::ExternalResource
          properties:
            actions:
              CREATE: {workflow: {get_resource: flow}}
              UPDATE: {workflow: {get_resource: flow}}
            replace_on_change_inputs: [kind]
    """,
    full="""
        flow:
          name: UNIQUE
          input: {who: world, kind: plain}
          output: {answer: 42}
          task_defaults: {wait_before: 1}
          tasks:
          - {name: greet, action: std.noop, on_success: [leave], policies: {timeout: 5}}
          - {name: leave, action: std.noop}
        nightly: {name: UNIQUE, workflow: {name: {get_resource: flow}, input: {who: you}}}
        thing: {input: {who: me}}
    """,
    expect={
        "flow.data.name": "UNIQUE",
        "flow.show.definition": lambda text: "on-success" in text and "timeout: 5" in text,
        "nightly.next_execution_time": bool,
        "thing.output.answer": 42,
    },
    changes=[
        Change("tasks", "flow: {tasks: [{name: only, action: std.noop}]}"),
        Change("a schedule under the same name", "nightly: {pattern: 0 4 * * *}"),
        Change("an input", "thing: {input: {who: them}}"),
        Change("an input that replaces", "thing: {input: {kind: other}}", replaces="thing"),
    ],
)

QUEUES = Case(
    "queues",
    on_lab=False,
    minimal="""
        queue: {type: OS::Zaqar::Queue}
        hook:
          type: OS::Zaqar::Subscription
          properties: {queue_name: {get_resource: queue}, subscriber: "mailto:a@example.org"}
        trigger:
          type: OS::Zaqar::MistralTrigger
          properties: {queue_name: {get_resource: queue}, workflow_id: heal}
        signed: {type: OS::Zaqar::SignedQueueURL, properties: {queue: {get_resource: queue}}}
    """,
    full="""
        queue: {name: UNIQUE, metadata: {a/b: c, _default_message_ttl: 60}}
        hook: {ttl: 600, options: {subject: news}}
        trigger: {input: {stack: s}}
        signed: {paths: [messages, claims], methods: [GET, POST], ttl: 600}
    """,
    expect={
        "queue.queue_id": "UNIQUE",
        "queue.href": lambda url: "/v2/queues/" in url,
        "trigger.show.subscriber": lambda url: url.endswith("/workflow/v2/executions"),
        "trigger.show.options.post_data": lambda text: "$zaqar_message$" in text,
        "signed.query_str": lambda query: "methods=GET%2CPOST" in query,
    },
    changes=[
        Change("metadata", "queue: {metadata: {d: e}}", expect={"queue.show.metadata": {"d": "e"}}),
        Change("subscribers", "{hook: {subscriber: 'https://b.invalid'}, trigger: {input: {}}}"),
        Change("a name", "queue: {name: other}", replaces="queue hook trigger signed"),
    ],
    outside_changes=[
        OutsideChange(
            "hook", "message", "PATCH", "/queues/<queue>/subscriptions/<hook>", {"ttl": 99}
        )
    ],
)

CASES = [ALARMS, WORKFLOWS, QUEUES]
