"""Resource groups and chains."""

import pytest

from stoker.stacks import StokerError
from tests.support.world import attr, hot, ref, resource


def group(count=3, value="v%index%", policy=None, **properties):
    member = resource("OS::Heat::TestResource", value=value, wait_secs=10)
    made = resource("OS::Heat::ResourceGroup", count=count, resource_def=member, **properties)
    outputs = {"values": attr("group", "output"), "refs": attr("group", "refs_map")}
    return hot({"group": made | {"update_policy": policy or {}}}, outputs)


def waves(world, after=0):
    """The members that began each of their actions together, in order."""
    started = {}
    for event in world.stacks.events("demo", after=after):
        if event.path.startswith("group/") and event.status == "IN_PROGRESS":
            name = event.path.removeprefix("group/")
            started.setdefault(round(event.time), set()).add(f"{event.action} {name}")
    return list(started.values())


def last_event(world):
    return world.stacks.events("demo")[-1].sequence


def test_resizing_touches_only_the_last_members(world):
    assert world.up(group(2))["values"] == ["v0", "v1"]
    assert world.changes(group(2)) == {}
    assert world.changes(group(3)).items() >= {"group/2": "create"}.items()
    assert world.up(group(0))["values"] == []


def test_a_removed_name_is_not_used_again(world):
    refs = world.up(group())["refs"]
    removing = group(removal_policies=[{"resource_list": [0, refs["1"], "nobody"]}])
    assert world.up(removing)["values"] == ["v2", "v3", "v4"]
    assert world.changes(removing) == {}
    assert world.up(group())["values"] == ["v2", "v3", "v4"]
    assert world.up(group(removal_policies_mode="update"))["values"] == ["v0", "v1", "v2"]


@pytest.mark.parametrize("outputs", [{}, {"OS::stack_id": ref("inner")}], ids=["arn", "own"])
def test_a_nested_member_is_removed_by_its_reference(world, outputs):
    files = {"member.yaml": hot({"inner": resource("OS::Heat::None")}, outputs)}

    def nested(*removed):
        made = resource(
            "OS::Heat::ResourceGroup",
            count=2,
            resource_def={"type": "member.yaml"},
            removal_policies=[{"resource_list": list(removed)}],
        )
        return hot({"group": made}, {"refs": attr("group", "refs_map")})

    first = world.up(nested(), files=files)["refs"]["0"]
    assert list(world.up(nested(first), files=files)["refs"]) == ["1", "2"]


def test_batch_create_makes_a_few_at_a_time(world):
    outcome = world.try_up(
        group(3, policy={"batch_create": {"max_batch_size": 2, "pause_time": 5}})
    )
    assert waves(world) == [{"CREATE 0", "CREATE 1"}, {"CREATE 2"}]
    assert outcome.seconds == pytest.approx(25, abs=1)


def test_a_rolling_update_adds_spares_to_stay_in_service(world):
    policy = {"rolling_update": {"max_batch_size": 2, "min_in_service": 2}}
    world.up(group(3, policy=policy))
    mark = last_event(world)
    assert world.up(group(3, "w%index%", policy))["values"] == ["w0", "w1", "w2"]
    assert waves(world, mark) == [
        {"CREATE 3"},
        {"UPDATE 0", "UPDATE 1"},
        {"UPDATE 2"},
        {"DELETE 3"},
    ]
    assert world.changes(group(3, "w%index%", policy)) == {}


def test_a_rolling_update_stops_at_a_failed_batch(world):
    policy = {"rolling_update": {"max_batch_size": 1}}
    world.up(group(3, policy=policy))
    broken = group(3, "w", policy)
    broken["resources"]["group"]["properties"]["resource_def"]["properties"]["fail"] = True
    assert [each.resource for each in world.try_up(broken).failures] == ["group/0"]
    assert world.states()["group/1"] == "CREATE_COMPLETE"


def test_a_count_may_come_from_another_resource(world):
    template = group({"get_attr": ["digit", "value"]})
    twos = {"character_sequences": [{"sequence": "2"}], "character_classes": []}
    template["resources"]["digit"] = resource("OS::Heat::RandomString", length=1, **twos)
    assert world.up(template)["values"] == ["v0", "v1"]


def test_a_huge_count_is_refused_before_anything_is_built(world):
    with pytest.raises(StokerError, match="past the limit"):
        world.plan(group(10**9))


def test_a_secret_stays_one_through_the_index(world):
    template = group(1, {"get_param": "word"})
    template["parameters"] = {"word": {"type": "string", "hidden": True, "default": "hush%index%"}}
    assert "hush" not in str(world.plan(template))
    assert world.up(template)["values"] == ["hush0"]


@pytest.mark.parametrize(
    ("concurrent", "expected"),
    [(False, [{"CREATE 0"}, {"CREATE 1"}]), (True, [{"CREATE 0", "CREATE 1"}])],
)
def test_a_chain_goes_in_turn_unless_concurrent(world, concurrent, expected):
    chain = resource(
        "OS::Heat::ResourceChain",
        resources=["OS::Heat::TestResource"] * 2,
        resource_properties={"wait_secs": 10},
        concurrent=concurrent,
    )
    world.up(hot({"group": chain}))
    assert waves(world) == expected


def test_a_forced_replacement_of_a_group_keeps_its_batch_size(world):
    template = group(2, policy={"rolling_update": {"max_batch_size": 1}})
    world.up(template)
    mark = last_event(world)
    world.up(template, replace=["group"])
    assert waves(world, mark) == [{"CREATE 0"}, {"DELETE 0"}, {"CREATE 1"}, {"DELETE 1"}]


def test_only_reaches_a_member_in_a_later_batch(world):
    policy = {"rolling_update": {"max_batch_size": 1}}
    world.up(group(3, policy=policy))
    mark = last_event(world)
    world.up(group(3, "w", policy), only=["group/2"])
    assert waves(world, mark) == [{"UPDATE 2"}]
