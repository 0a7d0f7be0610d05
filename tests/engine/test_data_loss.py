"""A plan says when it destroys data, as `down` does, and such a plan needs consent."""

import pytest

from stoker.model.errors import Refused, TemplateError
from stoker.stacks import Selection
from tests.support.disks import (
    BOOT_VOLUME,
    KEPT_BOOT_VOLUME,
    VOLUME,
    group,
    server,
    server_on,
)
from tests.support.world import attr, hot, ref, resource, unknown_value

EMPTY = hot({})
FAILING = resource("OS::Heat::TestResource", fail=True)
DATA_VOLUME = BOOT_VOLUME | {"boot_index": -1}
FILES = {"node.yaml": hot({"server": server()}), "store.yaml": hot({"disk": VOLUME})}


def losses(plan):
    return sorted(change.resource for change in plan.changes if change.loses_data)


def losses_of_down(world):
    async def plan_down():
        async with world.stacks.prepare_down(world.name) as pending:
            return pending.plan

    return losses(world.run(plan_down()))


def assert_needs_consent(world, template, paths, **given):
    before = world.ids()
    assert losses(world.plan(template, **given)) == paths
    with pytest.raises(Refused, match="would lose the data of"):
        world.up(template, **given)
    assert world.ids() == before
    world.up(template, allow_data_loss_of=paths, **given)


def scaling_group(**properties):
    sizes = {"min_size": 0, "max_size": 5} | properties
    return hot({"web": resource("OS::Heat::AutoScalingGroup", resource=server(), **sizes)})


KINDS = {
    "local disk": (server(), True),
    "boot volume that goes": (server_on(BOOT_VOLUME), True),
    "boot volume that stays": (server_on(KEPT_BOOT_VOLUME), False),
    "data volume that goes": (server_on(KEPT_BOOT_VOLUME, DATA_VOLUME), True),
    "ephemeral disk": (server_on(KEPT_BOOT_VOLUME, {"ephemeral_size": 1}), True),
    "retained server": (server() | {"deletion_policy": "Retain"}, False),
    "server that leaves an image": (server() | {"deletion_policy": "Snapshot"}, False),
    "image without the data volume": (
        server(block_device_mapping_v2=[DATA_VOLUME]) | {"deletion_policy": "Snapshot"},
        True,
    ),
    "volume": (VOLUME, True),
    "volume that leaves a backup": (VOLUME | {"deletion_policy": "Snapshot"}, False),
    "network": (resource("OS::Neutron::Net"), False),
}


@pytest.mark.parametrize("kind", KINDS)
def test_removal_renaming_replacement_and_down_agree(world, kind):
    definition, is_lost = KINDS[kind]
    template, expected = hot({"it": definition}), ["it"] * is_lost
    world.up(template)
    assert losses_of_down(world) == expected
    assert losses(world.plan(hot({"other": definition}))) == expected
    assert losses(world.plan(template, replace=["it"])) == expected
    if is_lost:
        assert_needs_consent(world, EMPTY, ["it"])
    else:
        world.up(EMPTY)
    assert world.ids() == {}


def test_a_server_on_a_volume_of_the_stack_loses_nothing(world):
    disk = resource("OS::Cinder::Volume", size=1, image="cirros")
    device = {"volume_id": ref("disk"), "boot_index": 0, "delete_on_termination": True}
    template = hot({"disk": disk, "it": server_on(device)})
    world.up(template)
    volume_id = world.ids()["disk"]
    assert losses_of_down(world) == ["disk"]
    world.up(template, replace=["it"])
    world.up(hot({"disk": disk}))
    assert world.ids() == {"disk": volume_id} and world.drift() == []


def test_the_ephemeral_disk_of_a_flavor_is_data(admin_world):
    flavor = {"flavor": resource("OS::Nova::Flavor", ram=512, vcpus=1, ephemeral=1)}
    it = server_on(KEPT_BOOT_VOLUME)
    it["properties"]["flavor"] = ref("flavor")
    admin_world.up(hot(flavor | {"it": it}))
    assert losses_of_down(admin_world) == ["it"]
    assert_needs_consent(admin_world, hot(flavor), ["it"])


def test_a_condition_that_turns_false_needs_consent(world):
    def template(wanted):
        return hot({"db": server() | {"condition": "wanted"}}, conditions={"wanted": wanted})

    world.up(template(True))
    assert_needs_consent(world, template(False), ["db"])


@pytest.mark.parametrize("successor", [{}, {"app": resource("OS::Heat::None")}])
def test_removing_a_nested_stack_needs_consent(world, successor):
    world.up(hot({"app": resource("node.yaml")}), files=FILES)
    assert_needs_consent(world, hot(successor), ["app/server"])


def test_a_server_that_becomes_a_nested_stack_needs_consent(world):
    world.up(hot({"app": server()}))
    assert_needs_consent(world, hot({"app": resource("node.yaml")}), ["app"], files=FILES)


@pytest.mark.parametrize("finished", [True, False])
def test_a_retained_nested_stack_loses_nothing(world, finished):
    rest = {} if finished else {"last": FAILING | {"depends_on": "disk"}}
    files = {"store.yaml": hot({"disk": VOLUME, **rest})}
    template = hot({"app": resource("store.yaml") | {"deletion_policy": "Retain"}})
    assert world.try_up(template, files=files).ok == finished
    assert losses_of_down(world) == []
    world.up(EMPTY)
    assert len(world.sandbox.inventory()["volume"]) == 1


def test_a_rebuild_needs_consent(world):
    def template(text):
        return hot({"db": server(user_data=text, user_data_update_policy="REBUILD")})

    world.up(template("#!/bin/true"))
    assert_needs_consent(world, template("#!/bin/false"), ["db"])


@pytest.mark.parametrize("member", [server(), server_on(BOOT_VOLUME), resource("node.yaml")])
def test_a_lower_count_shows_the_root_disks_and_needs_no_consent(world, member):
    world.up(hot({"web": group(2, member)}), files=FILES)
    smaller = hot({"web": group(1, member)})
    (path,) = losses(world.plan(smaller, files=FILES))
    assert path.startswith("web/1")
    world.up(smaller, files=FILES)
    assert path not in world.ids()


@pytest.mark.parametrize(
    ("member", "path"),
    [
        (VOLUME, "web/1"),
        (server_on(BOOT_VOLUME, DATA_VOLUME), "web/1"),
        (resource("store.yaml"), "web/1/disk"),
    ],
)
def test_a_lower_count_is_no_consent_for_other_data(world, member, path):
    world.up(hot({"web": group(2, member)}), files=FILES)
    assert_needs_consent(world, hot({"web": group(1, member)}), [path], files=FILES)


def test_a_lower_count_is_no_consent_to_replace_the_members_that_stay(world):
    world.up(hot({"web": group(2, server())}))
    with pytest.raises(Refused, match=r"data of web/0\."):
        world.up(hot({"web": group(1, server(user_data="#!/bin/true"))}))


def test_a_group_that_is_removed_needs_consent(world):
    world.up(hot({"web": group(2, server())}))
    assert_needs_consent(world, EMPTY, ["web/0", "web/1"])


def test_a_removal_policy_needs_consent_unless_the_count_is_lowered(world):
    def template(count, *removed):
        return hot({"web": group(count, server(), removal_policies=[{"resource_list": removed}])})

    world.up(template(3))
    world.up(template(2, "0"))
    assert_needs_consent(world, template(2, "0", "1"), ["web/1"])


def test_a_lower_count_still_holds_when_a_failed_run_is_continued(world):
    world.up(hot({"web": group(2, server())}))
    smaller = group(1, server())
    assert not world.try_up(hot({"web": smaller, "last": FAILING | {"depends_on": "web"}})).ok
    assert "web/1" in world.ids()
    world.up(hot({"web": smaller}))
    assert set(world.ids()) == {"web", "web/0"}


def test_a_member_that_serves_until_a_rolling_update_ends_is_shown_as_lost(world):
    policy = {"update_policy": {"rolling_update": {"min_in_service": 1, "max_batch_size": 1}}}
    world.up(hot({"web": group(2, VOLUME) | policy}))
    renamed = resource("OS::Cinder::Volume", size=1, name="new")
    assert_needs_consent(world, hot({"web": group(1, renamed) | policy}), ["web/1"])
    assert set(world.ids()) == {"web", "web/0"}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({"desired_capacity": 2}, {"desired_capacity": 1}),
        ({"min_size": 2}, {"desired_capacity": 1}),
        ({"min_size": 2}, {"max_size": 1}),
    ],
)
def test_a_scaling_group_is_made_smaller_without_consent(world, before, after):
    world.up(scaling_group(**before))
    assert len(losses(world.plan(scaling_group(**after)))) == 1
    world.up(scaling_group(**after))
    assert len(world.ids()) == 2


def test_a_rollback_needs_consent_even_where_it_lowers_a_count(world):
    world.up(hot({"web": group(1, server())}))
    larger = hot({"web": group(2, server()), "last": FAILING | {"depends_on": "web"}})
    assert not world.try_up(larger).ok
    with pytest.raises(Refused, match="data of web/1"):
        world.rollback()
    assert world.rollback(allow_data_loss_of=["web/*"]).ok
    assert world.try_up(larger, rollback=True).state == "ROLLBACK_COMPLETE"


def test_a_run_deletes_no_data_that_its_plan_could_not_see(world):
    def template(size, **others):
        return hot({"web": group(size, VOLUME), **others})

    world.up(template(2))
    smaller = template(attr("count", "value"), count=unknown_value("1"))
    (failure,) = world.try_up(smaller).failures
    assert "which the plan did not show" in failure.message
    assert_needs_consent(world, smaller, ["web/1"])


def test_a_volume_is_not_shown_as_kept_for_a_resource_that_the_run_leaves_out(world):
    world.up(hot({"old": VOLUME}))
    handed_over = hot({"new": {"type": VOLUME["type"], "external_id": world.ids()["old"]}})
    with pytest.raises(Refused, match="data of old"):
        world.up(handed_over, only=["old"])


def test_dropping_external_id_takes_no_volume_from_another_stack(world):
    world.up(hot({"disk": VOLUME}), name="owner")
    world.up(hot({"disk": VOLUME | {"external_id": world.ids("owner")["disk"]}}))
    with pytest.raises(TemplateError, match=r"take over the object of .*owner"):
        world.up(hot({"disk": VOLUME}))
    world.up(hot({"disk": VOLUME | {"deletion_policy": "Retain"}}), name="owner")
    world.down(name="owner")
    world.up(hot({"disk": VOLUME}))
    assert losses_of_down(world) == ["disk"]


def test_one_pattern_given_as_text_is_not_read_letter_by_letter(world):
    world.up(hot({"web": group(1, server()), "db": VOLUME}))
    with pytest.raises(Refused, match=r"data of db\."):
        world.up(EMPTY, allow_data_loss_of="web/*")


@pytest.fixture
def retained_subnet(world):
    subnet = resource("OS::Neutron::Subnet", network=ref("net"), cidr="10.9.0.0/24")
    net = resource("OS::Neutron::Net")
    world.up(hot({"net": net, "subnet": subnet | {"deletion_policy": "Retain"}}))


def test_a_sweep_of_the_project_deletes_a_retained_subnet(world, retained_subnet):
    assert world.run(world.stacks.sweep(Selection(project="demo", stacks=True))).ok
    assert "subnet" not in world.sandbox.inventory()


def test_down_stops_at_the_network_of_a_retained_subnet(world, retained_subnet):
    (failure,) = world.try_down().failures
    assert failure.resource == "net"
    world.down(retain=["net"])
    assert len(world.sandbox.inventory()["subnet"]) == 1


def test_fewer_nodes_of_a_cluster_are_shown_as_a_loss_and_need_no_consent(world):
    def template(count):
        model = {"image": "cirros", "external_network": "public", "coe": "kubernetes"}
        cluster = resource("OS::Magnum::Cluster", cluster_template=ref("model"), node_count=count)
        return hot({"model": resource("OS::Magnum::ClusterTemplate", **model), "cluster": cluster})

    world.up(template(2))
    assert losses(world.plan(template(3))) == []
    assert losses(world.plan(template(1))) == ["cluster"]
    world.up(template(1))
