"""The sandbox and the lab have one host, so one server fills an anti-affinity group."""

import pytest

from tests.support.world import hot, ref, resource


def group(policy="anti-affinity", **properties):
    return resource("OS::Nova::ServerGroup", policies=[policy], **properties)


def member(boot, hint=None, **properties):
    return resource(
        "OS::Nova::Server",
        image="cirros",
        flavor="m1.micro",
        networks=[{"allocate_network": "none"}],
        scheduler_hints={"group": hint or ref("group")},
        user_data_format="RAW",
        user_data=boot,
        **properties,
    )


def members(runner, stack=None):
    path = f"/os-server-groups/{runner.world.ids(stack)['group']}"
    return set(runner.send("compute", "GET", path)["server_group"]["members"])


@pytest.mark.timeout(300)
@pytest.mark.parametrize("name", ["server", "renamed"])
def test_the_old_member_of_a_full_group_goes_first(anywhere, name):
    anywhere.world.up(hot({"group": group(), "server": member("one")}))
    anywhere.world.up(hot({"group": group(), name: member("two")}), allow_data_loss=True)
    assert anywhere.server(name)["status"] == "ACTIVE"
    assert members(anywhere) == {anywhere.world.ids()[name]}


def test_a_foreign_group_is_recognised_by_name_and_by_id(runner):
    runner.world.up(hot({"group": group(name="spread")}), name="base")
    runner.world.up(hot({"server": member("one", "spread")}))
    runner.world.up(
        hot({"server": member("two", runner.world.ids("base")["group"])}), allow_data_loss=True
    )
    assert members(runner, "base") == {runner.world.ids()["server"]}


@pytest.mark.parametrize(
    ("definition", "policy", "goes_first"),
    [
        (group(), "Delete", True),
        (group(), "Retain", False),
        (group("soft-anti-affinity"), "Delete", False),
        (group(rules={"max_server_per_host": 2}), "Delete", False),
    ],
)
def test_the_plan_says_whether_the_old_member_goes_first(world, definition, policy, goes_first):
    def stack(boot):
        return hot({"group": definition, "server": member(boot) | {"deletion_policy": policy}})

    world.up(stack("one"))
    (change,) = world.plan(stack("two")).changes
    assert (change.replacement == "delete-first") == goes_first


def test_a_rolling_update_takes_out_one_member_at_a_time(runner):
    def stack(boot):
        servers = resource("OS::Heat::ResourceGroup", count=3, resource_def=member(boot))
        servers["update_policy"] = {"rolling_update": {"max_batch_size": 1}}
        return hot({"group": group(rules={"max_server_per_host": 3}), "servers": servers})

    runner.world.up(stack("one"))
    runner.wire.writes.clear()
    runner.world.up(stack("two"), allow_data_loss=True)
    assert [method for method, url, *_ in runner.wire.writes if "/servers" in url] == [
        "DELETE",
        "POST",
    ] * 3


def test_a_member_with_an_attached_volume_is_replaced(runner):
    def stack(boot):
        ends = {"instance_uuid": ref("server"), "volume_id": ref("volume")}
        return hot(
            {
                "group": group(),
                "server": member(boot),
                "volume": resource("OS::Cinder::Volume", size=1),
                "attachment": resource("OS::Cinder::VolumeAttachment", **ends),
            }
        )

    runner.world.up(stack("one"))
    runner.world.up(stack("two"), allow_data_loss=True)
    (attachment,) = runner.volume()["attachments"]
    assert attachment["server_id"] == runner.world.ids()["server"]


def test_no_valid_host_names_the_group(anywhere):
    resources = {"group": group(name="spread"), "first": member("one")}
    resources["second"] = member("two") | {"depends_on": "first"}
    [failure] = anywhere.world.try_up(hot(resources)).failures
    assert "No valid host" in failure.message
    assert "in the anti-affinity group spread" in failure.message
    assert "has 1 other member and allows 1 of them on each host" in failure.message
