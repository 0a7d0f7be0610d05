"""Aodh, Mistral and Zaqar. Only old releases of Aodh have alarms on meters."""

from tests.resources.lifecycle.case import Case, Change, OutsideChange

ALARMS = Case(
    "alarms",
    optional=True,
    minimal="""
        net: {type: OS::Neutron::Net}
        subnet:
          type: OS::Neutron::Subnet
          properties: {network: {get_resource: net}, cidr: 10.9.0.0/24}
        lb: {type: OS::Octavia::LoadBalancer, properties: {vip_subnet: {get_resource: subnet}}}
        pool:
          type: OS::Octavia::Pool
          properties: {loadbalancer: {get_resource: lb}, protocol: HTTP, lb_algorithm: ROUND_ROBIN}
        health:
          type: OS::Aodh::LBMemberHealthAlarm
          properties: {pool: {get_resource: pool}, stack: s, autoscaling_group_id: g}
        event: {type: OS::Aodh::EventAlarm}
        query: {type: OS::Aodh::PrometheusAlarm, properties: {query: up, threshold: 1}}
        one:
          type: OS::Aodh::GnocchiResourcesAlarm
          properties:
            {metric: idle, resource_id: x, resource_type: instance,
             threshold: 1, aggregation_method: mean}
        many:
          type: OS::Aodh::GnocchiAggregationByResourcesAlarm
          properties:
            {metric: idle, query: '{"=":{"server_group":"a"}}', resource_type: instance,
             threshold: 1, aggregation_method: mean}
        metrics:
          type: OS::Aodh::GnocchiAggregationByMetricsAlarm
          properties: {metrics: [a, b], threshold: 1, aggregation_method: max}
        both:
          type: OS::Aodh::CompositeAlarm
          properties:
            composite_rule:
              operator: and
              rules:
              - &low
                type: gnocchi_aggregation_by_metrics_threshold
                metrics: [a]
                aggregation_method: max
                threshold: 1
              - {<<: *low, threshold: 2}
    """,
    full="""
        health: {alarm_actions: ["trust+heat://"]}
        event:
          event_type: compute.*
          query: [{field: traits.state, op: eq, value: error}]
          alarm_queues: [alerts]
        one:
          description: busy
          granularity: 600
          alarm_actions: ["https://hooks.invalid/up?Signature=hush"]
          severity: critical
          time_constraints: [{name: night, start: 0 23 * * *, duration: 600}]
    """,
    expect={
        "one.show.gnocchi_resources_threshold_rule.granularity": 600,
        "one.show.alarm_actions": ["https://hooks.invalid/up"],
        "event.show.alarm_actions": ["trust+zaqar://?queue_name=alerts"],
    },
    changes=[
        Change(
            "rules",
            """
            one: {threshold: 80, granularity: null}
            many: {query: '{"=":{"server_group":"b"}}'}
            both:
              composite_rule:
                operator: or
                rules:
                - &low
                  type: gnocchi_aggregation_by_metrics_threshold
                  metrics: [a]
                  aggregation_method: max
                  threshold: 1
                - and: [{<<: *low, threshold: 3}]
            """,
            expect={
                "one.show.gnocchi_resources_threshold_rule.granularity": 60,
                "both.show.composite_rule": lambda rule: rule.keys() == {"or"},
            },
        ),
        Change("a window", "one: {time_constraints: null}", replaces="one"),
    ],
    outside_changes=[
        OutsideChange(
            "event",
            "alarming",
            "PUT",
            "/alarms/<event>",
            {"name": "<event>", "type": "event", "event_rule": {}, "enabled": False},
        ),
        OutsideChange(
            "query",
            "alarming",
            "PUT",
            "/alarms/<query>",
            {
                "name": "<query>",
                "type": "prometheus",
                "repeat_actions": True,
                "prometheus_rule": {"query": "down", "threshold": 1},
            },
        ),
    ],
)

METER_ALARMS = Case(
    "alarms on meters",
    on_lab=False,
    prepare=lambda sandbox: sandbox.assume("trait", "train"),
    minimal="""
        meter: {type: OS::Ceilometer::Alarm, properties: {meter_name: cpu_util, threshold: 50}}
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
        meter: {period: 600, statistic: max, matching_metadata: {metadata.user_metadata.stack: a}}
        aws:
          Dimensions: [{Name: AutoScalingGroupName, Value: g}]
          OKActions: ["https://hooks.invalid/down?Signature=hush"]
    """,
    expect={
        "meter.show.threshold_rule.query.0.field": "metadata.user_metadata.stack",
        "aws.show.threshold_rule.comparison_operator": "lt",
        "aws.show.threshold_rule.query.0.field": "metadata.metering.AutoScalingGroupName",
    },
    changes=[
        Change(
            "a rule",
            "meter: {threshold: 80, period: null}",
            expect={"meter.show.threshold_rule.period": 60},
        )
    ],
    outside_changes=[
        OutsideChange(
            "aws",
            "alarming",
            "PUT",
            "/alarms/<aws>",
            {
                "name": "other",
                "type": "threshold",
                "threshold_rule": {"meter_name": "other", "threshold": 1},
            },
        )
    ],
)

WORKFLOWS = Case(
    "workflows",
    optional=True,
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
    # Keystone refuses Zaqar a second trust that expires in the same second as the first.
    pending_reply=b"Subscription could not be created",
    optional=True,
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
        "trigger.show.subscriber": lambda url: url.endswith("/v2/executions"),
        "trigger.show.options.post_data": lambda text: "$zaqar_message$" in text,
        "signed.query_str": lambda query: "methods=GET%2CPOST" in query,
    },
    changes=[
        Change(
            "metadata",
            "queue: {metadata: {d: e}}",
            expect={
                "queue.show.metadata": lambda held: held["d"] == "e" and "a/b" not in held,
                "queue.show.metadata._default_message_ttl": 3600,
            },
        ),
        Change("subscribers", "{hook: {subscriber: 'https://b.invalid'}, trigger: {input: {}}}"),
        Change("a name", "queue: {name: other}", replaces="queue hook trigger signed"),
    ],
    outside_changes=[
        OutsideChange(
            "hook", "message", "PATCH", "/queues/<queue>/subscriptions/<hook>", {"ttl": 99}
        )
    ],
)

CASES = [ALARMS, METER_ALARMS, WORKFLOWS, QUEUES]
