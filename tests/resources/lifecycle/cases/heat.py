"""The types that Stoker implements itself."""

from tests.resources.lifecycle.case import Case, Change

CONFIGS = Case(
    "configs",
    minimal="""
        script: {type: OS::Heat::SoftwareConfig}
        structured: {type: OS::Heat::StructuredConfig}
        component: {type: OS::Heat::SoftwareComponent, properties: {configs: [{tool: script}]}}
        cloud: {type: OS::Heat::CloudConfig}
        mime: {type: OS::Heat::MultipartMime}
        random: {type: OS::Heat::RandomString}
        value: {type: OS::Heat::Value, properties: {value: 1}}
        none: {type: OS::Heat::None}
        delay: {type: OS::Heat::Delay}
        test: {type: OS::Heat::TestResource}
    """,
    full="""
        script: {group: script, config: ls, inputs: [{name: i}], outputs: [{name: o}]}
        structured: {config: {a: b}, options: {a: b}}
        cloud: {cloud_config: {runcmd: [ls]}}
        mime: {parts: [{config: {get_resource: cloud}}]}
        random: {length: 8, salt: a}
        value: {value: {get_attr: [test, output]}, type: string}
        delay: {min_wait: 1, max_jitter: 2}
        test: {value: one, wait_secs: 1}
    """,
    expect={
        "script.config": "ls",
        "structured.config.a": "b",
        "mime.config": lambda text: "runcmd:" in text,
        "random.value": lambda text: len(text) == 8,
        "value.value": "one",
    },
    changes=[
        Change("a config", "cloud: {cloud_config: {}}", replaces="cloud mime"),
        Change("the salt", "random: {salt: b}", replaces="random"),
        Change(
            "a value", "test: {value: two}", expect={"value.value": "two"}, keeps=["random.value"]
        ),
        Change("by replacing", "test: {value: two, update_replace: true}", replaces="test"),
    ],
    optional=True,
)

GUESTS = Case(
    "guests",
    minimal="""
        net: {type: OS::Neutron::Net}
        handle: {type: OS::Heat::WaitConditionHandle}
        swift: {type: OS::Heat::SwiftSignalHandle}
        aws: {type: AWS::CloudFormation::WaitConditionHandle}
        server: {type: OS::Heat::DeployedServer}
        step:
          type: OS::Heat::SoftwareDeployment
          properties: {server: {get_resource: server}, signal_transport: NO_SIGNAL}
        user: {type: AWS::IAM::User}
        key: {type: AWS::IAM::AccessKey, properties: {UserName: {get_resource: user}}}
    """,
    full="""
        server:
          name: UNIQUE
          software_config_transport: POLL_TEMP_URL
          deployment_swift_data: {container: UNIQUE, object: settings}
        step: {name: first, input_values: {a: b}}
    """,
    expect={
        "handle.curl_cli": lambda text: "temp_url_sig" in text,
        "server.name": "UNIQUE",
        "server.os_collect_config.request.metadata_url": lambda url: "/settings?" in url,
        "step.show.input_values": {"a": "b"},
    },
    changes=[
        Change("inputs", "step: {input_values: {a: c}}", expect={"step.show.action": "UPDATE"}),
        Change("the transport", "handle: {signal_transport: CFN_SIGNAL}", replaces="handle"),
        Change("the name", "server: {name: other}", keeps=["server.os_collect_config"]),
    ],
)

GROUPS = Case(
    "groups",
    minimal="""
        group:
          type: OS::Heat::ResourceGroup
          properties: {resource_def: {type: OS::Neutron::Net}}
        chain: {type: OS::Heat::ResourceChain, properties: {resources: [OS::Neutron::Net]}}
        scaled:
          type: OS::Heat::AutoScalingGroup
          properties: {min_size: 1, max_size: 3, resource: {type: OS::Neutron::Net}}
        policy:
          type: OS::Heat::ScalingPolicy
          properties:
            auto_scaling_group_id: {get_resource: scaled}
            adjustment_type: exact_capacity
            scaling_adjustment: 2
    """,
    full="""
        group:
          count: 2
          resource_def: {type: OS::Neutron::Net, properties: {name: "UNIQUE-%index%"}}
        scaled: {desired_capacity: 2, cooldown: 60}
    """,
    expect={"group.name": lambda names: names[1].endswith("-1"), "scaled.current_size": 2},
    changes=[
        Change(
            "sizes",
            "{group: {count: 1}, scaled: {min_size: 3, desired_capacity: 3}}",
            expect={"scaled.current_size": 3},
        ),
        Change("the policy", "policy: {scaling_adjustment: 1}", keeps=["policy.alarm_url"]),
    ],
    optional=True,
)

WAITS = Case(
    "waits",
    optional=True,
    minimal="""
        net: {type: OS::Neutron::Net}
        handle: {type: OS::Heat::WaitConditionHandle}
        swift: {type: OS::Heat::SwiftSignalHandle}
        aws: {type: AWS::CloudFormation::WaitConditionHandle}
        url: {type: OS::Heat::Value, properties: {value: {get_resource: aws}}}
    """,
    changes=[
        Change(
            "after the signals",
            """
            wait:
              type: OS::Heat::WaitCondition
              properties: {handle: {get_resource: handle}, timeout: 60}
            swift_wait:
              type: OS::Heat::SwiftSignal
              properties: {handle: {get_resource: swift}, timeout: 60}
            aws_wait:
              type: AWS::CloudFormation::WaitCondition
              properties: {Handle: {get_resource: aws}, Timeout: 60}
            """,
            signals={
                "handle.endpoint": {"id": "1", "data": "a"},
                "swift.endpoint": {"id": "1", "data": "b"},
                "url.value": {"Status": "SUCCESS", "Reason": "up", "UniqueId": "1", "Data": "c"},
            },
            expect={
                "wait.data": '{"1": "a"}',
                "swift_wait.data": '{"1": "b"}',
                "aws_wait.Data": '{"1": "c"}',
            },
        )
    ],
)

DEPLOYMENTS = Case(
    "deployments",
    optional=True,
    minimal="""
        net: {type: OS::Neutron::Net}
        server: {type: OS::Heat::DeployedServer}
        config: {type: OS::Heat::StructuredConfig, properties: {config: {a: {get_input: a}}}}
        one:
          type: OS::Heat::StructuredDeployment
          properties:
            server: {get_resource: server}
            config: {get_resource: config}
            signal_transport: NO_SIGNAL
        plain:
          type: OS::Heat::SoftwareDeploymentGroup
          properties: &to_all
            servers: {first: {get_resource: server}}
            config: {get_resource: config}
            signal_transport: NO_SIGNAL
        structured: {type: OS::Heat::StructuredDeploymentGroup, properties: *to_all}
        old_plain: {type: OS::Heat::SoftwareDeployments, properties: *to_all}
        old_structured: {type: OS::Heat::StructuredDeployments, properties: *to_all}
        access: {type: OS::Heat::AccessPolicy, properties: {AllowedResources: [server]}}
    """,
    full="{one: {input_values: {a: b}}, structured: {input_values: {a: c}}}",
    expect={
        "one.show.input_values": {"a": "b"},
        "structured.deploy_status_codes": lambda codes: codes.keys() == {"first"},
    },
    changes=[Change("inputs", "one: {input_values: {a: d}}", expect={"one.show.action": "UPDATE"})],
)

_CHILD = """{heat_template_version: wallaby, parameters: {name: {type: string, default: ""}},
    resources: {net: {type: "OS::Neutron::Net", properties: {name: {get_param: name}}}},
    outputs: {name: {value: {get_attr: [net, name]}}}}"""

NESTED = Case(
    "nested stacks",
    optional=True,
    files={"child.yaml": _CHILD},
    minimal="""
        stack: {type: OS::Heat::Stack, properties: {template: {get_file: child.yaml}}}
        aws: {type: AWS::CloudFormation::Stack, properties: {TemplateURL: child.yaml}}
    """,
    full="{stack: {parameters: {name: UNIQUE}}, aws: {Parameters: {name: UNIQUE}}}",
    expect={"stack.outputs.name": "UNIQUE"},
    changes=[
        Change("a name", "stack: {parameters: {name: b}}", expect={"stack.outputs.name": "b"})
    ],
)

INSTANCE_GROUPS = Case(
    "instance groups",
    optional=True,
    minimal="""
        launch:
          type: AWS::AutoScaling::LaunchConfiguration
          properties: {ImageId: cirros, InstanceType: m1.micro}
        scaled:
          type: AWS::AutoScaling::AutoScalingGroup
          properties:
            AvailabilityZones: [nova]
            LaunchConfigurationName: {get_resource: launch}
            VPCZoneIdentifier: [private-subnet]
            MinSize: 1
            MaxSize: 2
        policy:
          type: AWS::AutoScaling::ScalingPolicy
          properties:
            AutoScalingGroupName: {get_resource: scaled}
            AdjustmentType: ChangeInCapacity
            ScalingAdjustment: 1
    """,
    changes=[
        Change(
            "a size",
            "scaled: {DesiredCapacity: 2}",
            expect={"scaled.InstanceList": lambda addresses: addresses.count(",") == 1},
        ),
        Change(
            "a group that cannot name its network",
            """
            fixed:
              type: OS::Heat::InstanceGroup
              properties:
                AvailabilityZones: [nova]
                LaunchConfigurationName: {get_resource: launch}
                Size: 1
            """,
            expect={"fixed.InstanceList": bool},
            on_lab=False,
        ),
    ],
)

CASES = [CONFIGS, GUESTS, GROUPS, WAITS, DEPLOYMENTS, NESTED, INSTANCE_GROUPS]
