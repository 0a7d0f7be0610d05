"""Scaling groups, and what a policy's webhook does to them."""

from urllib.parse import parse_qsl, urlsplit

import pytest

from stoker.guests import keys, scaling
from stoker.model.errors import Refused
from stoker.model.stack_writer import JournalEntry
from stoker.stacks import TemplateError
from tests.support.disks import server
from tests.support.world import attr, hot, ref, resource


def scaled(policy=None, value="v", **properties):
    member = resource("OS::Heat::TestResource", value=value, wait_secs=10)
    sizes = {"min_size": 1, "max_size": 30, "desired_capacity": 2}
    rule = {"adjustment_type": "change_in_capacity", "scaling_adjustment": 1, **(policy or {})}
    return hot(
        {
            "group": resource(
                "OS::Heat::AutoScalingGroup", **{"resource": member} | sizes | properties
            ),
            "policy": resource(
                "OS::Heat::ScalingPolicy", auto_scaling_group_id=ref("group"), **rule
            ),
        },
        {"members": attr("group", "refs"), "url": attr("policy", "alarm_url")},
    )


def call_webhook(guests, template, url=None):
    """Call the webhook as the service does, and return the stack's outputs."""
    world, store = guests.world, guests.store
    parts = urlsplit(url or world.stacks.outputs("demo")["url"])
    query = dict(parse_qsl(parts.query))
    key = keys.by_signature(store.document, "POST", parts.netloc, parts.path, query)
    assert key.allows(keys.Purpose.SCALE, "demo", "policy")
    [(_, policy)] = store.find_instances(key.target)
    [(_, group)] = store.find_instances(scaling.group_id(policy))

    async def adjust():
        group.data = scaling.adjust(policy, group)

    world.run(adjust())
    with world.stacks._workspace.editing("demo", "scale", "") as (stack, writer):
        writer.commit(JournalEntry(stack, instances=[group]))
    return world.up(template)


@pytest.mark.parametrize(
    ("kind", "amount", "step", "size"),
    [
        ("change_in_capacity", -3, None, 7),
        ("change_in_capacity", 99, None, 30),
        ("exact_capacity", 0, None, 1),
        ("percent_change_in_capacity", 1, None, 11),
        ("percent_change_in_capacity", -29, None, 8),
        ("percent_change_in_capacity", 10, 4, 14),
    ],
)
def test_a_policy_resizes_within_the_limits(world, listener, kind, amount, step, size):
    rule = {"adjustment_type": kind, "scaling_adjustment": amount, "min_adjustment_step": step}
    template = scaled(rule, desired_capacity=10)
    world.up(template)
    assert len(call_webhook(listener, template)["members"]) == size


def test_a_size_lasts_until_the_group_changes_and_the_oldest_go_first(world, listener):
    first = world.up(scaled())["members"]
    grown = call_webhook(listener, scaled())["members"]
    assert grown[:2] == first
    assert world.changes(scaled()) == {}
    assert world.up(scaled(desired_capacity=1))["members"] == grown[2:]


def test_a_call_in_the_cooldown_does_nothing(world, listener):
    template = scaled({"cooldown": 60})
    world.up(template)
    call_webhook(listener, template)
    with pytest.raises(scaling.NoAction, match="cooldown"):
        call_webhook(listener, template)
    world.sleep(60)
    assert len(call_webhook(listener, template)["members"]) == 4


def test_a_rolling_update_keeps_members_in_service(world, listener):
    pace = {"rolling_updates": {"min_in_service": 2, "max_batch_size": 1, "pause_time": 5}}
    members = world.up(scaled(**pace))["members"]
    outcome = world.try_up(scaled(value="w", **pace))
    assert outcome.ok
    # A spare is made, the two are updated with a pause before each, and the spare is deleted.
    assert outcome.seconds == pytest.approx(50, abs=1)
    assert world.stacks.outputs("demo")["members"] == members


def test_with_no_listener_a_policy_is_made_with_a_warning(world):
    assert "nothing listens" in str(world.plan(scaled()).diagnostics[0])
    assert world.up(scaled())["url"].startswith("http://stoker.invalid/v1/signal/")


@pytest.mark.parametrize("sizes", [{"min_size": 31}, {"desired_capacity": 0}])
def test_impossible_sizes_are_refused(world, sizes):
    with pytest.raises(TemplateError, match="min_size"):
        world.plan(scaled(**sizes))


def aws(script, policy=None):
    launch = resource(
        "AWS::AutoScaling::LaunchConfiguration",
        ImageId="cirros",
        InstanceType="m1.small",
        UserData=script,
    )
    group = resource(
        "AWS::AutoScaling::AutoScalingGroup",
        AvailabilityZones=["nova"],
        LaunchConfigurationName=ref("launch"),
        MinSize="2",
        MaxSize="3",
    )
    rule = resource(
        "AWS::AutoScaling::ScalingPolicy",
        AutoScalingGroupName=ref("group"),
        AdjustmentType="ChangeInCapacity",
        ScalingAdjustment="1",
    )
    return hot(
        {"launch": launch, "group": group | {"update_policy": policy or {}}, "policy": rule},
        {"url": ref("policy"), "addresses": attr("group", "InstanceList")},
    )


def server_ids(world):
    return {each["id"] for each in world.sandbox.inventory()["server"]}


def test_a_new_launch_configuration_applies_only_to_new_instances(world, listener):
    assert len(world.up(aws("one"))["addresses"].split(",")) == 2
    before = server_ids(world)
    world.up(aws("two"))
    assert world.changes(aws("two")) == {}
    call_webhook(listener, aws("two"))
    assert before < server_ids(world)
    world.down()
    assert world.sandbox.inventory() == {}


def test_a_rolling_update_replaces_the_instances(world, listener):
    policy = {"AutoScalingRollingUpdate": {"MinInstancesInService": "2", "PauseTime": "PT1M"}}
    world.up(aws("one", policy))
    before = server_ids(world)
    outcome = world.try_up(aws("two", policy), allow_data_loss=True)
    assert outcome.ok
    assert outcome.seconds > 120
    assert len(server_ids(world) - before) == len(server_ids(world)) == 2


def test_an_unrelated_edit_needs_consent_to_delete_the_servers_that_a_policy_added(world, listener):
    template = scaled(resource=server(), desired_capacity=1)
    world.up(template)
    assert len(call_webhook(listener, template)["members"]) == 2
    with pytest.raises(Refused, match="would lose the data of group/"):
        world.up(scaled(resource=server(), desired_capacity=1, cooldown=5))
