"""Retained and protected objects are kept, and a plan reports this accurately."""

import pytest

from stoker.stacks import Refused, TemplateError
from tests.support.compute import network, server
from tests.support.world import hot, ref, resource

DISK = resource("OS::Cinder::Volume", size=1)
BOX = resource("OS::Swift::Container", name="box")


def with_policy(policy, definition):
    return definition | {"deletion_policy": policy}


def booted(user_data, policy="Delete"):
    booting = server(
        image=None, user_data=user_data, block_device_mapping_v2=[{"volume_id": ref("root")}]
    )
    root = resource("OS::Cinder::Volume", size=1, image="cirros")
    return hot({"root": root, "server": with_policy(policy, booting)})


def disk_and_user(*, fail=False):
    return hot({"disk": DISK, "user": resource("OS::Heat::TestResource", "disk", fail=fail)})


def half_replaced(world, **options):
    """Returns the ID of the original disk."""
    world.up(disk_and_user())
    original = world.ids()["disk"]
    failing = disk_and_user(fail=True)
    assert not world.try_up(failing, replace=["disk"], allow_data_loss=True, **options).ok
    return original


def volumes(world):
    return [
        each["id"] for each in world.sandbox.call("block-storage", "GET", "/v3/volumes")["volumes"]
    ]


def rolling(count, member, **pace):
    group = resource("OS::Heat::ResourceGroup", count=count, resource_def=member)
    return hot({"group": group | {"update_policy": {"rolling_update": pace}}})


@pytest.mark.parametrize("before", ["Delete", "Retain"])
def test_a_retained_object_is_never_deleted_to_resolve_a_conflict(world, before):
    world.up(booted("a", before))
    with pytest.raises(TemplateError, match=r"deleted first .* but is to be retained"):
        world.plan(booted("b", "Retain"))
    world.up(booted("a"))
    world.up(booted("b"), allow_data_loss=True)


def test_a_retained_object_that_holds_a_name_stays_in_the_stack(world):
    world.up(hot({"old": with_policy("Retain", BOX)}))
    with pytest.raises(TemplateError, match="old has to be deleted first"):
        world.plan(hot({"new": with_policy("Retain", BOX)}))


def test_a_new_snapshot_policy_covers_what_is_deleted_first(world):
    world.up(booted("a"))
    sent = len(world.sandbox.requests.writes)
    world.up(booted("b", "Snapshot"))
    copy, deletion, *_ = world.sandbox.requests.writes[sent:]
    assert (copy.path.rpartition("/")[2], deletion.method) == ("action", "DELETE")


def test_snapshot_is_refused_where_no_copy_can_be_made(world):
    with pytest.raises(TemplateError, match="does not support the deletion policy Snapshot"):
        world.plan(hot({"box": with_policy("Snapshot", BOX)}))


def test_deleting_the_network_of_a_retained_subnet_is_refused(world):
    resources = network()
    world.up(hot(resources | {"subnet": with_policy("Retain", resources["subnet"])}))
    with pytest.raises(TemplateError, match="subnet: it is retained, but needs net, which is not"):
        world.plan(hot({}))


def test_a_volume_that_becomes_external_under_another_name_loses_no_data(world):
    world.up(hot({"disk": DISK}))
    id = world.ids()["disk"]
    world.up(hot({"theirs": {"type": DISK["type"], "external_id": id}}))
    assert volumes(world) == [id]


def test_rolling_back_a_forced_replacement_keeps_the_original(world):
    original = half_replaced(world, rollback=True)
    assert volumes(world) == [original] == [world.ids()["disk"]]
    assert world.changes(disk_and_user()) == {}


def test_continuing_a_forced_replacement_keeps_the_new_one(world):
    original = half_replaced(world)
    world.up(disk_and_user(), allow_data_loss=True)
    assert volumes(world) == [world.ids()["disk"]] != [original]


def test_protection_covers_what_a_failed_run_has_replaced(world):
    half_replaced(world)
    world.stacks.protect("demo", "disk")
    with pytest.raises(TemplateError, match="deleted, but it is protected"):
        world.plan(disk_and_user())


def test_the_only_option_shows_the_old_instance_that_it_will_delete(world):
    half_replaced(world)
    assert world.changes(disk_and_user(), only=["user"]) == {"user": "update", "disk": "delete"}


def test_a_replacement_that_the_only_option_skips_is_not_remembered(world):
    template = hot({"disk": DISK, "other": resource("OS::Heat::None")})
    world.up(template)
    world.up(template, only=["other"], replace=["disk"])
    assert world.changes(template) == {}


def test_a_plan_shows_the_temporary_member_when_only_a_members_template_changes(world):
    def files(value):
        return {"member.yaml": hot({"app": resource("OS::Heat::TestResource", value=value)})}

    template = rolling(2, {"type": "member.yaml"}, min_in_service=2)
    world.up(template, files=files("a"))
    assert world.changes(template, files=files("b")) == {
        "group/2": "create",
        "group/2/app": "create",
        "group/0/app": "update",
        "group/1/app": "update",
    }
    world.up(template, files=files("b"))
    assert world.changes(template, files=files("b")) == {}


def test_a_rolling_update_needs_quota_for_one_batch(world):
    def servers(user_data, batch):
        return rolling(3, server(user_data=user_data), max_batch_size=batch)

    world.up(servers("a", 1))
    path = f"/v2.1/os-quota-sets/{world.run(world.stacks.target()).project_id}"
    world.sandbox.call("compute", "PUT", path, {"quota_set": {"instances": 4}}, cloud="lab-admin")
    with pytest.raises(TemplateError, match="needs 3 more"):
        world.plan(servers("b", 3))
    world.up(servers("b", 1), allow_data_loss=True)


@pytest.mark.parametrize("policy", ["Delete", "Retain"])
def test_a_change_of_type_loses_the_data_of_the_old_type(world, policy):
    nothing = hot({"disk": with_policy(policy, resource("OS::Heat::None"))})
    world.up(hot({"disk": DISK}))
    with pytest.raises(Refused, match="lose the data of disk"):
        world.up(nothing)
    world.up(nothing, allow_data_loss=True)
    assert not world.plan(hot({"disk": DISK})).loses_data


def test_a_safeguard_that_ends_is_pointed_out(world):
    private = world.sandbox.call("network", "GET", "/v2.0/networks?name=private")["networks"][0]
    net = resource("OS::Neutron::Net")
    world.up(
        hot({"disk": with_policy("Retain", DISK), "net": net | {"external_id": private["id"]}})
    )
    messages = {
        diagnostic.resource: diagnostic.message
        for diagnostic in world.plan(hot({"disk": DISK, "net": net})).diagnostics
    }
    assert "from Retain to Delete" in messages["disk"] and "no longer external" in messages["net"]


def test_restricted_actions_cover_what_a_nested_stack_holds(world):
    def given(value):
        return {
            "files": {"app.yaml": hot({"app": resource("OS::Heat::TestResource", value=value)})},
            "environment": {
                "resource_registry": {"resources": {"inner": {"restricted_actions": "update"}}}
            },
        }

    template = hot({"inner": resource("app.yaml")})
    world.up(template, **given("a"))
    assert world.changes(template, **given("a")) == {}
    with pytest.raises(TemplateError, match="inner: update is restricted"):
        world.plan(template, **given("b"))
