"""A plan compares three ways: the template, the state and the cloud."""

import asyncio

import pytest

from stoker.model.errors import CloudError
from stoker.stacks import Options, Refused
from tests.support.compute import server
from tests.support.world import hot, ref, resource, source_of

DISK = resource("OS::Cinder::Volume", size=1)
FLOATING_IP = "OS::Neutron::FloatingIP"
PATHS = {
    "router": ("network", "/v2.0/routers"),
    "ip_a": ("network", "/v2.0/floatingips"),
    "ip_b": ("network", "/v2.0/floatingips"),
    "net": ("network", "/v2.0/networks"),
    "port": ("network", "/v2.0/ports"),
    "server": ("compute", "/v2.1/servers"),
    "disk": ("block-storage", "/v3/volumes"),
}


def net(**properties):
    return resource("OS::Neutron::Net", **properties)


def machine():
    attachment = resource(
        "OS::Cinder::VolumeAttachment", instance_uuid=ref("server"), volume_id=ref("disk")
    )
    port = resource("OS::Neutron::Port", network="private")
    machine = server(networks=[{"port": ref("port")}])
    return hot({"port": port, "server": machine, "disk": DISK, "attachment": attachment})


def by_hand(world, method, name, body=None, below="", cloud="lab"):
    service, path = PATHS[name]
    reply = world.sandbox.call(
        service, method, f"{path}/{world.ids()[name]}{below}", body, cloud=cloud
    )
    world.sleep(5)
    return reply


def rename(world, name):
    by_hand(world, "PUT", "net", {"network": {"name": name}})


def live_net(world):
    return by_hand(world, "GET", "net")["network"]


def save(world, template, **options):
    return world.run(world.stacks.save_plan("demo", source_of(template), Options(**options)))[1]


def apply_saved(world, saved):
    async def apply():
        async with world.stacks.prepare_saved("demo", saved) as pending:
            return await pending.apply()

    return world.run(apply())


def test_a_missing_server_is_created_again_and_its_dependents_follow(world):
    world.up(machine())
    before = world.ids()
    by_hand(world, "DELETE", "server")
    assert world.changes(machine()) == {"server": "create", "attachment": "create"}
    world.up(machine())
    assert (world.ids()["port"], world.ids()["disk"]) == (before["port"], before["disk"])
    [attachment] = by_hand(world, "GET", "disk")["volume"]["attachments"]
    assert attachment["server_id"] == world.ids()["server"] != before["server"]
    assert world.drift() == []


def test_a_missing_port_is_created_again_and_attached_to_its_server(world):
    world.up(machine())
    by_hand(world, "DELETE", "port", cloud="lab-admin")
    assert world.changes(machine()) == {"port": "create", "server": "update"}
    world.up(machine())
    assert by_hand(world, "GET", "port")["port"]["device_id"] == world.ids()["server"]


def test_a_broken_server_is_replaced_only_with_consent(world):
    template = hot({"server": server()})
    world.up(template)
    by_hand(world, "POST", "server", {"os-resetState": {"state": "error"}}, "/action", "lab-admin")
    assert world.changes(template) == {"server": "replace"}
    with pytest.raises(Refused, match="lose the data of server"):
        world.up(template)


@pytest.mark.parametrize("action", [{"os-stop": None}, {"shelve": None}, {"suspend": None}])
def test_a_server_that_was_deliberately_stopped_is_left_alone(world, action):
    world.up(machine())
    by_hand(world, "POST", "server", action, "/action")
    plan = world.plan(machine())
    assert (plan.changes, plan.drift) == ([], [])


@pytest.mark.parametrize("policy", ["Delete", "Retain", "Snapshot"])
@pytest.mark.parametrize("repair", [False, True])
def test_a_lost_volume_is_created_again_only_with_consent(world, policy, repair):
    template = hot({"disk": {**DISK, "deletion_policy": policy}})
    world.up(template)
    by_hand(world, "DELETE", "disk")
    with pytest.raises(Refused, match="lose the data of disk"):
        world.up(template, repair=repair)
    assert "volume" not in world.sandbox.inventory()
    world.up(template, repair=repair, allow_data_loss_of=["disk"])
    assert world.drift() == []


def test_a_server_that_could_be_restored_is_created_again_only_with_consent(world):
    world.sandbox.assume("trait", "soft_delete")
    template = hot({"server": server()})
    world.up(template)
    by_hand(world, "DELETE", "server")
    with pytest.raises(Refused, match="lose the data of server"):
        world.up(template)

    async def restore_before_applying():
        async with world.stacks.prepare_up("demo", source_of(template)) as pending:
            world.sandbox.call("compute", "POST", f"/v2.1/servers/{id}/action", {"restore": None})
            await asyncio.sleep(5)
            return await pending.apply(allow_data_loss=True)

    id = world.ids()["server"]
    assert world.run(restore_before_applying()).ok
    assert world.ids()["server"] == id and world.drift() == []


def test_a_hand_change_is_shown_and_survives_an_update_of_another_property(world):
    world.up(hot({"net": net(name="ours")}))
    rename(world, "theirs")
    edited = hot({"net": net(name="ours", admin_state_up=False)})
    [drift] = world.plan(edited).drift
    assert [(p.name, p.before, p.after) for p in drift.properties] == [("name", "ours", "theirs")]
    assert drift.overwritten == []
    world.up(edited)
    assert live_net(world)["name"] == "theirs"
    assert world.plan(edited, repair=True).drift[0].overwritten == ["name"]


def test_a_plan_says_that_the_template_overwrites_a_hand_change(world):
    world.up(hot({"net": net(name="ours")}))
    rename(world, "theirs")
    assert world.plan(hot({"net": net(name="theirs")})).drift == []
    plan = world.plan(hot({"net": net(name="new")}))
    assert plan.drift[0].overwritten == ["name"]
    assert plan.changes[0].note == "it overwrites the change made by hand to name"


def test_a_plan_does_not_claim_to_overwrite_a_tag_that_the_update_leaves(world):
    world.up(hot({"net": net(tags=["a"])}))
    by_hand(world, "PUT", "net", below="/tags/theirs")
    edited = hot({"net": net(tags=["b"])})
    assert [drift.overwritten for drift in world.plan(edited).drift] == [[]]
    world.up(edited)
    assert sorted(live_net(world)["tags"]) == ["b", "theirs"]


def test_only_leaves_out_the_drift_of_other_resources(world):
    template = hot({"net": net(), "disk": DISK})
    world.up(template)
    by_hand(world, "DELETE", "disk")
    plan = world.plan(template, only=["net"])
    assert (plan.changes, plan.drift) == ([], [])
    world.up(template, only=["net"])
    assert "volume" not in world.sandbox.inventory()


def test_a_missing_external_object_is_a_warning(world):
    id = world.sandbox.call("network", "POST", "/v2.0/networks", {"network": {}})["network"]["id"]
    template = hot({"net": {"type": "OS::Neutron::Net", "external_id": id}})
    world.up(template)
    assert world.plan(template).diagnostics == []
    by_hand(world, "DELETE", "net")
    plan = world.plan(template)
    assert plan.changes == [] and "no longer exists" in plan.diagnostics[0].message


def test_an_object_that_may_not_be_read_is_reported_and_not_created_again(world):
    template = hot({"net": net()})
    world.up(template)
    world.sandbox.faults.inject("error_before", service="network", status=403, times=99)
    plan = world.plan(template)
    assert (plan.changes, plan.unread) == ([], ["net"])
    assert "could not be read" in plan.diagnostics[0].message


@pytest.mark.parametrize("fault", ["bare_404", "refused"])
def test_a_service_that_is_down_fails_the_plan_unless_the_refresh_is_skipped(world, fault):
    template = hot({"net": net()})
    world.up(template)
    world.sandbox.faults.start_late("network", 3600, fault)
    with pytest.raises(CloudError) as raised:
        world.plan(template)
    assert "--no-refresh" in raised.value.hint
    plan = world.plan(template, refresh=False)
    assert plan.changes == [] and plan.refresh_skipped


def test_a_rollback_does_not_take_back_an_object_that_is_gone(world):
    def template(network, **others):
        return hot({"port": resource("OS::Neutron::Port", network=network), "net": net(), **others})

    world.up(template("private"))
    old = world.ids()["port"]
    failing = resource("OS::Heat::TestResource", "port", fail=True)
    assert not world.try_up(template(ref("net"), failing=failing)).ok
    world.sandbox.call("network", "DELETE", f"/v2.0/ports/{old}")
    assert world.rollback().ok
    assert world.ids()["port"] != old and world.drift() == []


@pytest.mark.parametrize(
    ("meddle", "reason"),
    [
        (lambda world: rename(world, "theirs"), "net was changed by hand"),
        (lambda world: by_hand(world, "DELETE", "net"), "net would now create"),
    ],
)
def test_a_saved_plan_is_stale_if_the_cloud_changes_what_it_would_do(world, meddle, reason):
    world.up(hot({"net": net(name="ours")}))
    saved = save(world, hot({"net": net(name="new")}))
    meddle(world)
    with pytest.raises(Refused, match=reason):
        apply_saved(world, saved)


def test_a_saved_plan_applies_despite_a_hand_change_that_it_leaves_or_has_shown(world):
    world.up(hot({"net": net(name="ours")}))
    rename(world, "theirs")
    saved = save(world, hot({"net": net(name="new")}))
    by_hand(world, "PUT", "net", {"network": {"admin_state_up": False}})
    assert apply_saved(world, saved).ok
    assert (live_net(world)["name"], live_net(world)["admin_state_up"]) == ("new", False)


def test_a_plan_that_was_saved_without_a_refresh_is_applied_without_one(world):
    world.up(hot({"net": net()}))
    saved = save(world, hot({"net": net(), "disk": DISK}), refresh=False)
    by_hand(world, "DELETE", "net")
    assert apply_saved(world, saved).ok
    assert "network" not in world.sandbox.inventory()


def routed():
    """Two ports behind a router, each with a floating IP."""
    port = resource("OS::Neutron::Port", network=ref("net"))
    return hot(
        {
            "net": net(),
            "subnet": resource("OS::Neutron::Subnet", network=ref("net"), cidr="10.66.0.0/24"),
            "router": resource("OS::Neutron::Router", external_gateway_info={"network": "public"}),
            "interface": resource(
                "OS::Neutron::RouterInterface", router=ref("router"), subnet=ref("subnet")
            ),
            "port_a": port,
            "port_b": port,
            "ip_a": resource(FLOATING_IP, floating_network="public", port_id=ref("port_a")),
            "ip_b": resource(FLOATING_IP, floating_network="public", port_id=ref("port_b")),
        }
    )


def bind(world, name, port):
    by_hand(world, "PUT", name, {"floatingip": {"port_id": world.ids().get(port)}})


def test_a_missing_object_makes_no_other_resource_give_way(world):
    world.up(routed())
    bind(world, "ip_a", None)
    bind(world, "ip_b", None)
    subnet = {"subnet_id": world.ids()["subnet"]}
    by_hand(world, "PUT", "router", subnet, "/remove_router_interface")
    plan = world.plan(routed())
    assert [(change.resource, change.action) for change in plan.changes] == [
        ("interface", "create")
    ]
    assert not any(drift.overwritten for drift in plan.drift)
    world.up(routed(), repair=True)
    assert world.drift() == []


@pytest.mark.parametrize(("moved", "displaced"), ["ab", "ba"])
def test_a_repair_first_takes_back_a_floating_ip_that_is_in_the_way(world, moved, displaced):
    world.up(routed())
    bind(world, f"ip_{displaced}", None)
    bind(world, f"ip_{moved}", f"port_{displaced}")
    assert list(world.changes(routed(), repair=True)) == [f"ip_{moved}", f"ip_{displaced}"]
    world.up(routed(), repair=True)
    assert world.drift() == []
