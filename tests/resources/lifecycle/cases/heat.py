"""The types that Stoker implements itself.

Waiting for a guest is tested in tests/resources/heat.
"""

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
    on_lab=False,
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
    on_lab=False,
)

CASES = [CONFIGS, GUESTS, GROUPS]
