"""Deleting servers and volumes in unusual states, without deleting objects that must be kept."""

import pytest

from stoker.model.errors import TemplateError
from stoker.sandbox import Fault
from tests.support.compute import MISSING, attached_volume, network, server
from tests.support.world import hot, ref, resource, source_of

CINDER = "block-storage"
ALONE = {"volume": resource("OS::Cinder::Volume", size=1)}


def act_on_volume(runner, action, cloud="lab", **arguments):
    path = f"/v3/volumes/{runner.world.ids()['volume']}/action"
    runner.sandbox.call(CINDER, "POST", path, {action: arguments}, cloud=cloud)


def blockers(outcome):
    return {(each.kind, each.command) for failure in outcome.failures for each in failure.blockers}


def with_policy(definition, policy="Snapshot"):
    return definition | {"deletion_policy": policy}


@pytest.mark.parametrize("by_hand", [False, True])
def test_a_soft_deleted_server_is_force_deleted(runner, by_hand):
    runner.sandbox.assume("trait", "soft_delete")
    nics = [{"network": ref("net")}, {"subnet": ref("subnet")}]
    runner.world.up(hot(network() | attached_volume() | {"server": server(networks=nics)}))
    if by_hand:
        runner.send("compute", "DELETE", f"/servers/{runner.world.ids()['server']}")
    runner.finish()


@pytest.mark.parametrize(
    "action", [{"suspend": None}, {"pause": None}, {"resize": {"flavorRef": "1"}}]
)
def test_a_volume_comes_off_a_server_in_any_state(runner, action):
    runner.world.up(hot(attached_volume()))
    runner.act("server", **action)
    runner.finish()


def test_a_locked_server_is_named_and_left_whole(runner):
    runner.world.up(hot(attached_volume()))
    runner.act("server", lock=None)
    command = f"openstack server unlock {runner.world.ids()['server']}"
    assert blockers(runner.world.try_down()) == {("locked server", command)}
    assert runner.volume()["status"] == "in-use"
    runner.act("server", unlock=None)
    runner.finish()


def test_a_failed_boot_leaves_no_port_and_no_empty_volume(runner):
    root = {"image": "cirros", "volume_size": 1, "delete_on_termination": False}
    doomed = server(
        image=None, networks=[{"subnet": ref("subnet")}], block_device_mapping_v2=[root]
    )
    runner.sandbox.faults.inject(Fault.ERROR_STATE, method="POST", path="/servers$")
    assert not runner.world.try_up(hot(network() | {"server": doomed})).ok
    runner.finish()


def test_a_volume_that_is_to_outlive_its_server_does(runner):
    root = {"image": "cirros", "volume_size": 1, "delete_on_termination": False}
    runner.world.up(hot({"server": server(image=None, block_device_mapping_v2=[root])}))
    runner.world.down()
    assert [each["status"] for each in runner.leftovers()["volume"]] == ["available"]


def test_a_port_that_a_deleted_server_still_owns_is_deleted(runner):
    runner.world.up(hot(network() | {"server": server(networks=[{"subnet": ref("subnet")}])}))
    id, (port,) = runner.world.ids()["server"], runner.leftovers()["port"]
    runner.send("compute", "DELETE", f"/servers/{id}")
    runner.world.sleep(1)
    owned = {"port": {"device_id": id, "device_owner": "compute:nova"}}
    runner.sandbox.call("network", "PUT", f"/v2.0/ports/{port['id']}", owned, cloud="lab-admin")
    runner.down()


def test_a_server_that_was_adopted_takes_the_port_made_for_it_along(runner):
    template = hot(network() | {"server": server(networks=[{"subnet": ref("subnet")}])})
    runner.world.up(template)
    state, name, id = runner.world.stacks.state, runner.world.name, runner.world.ids()["server"]
    state.forget(name, "server")
    assert runner.world.run(state.adopt(name, "server", id, source_of(template))) is None
    runner.finish()


def test_a_volume_stuck_attaching_is_freed(runner):
    runner.world.up(hot(ALONE))
    act_on_volume(runner, "os-reserve")
    runner.finish(refused=["volume"])


def test_a_volume_reserved_for_no_server_is_freed(runner):
    runner.world.up(hot(ALONE))
    body = {"attachment": {"volume_uuid": runner.world.ids()["volume"], "instance_uuid": MISSING}}
    runner.send(CINDER, "POST", "/attachments", body, "3.44")
    runner.finish(refused=["volume"])


@pytest.mark.parametrize("status", ["attaching", "detaching"])
def test_an_attached_volume_that_is_stuck_is_freed(runner, status):
    runner.world.up(hot(attached_volume()))
    act_on_volume(runner, "os-reset_status", "lab-admin", status=status)
    runner.finish()


def test_an_admin_forces_a_volume_in_error_deleting(admin_runner):
    admin_runner.world.up(hot(ALONE))
    admin_runner.sandbox.faults.inject(Fault.ERROR_STATE, method="DELETE")
    admin_runner.finish()


def test_a_member_is_told_that_error_deleting_takes_an_admin(runner):
    runner.world.up(hot(ALONE))
    runner.sandbox.faults.inject(Fault.ERROR_STATE, method="DELETE")
    ((kind, command),) = blockers(runner.world.try_down())
    assert kind == "error_deleting volume"
    assert command.startswith("openstack volume set --state error")
    act_on_volume(runner, "os-reset_status", "lab-admin", status="error")
    runner.finish()


def test_a_foreign_snapshot_is_named_and_kept(anywhere):
    anywhere.world.up(hot(ALONE))
    body = {"snapshot": {"volume_id": anywhere.world.ids()["volume"]}}
    id = anywhere.send(CINDER, "POST", "/snapshots", body)["snapshot"]["id"]
    outcome = anywhere.world.try_down()
    while anywhere.get_object(CINDER, "snapshot", id)["status"] == "creating":
        anywhere.world.sleep(0.2)
    anywhere.send(CINDER, "DELETE", f"/snapshots/{id}")
    assert blockers(outcome) == {("snapshot", f"openstack volume snapshot delete {id}")}
    anywhere.finish(refused=["volume"])


def test_a_foreign_attachment_is_named_and_kept(runner):
    runner.world.up(hot({"server": server()}), name="other")
    runner.world.up(hot(ALONE))
    id, volume = runner.world.ids("other")["server"], runner.world.ids()["volume"]
    body = {"volumeAttachment": {"volumeId": volume}}
    runner.send("compute", "POST", f"/servers/{id}/os-volume_attachments", body)
    command = f"openstack server remove volume {id} {volume}"
    assert blockers(runner.world.try_down()) == {("volume attachment", command)}
    runner.world.down(name="other")
    runner.finish(refused=["volume"])


@pytest.mark.parametrize("fault", [None, Fault.LOST_REPLY, Fault.LATE])
def test_the_policy_snapshot_keeps_one_backup_that_restores(runner, fault):
    runner.world.up(hot({"volume": with_policy(resource("OS::Cinder::Volume", size=3))}))
    if fault:
        runner.sandbox.faults.inject(fault, method="POST", path="/backups$", seconds=0.1)
    runner.world.down()
    ((kind, (backup,)),) = runner.leftovers().items()
    assert (kind, backup["status"]) == ("backup", "available")
    runner.world.up(hot({"volume": resource("OS::Cinder::Volume", backup_id=backup["id"])}))
    assert runner.volume()["size"] == 3


def test_a_volume_whose_backup_fails_stays(runner):
    runner.sandbox.assume("trait", "no_backups")
    runner.world.up(hot({"volume": with_policy(ALONE["volume"])}))
    (failure,) = runner.world.try_down().failures
    assert "Service not found for creating backup" in failure.message
    assert runner.volume()["status"] == "available"


def test_the_policy_snapshot_keeps_an_image_of_a_server(runner):
    runner.world.up(hot({"server": with_policy(server())}))
    runner.world.down()
    assert {kind: rows[0]["status"] for kind, rows in runner.leftovers().items()} == {
        "image": "active"
    }


def test_a_volume_is_not_replaced_because_a_step_failed(runner):
    runner.world.up(hot(ALONE))
    id, larger = (
        runner.world.ids()["volume"],
        hot({"volume": resource("OS::Cinder::Volume", size=2)}),
    )
    runner.sandbox.faults.inject(Fault.ERROR_STATE, path="/action$")
    assert not runner.world.try_up(larger).ok
    assert runner.world.changes(larger) == {"volume": "update"}
    act_on_volume(runner, "os-reset_status", "lab-admin", status="available")
    runner.world.up(larger)
    assert (runner.volume()["id"], runner.volume()["size"]) == (id, 2)
    with pytest.raises(TemplateError, match="cannot shrink"):
        runner.world.plan(hot(ALONE))


def test_a_rollback_leaves_a_volume_that_has_grown(runner):
    runner.world.up(hot(ALONE))
    trap = resource("OS::Heat::TestResource", "volume", fail=True)
    grown = resource("OS::Cinder::Volume", size=2, description="grown")
    assert not runner.world.try_up(hot({"volume": grown, "trap": trap})).ok
    assert runner.world.rollback().ok
    assert (runner.volume()["size"], runner.volume()["description"]) == (2, "")


def test_a_volume_that_never_became_usable_is_made_again(runner):
    runner.sandbox.faults.inject(Fault.ERROR_STATE, method="POST", path="/volumes$")
    assert not runner.world.try_up(hot(ALONE)).ok
    runner.world.up(hot(ALONE))
    assert [each["status"] for each in runner.leftovers()["volume"]] == ["available"]


@pytest.mark.parametrize("method", ["POST", "DELETE"])
def test_an_attach_or_detach_that_the_guest_fails_is_tried_again(runner, method):
    runner.sandbox.faults.inject(Fault.ERROR_STATE, method=method, path="os-volume_attachments")
    outcome = runner.world.try_up(hot(attached_volume()))
    (failure,) = (runner.world.try_down() if outcome.ok else outcome).failures
    assert failure.resource == "attachment"
    runner.world.up(hot(attached_volume()))
    assert runner.volume()["status"] == "in-use"
    runner.finish()


def is_kept_by_its_lock(runner):
    runner.world.up(hot(network() | {"server": server(networks=[{"network": ref("net")}])}))
    runner.act("server", lock=None)
    outcome, status = runner.world.try_down(), runner.server()["status"]
    command = f"openstack server unlock {runner.world.ids()['server']}"
    runner.act("server", unlock=None)
    runner.down()
    return (blockers(outcome), status) == ({("locked server", command)}, "ACTIVE")


def test_a_locked_server_with_no_volume_is_named(anywhere):
    assert is_kept_by_its_lock(anywhere)


def test_a_lock_stops_an_admin_whom_nova_would_let_through(admin_runner):
    assert is_kept_by_its_lock(admin_runner)
