"""Templates that several of the service's tests use."""

from tests.support.world import attr, hot, ref, resource


def value(text="one", **properties):
    return resource("OS::Heat::TestResource", value=text, **properties)


def simple(text="one"):
    return hot({"it": value(text)}, {"said": attr("it", "output")})


def waiting(**others):
    """It stays in progress until `handle` is signalled."""
    handle = resource("OS::Heat::WaitConditionHandle")
    wait = resource("OS::Heat::WaitCondition", handle=ref("handle"), timeout=600)
    return hot({"handle": handle, "wait": wait, **others})


def server(**properties):
    booting = {"image": "cirros", "flavor": "m1.tiny", "networks": [{"network": "private"}]}
    return resource("OS::Nova::Server", **booting | properties)


NETWORK = {
    "net": resource("OS::Neutron::Net"),
    "subnet": resource("OS::Neutron::Subnet", network=ref("net"), cidr="10.9.0.0/24"),
}

INNER = hot(
    {"leaf": value({"get_param": "word"})},
    {"word": attr("leaf", "output")},
    description="The inner one",
    parameters={"word": {"type": "string"}, "pin": {"type": "string", "hidden": True}},
)
NESTED = hot(
    {
        "group": resource(
            "OS::Heat::ResourceGroup",
            count=2,
            resource_def=resource("inner.yaml", word="w%index%", pin="4711"),
        )
    }
)

SCALING = hot(
    {
        "group": resource(
            "OS::Heat::AutoScalingGroup",
            min_size=1,
            max_size=3,
            resource=resource("OS::Neutron::Net"),
        ),
        "grow": resource(
            "OS::Heat::ScalingPolicy",
            auto_scaling_group_id=ref("group"),
            adjustment_type="change_in_capacity",
            scaling_adjustment=1,
        ),
        "grow_and_rest": resource(
            "OS::Heat::ScalingPolicy",
            auto_scaling_group_id=ref("group"),
            adjustment_type="change_in_capacity",
            scaling_adjustment=1,
            cooldown=600,
        ),
    },
    {
        "grow": attr("grow", "alarm_url"),
        "grow_and_rest": attr("grow_and_rest", "alarm_url"),
        "size": attr("group", "current_size"),
    },
)

DEPLOYMENT = hot(
    {
        "server": server(user_data_format="SOFTWARE_CONFIG"),
        "config": resource(
            "OS::Heat::SoftwareConfig", group="script", config="true", outputs=[{"name": "result"}]
        ),
        "deployment": resource(
            "OS::Heat::SoftwareDeployment", server=ref("server"), config=ref("config")
        ),
    },
    {"result": attr("deployment", "result")},
)
