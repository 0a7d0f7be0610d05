"""Deleting servers and volumes in unusual states, without deleting objects that must be kept."""

import pytest

from stoker.model.errors import TemplateError
from stoker.sandbox import Fault
from tests.support.compute import MISSING, attached_volume, network, server
from tests.support.world import hot, ref, resource, source_of

CINDER = "block-storage"
ALONE = {"volume": resource("OS::Cinder::Volume", size=1)}


def act_on_volume(site, action, cloud="lab", **arguments):
    path = f"/v3/volumes/{site.world.ids()['volume']}/action"
    site.sandbox.call(CINDER, "POST", path, {action: arguments}, cloud=cloud)


def blockers(outcome):
    return {(each.kind, each.command) for failure in outcome.failures for each in failure.blockers}


def with_policy(definition, policy="Snapshot"):
    return definition | {"deletion_policy": policy}


@pytest.mark.parametrize("by_hand", [False, True])
def test_a_soft_deleted_server_is_made_to_let_go(site, by_hand):
    site.sandbox.assume("trait", "soft_delete")
    nics = [{"network": ref("net")}, {"subnet": ref("subnet")}]
    site.world.up(hot(network() | attached_volume() | {"server": server(networks=nics)}))
    if by_hand:
        site.send("compute", "DELETE", f"/servers/{site.world.ids()['server']}")
    site.finish()


@pytest.mark.parametrize(
    "action", [{"suspend": None}, {"pause": None}, {"resize": {"flavorRef": "1"}}]
)
def test_a_volume_comes_off_a_server_in_any_state(site, action):
    site.world.up(hot(attached_volume()))
    site.act("server", **action)
    site.finish()


def test_a_locked_server_is_named_and_left_whole(site):
    site.world.up(hot(attached_volume()))
    site.act("server", lock=None)
    command = f"openstack server unlock {site.world.ids()['server']}"
    assert blockers(site.world.try_down()) == {("locked server", command)}
    assert site.volume()["status"] == "in-use"
    site.act("server", unlock=None)
    site.finish()


def test_a_failed_boot_leaves_no_port_and_no_empty_volume(site):
    root = {"image": "cirros", "volume_size": 1, "delete_on_termination": False}
    doomed = server(
        image=None, networks=[{"subnet": ref("subnet")}], block_device_mapping_v2=[root]
    )
    site.sandbox.faults.inject(Fault.ERROR_STATE, method="POST", path="/servers$")
    assert not site.world.try_up(hot(network() | {"server": doomed})).ok
    site.finish()


def test_a_volume_that_is_to_outlive_its_server_does(site):
    root = {"image": "cirros", "volume_size": 1, "delete_on_termination": False}
    site.world.up(hot({"server": server(image=None, block_device_mapping_v2=[root])}))
    site.world.down()
    assert [each["status"] for each in site.leftovers()["volume"]] == ["available"]


def test_a_port_that_a_vanished_server_still_owns_is_deleted(site):
    site.world.up(hot(network() | {"server": server(networks=[{"subnet": ref("subnet")}])}))
    id, (port,) = site.world.ids()["server"], site.leftovers()["port"]
    site.send("compute", "DELETE", f"/servers/{id}")
    site.world.sleep(1)
    owned = {"port": {"device_id": id, "device_owner": "compute:nova"}}
    site.sandbox.call("network", "PUT", f"/v2.0/ports/{port['id']}", owned, cloud="lab-admin")
    site.down()


def test_a_server_that_was_adopted_takes_the_port_made_for_it_along(site):
    template = hot(network() | {"server": server(networks=[{"subnet": ref("subnet")}])})
    site.world.up(template)
    state, name, id = site.world.stacks.state, site.world.name, site.world.ids()["server"]
    state.forget(name, "server")
    assert site.world.run(state.adopt(name, "server", id, source_of(template))) is None
    site.finish()


def test_a_volume_stuck_attaching_is_freed(site):
    site.world.up(hot(ALONE))
    act_on_volume(site, "os-reserve")
    site.finish(refused=["volume"])


def test_a_volume_reserved_for_no_server_is_freed(site):
    site.world.up(hot(ALONE))
    body = {"attachment": {"volume_uuid": site.world.ids()["volume"], "instance_uuid": MISSING}}
    site.send(CINDER, "POST", "/attachments", body, "3.44")
    site.finish(refused=["volume"])


@pytest.mark.parametrize("status", ["attaching", "detaching"])
def test_an_attached_volume_that_is_stuck_is_freed(site, status):
    site.world.up(hot(attached_volume()))
    act_on_volume(site, "os-reset_status", "lab-admin", status=status)
    site.finish()


def test_an_admin_forces_a_volume_in_error_deleting(admin_site):
    admin_site.world.up(hot(ALONE))
    admin_site.sandbox.faults.inject(Fault.ERROR_STATE, method="DELETE")
    admin_site.finish()


def test_a_member_is_told_that_error_deleting_takes_an_admin(site):
    site.world.up(hot(ALONE))
    site.sandbox.faults.inject(Fault.ERROR_STATE, method="DELETE")
    ((kind, command),) = blockers(site.world.try_down())
    assert kind == "error_deleting volume"
    assert command.startswith("openstack volume set --state error")
    act_on_volume(site, "os-reset_status", "lab-admin", status="error")
    site.finish()


def test_a_foreign_snapshot_is_named_and_spared(anywhere):
    anywhere.world.up(hot(ALONE))
    body = {"snapshot": {"volume_id": anywhere.world.ids()["volume"]}}
    id = anywhere.send(CINDER, "POST", "/snapshots", body)["snapshot"]["id"]
    outcome = anywhere.world.try_down()
    while anywhere.look(CINDER, "snapshot", id)["status"] == "creating":
        anywhere.world.sleep(0.2)
    anywhere.send(CINDER, "DELETE", f"/snapshots/{id}")
    assert blockers(outcome) == {("snapshot", f"openstack volume snapshot delete {id}")}
    anywhere.finish(refused=["volume"])


def test_a_foreign_attachment_is_named_and_spared(site):
    site.world.up(hot({"server": server()}), name="other")
    site.world.up(hot(ALONE))
    id, volume = site.world.ids("other")["server"], site.world.ids()["volume"]
    body = {"volumeAttachment": {"volumeId": volume}}
    site.send("compute", "POST", f"/servers/{id}/os-volume_attachments", body)
    command = f"openstack server remove volume {id} {volume}"
    assert blockers(site.world.try_down()) == {("volume attachment", command)}
    site.world.down(name="other")
    site.finish(refused=["volume"])


@pytest.mark.parametrize("fault", [None, Fault.LOST_REPLY, Fault.LATE])
def test_the_policy_snapshot_keeps_one_backup_that_restores(site, fault):
    site.world.up(hot({"volume": with_policy(resource("OS::Cinder::Volume", size=3))}))
    if fault:
        site.sandbox.faults.inject(fault, method="POST", path="/backups$", seconds=0.1)
    site.world.down()
    ((kind, (backup,)),) = site.leftovers().items()
    assert (kind, backup["status"]) == ("backup", "available")
    site.world.up(hot({"volume": resource("OS::Cinder::Volume", backup_id=backup["id"])}))
    assert site.volume()["size"] == 3


def test_a_volume_whose_backup_fails_stays(site):
    site.sandbox.assume("trait", "no_backups")
    site.world.up(hot({"volume": with_policy(ALONE["volume"])}))
    (failure,) = site.world.try_down().failures
    assert "Service not found for creating backup" in failure.message
    assert site.volume()["status"] == "available"


def test_the_policy_snapshot_keeps_an_image_of_a_server(site):
    site.world.up(hot({"server": with_policy(server())}))
    site.world.down()
    assert {kind: rows[0]["status"] for kind, rows in site.leftovers().items()} == {
        "image": "active"
    }


def test_a_volume_is_not_replaced_because_a_step_failed(site):
    site.world.up(hot(ALONE))
    id, larger = site.world.ids()["volume"], hot({"volume": resource("OS::Cinder::Volume", size=2)})
    site.sandbox.faults.inject(Fault.ERROR_STATE, path="/action$")
    assert not site.world.try_up(larger).ok
    assert site.world.changes(larger) == {"volume": "update"}
    act_on_volume(site, "os-reset_status", "lab-admin", status="available")
    site.world.up(larger)
    assert (site.volume()["id"], site.volume()["size"]) == (id, 2)
    with pytest.raises(TemplateError, match="cannot shrink"):
        site.world.plan(hot(ALONE))


def test_a_rollback_leaves_a_volume_that_has_grown(site):
    site.world.up(hot(ALONE))
    trap = resource("OS::Heat::TestResource", "volume", fail=True)
    grown = resource("OS::Cinder::Volume", size=2, description="grown")
    assert not site.world.try_up(hot({"volume": grown, "trap": trap})).ok
    assert site.world.rollback().ok
    assert (site.volume()["size"], site.volume()["description"]) == (2, "")


def test_a_volume_that_never_became_usable_is_made_again(site):
    site.sandbox.faults.inject(Fault.ERROR_STATE, method="POST", path="/volumes$")
    assert not site.world.try_up(hot(ALONE)).ok
    site.world.up(hot(ALONE))
    assert [each["status"] for each in site.leftovers()["volume"]] == ["available"]


@pytest.mark.parametrize("method", ["POST", "DELETE"])
def test_an_attach_or_detach_that_the_guest_fails_is_tried_again(site, method):
    site.sandbox.faults.inject(Fault.ERROR_STATE, method=method, path="os-volume_attachments")
    outcome = site.world.try_up(hot(attached_volume()))
    (failure,) = (site.world.try_down() if outcome.ok else outcome).failures
    assert failure.resource == "attachment"
    site.world.up(hot(attached_volume()))
    assert site.volume()["status"] == "in-use"
    site.finish()


def is_kept_by_its_lock(site):
    site.world.up(hot(network() | {"server": server(networks=[{"network": ref("net")}])}))
    site.act("server", lock=None)
    outcome, status = site.world.try_down(), site.server()["status"]
    command = f"openstack server unlock {site.world.ids()['server']}"
    site.act("server", unlock=None)
    site.down()
    return (blockers(outcome), status) == ({("locked server", command)}, "ACTIVE")


def test_a_locked_server_with_no_volume_is_named(anywhere):
    assert is_kept_by_its_lock(anywhere)


def test_a_lock_stops_an_admin_whom_nova_would_let_through(admin_site):
    assert is_kept_by_its_lock(admin_site)
