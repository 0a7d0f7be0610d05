"""Volumes that are shared, slow to detach, or held by a shelved server."""

import pytest
import yaml

from stoker.cloud import connect
from stoker.model.errors import TemplateError
from tests.support.compute import attached_volume, attachment, server, shared_volume
from tests.support.world import hot, resource

NOVA, CINDER = "compute", "block-storage"
HELD = "os-extended-volumes:volumes_attached"


def shelve(runner, id):
    runner.send(NOVA, "POST", f"/servers/{id}/action", {"shelve": None})
    runner.until(lambda: runner.server(id)["status"] == "SHELVED_OFFLOADED")
    runner.until(lambda: not runner.server(id)["OS-EXT-STS:task_state"])


def attached_to(runner, name="volume"):
    return {each["server_id"] for each in runner.volume(name)["attachments"]}


@pytest.fixture
def multiattach(anywhere, lab_clouds):
    """The name of a volume type that servers can share."""
    runner, name = anywhere, f"{anywhere.world.name}-shared"
    body = {"volume_type": {"name": name, "extra_specs": {"multiattach": "<is> True"}}}
    if runner.sandbox:
        runner.sandbox.call(CINDER, "POST", "/v3/types", body, cloud="lab-admin")
        yield name
        return
    run = runner.world.run
    admin = run(connect(yaml.safe_load(lab_clouds.read_text())["clouds"]["lab-admin"]))
    id = run(admin.request(CINDER, "POST", "/types", json=body)).json["volume_type"]["id"]
    yield name
    runner.world.try_down()
    run(admin.request(CINDER, "DELETE", f"/types/{id}"))
    run(admin.close())


def test_the_volume_of_a_foreign_shelved_server_is_kept(anywhere):
    runner, other = anywhere, f"{anywhere.world.name}-other"
    runner.world.up(hot({"volume": resource("OS::Cinder::Volume", size=1)}))
    runner.world.up(hot({"server": server()}), name=other)
    try:
        id, volume = runner.world.ids(other)["server"], runner.world.ids()["volume"]
        body = {"volumeAttachment": {"volumeId": volume}}
        runner.send(NOVA, "POST", f"/servers/{id}/os-volume_attachments", body)
        runner.until(lambda: runner.volume()["status"] == "in-use")
        shelve(runner, id)
        runner.world.sleep(3600 if runner.sandbox else 0)
        (blocker,) = runner.foreseen_blockers()["volume"]
        assert blocker.command == f"openstack server remove volume {id} {volume}"
        (failure,) = runner.world.try_down().failures
        assert [each.id for each in failure.blockers] == [blocker.id]
        runner.send(NOVA, "POST", f"/servers/{id}/action", {"unshelve": None})
        runner.until(lambda: runner.server(id)["status"] == "ACTIVE")
        assert attached_to(runner) == {id}
    finally:
        runner.world.down(name=other)
    runner.down()


def test_a_volume_of_the_stacks_shelved_server_is_relabelled_and_detached(anywhere):
    runner = anywhere
    runner.world.up(hot(attached_volume()))
    shelve(runner, runner.world.ids()["server"])
    resources = attached_volume(description="new")
    runner.world.up(hot(resources))
    assert runner.volume()["description"] == "new"
    with pytest.raises(TemplateError, match="cannot change size while the shelved server"):
        runner.world.plan(hot(attached_volume(size=2)))
    del resources["attachment"]
    runner.world.up(hot(resources))
    assert (runner.volume()["status"], runner.server()[HELD]) == ("available", [])
    runner.down()


def test_a_stack_with_a_shelved_server_is_deleted(runner):
    runner.world.up(hot(attached_volume()))
    shelve(runner, runner.world.ids()["server"])
    runner.finish()


@pytest.mark.parametrize("by_hand", [False, True])
def test_a_slow_detach_is_not_aborted(runner, by_hand):
    runner.sandbox.assume("trait", "slow_detach")
    runner.world.up(hot(attached_volume()))
    if by_hand:
        path = "/servers/{server}/os-volume_attachments/{volume}".format(**runner.world.ids())
        runner.send(NOVA, "DELETE", path)
        runner.world.sleep(70)
    runner.wire.writes.clear()
    runner.finish()
    assert [url for _, url, _, _ in runner.wire.writes if url.endswith("/action")] == []


def test_one_attachment_of_a_shared_volume_is_removed(anywhere, multiattach):
    runner = anywhere
    runner.world.up(hot(shared_volume(multiattach, "first", "second")))
    ids = runner.world.ids()
    assert attached_to(runner) == {ids["first"], ids["second"]}
    fewer = hot(shared_volume(multiattach, "first"))
    (change,) = runner.world.plan(fewer).changes
    assert (change.resource, change.action, change.retained) == ("on_second", "delete", False)
    runner.world.up(fewer)
    assert (attached_to(runner), runner.server("second")[HELD]) == ({ids["first"]}, [])
    runner.world.up(hot(shared_volume(multiattach, "first", "second")))
    runner.world.down()
    assert (runner.volume(ids["volume"]), runner.wire.refused) == (None, [])


def test_an_attachment_of_an_external_volume_is_removed(runner):
    id = runner.send(CINDER, "POST", "/volumes", {"volume": {"size": 1}})["volume"]["id"]
    runner.world.sleep(5)
    kept = {"server": server(), "volume": {"type": "OS::Cinder::Volume", "external_id": id}}
    runner.world.up(hot(kept | {"attachment": attachment("server")}))
    assert [each.retained for each in runner.world.plan(hot(kept)).changes] == [False]
    runner.world.up(hot(kept))
    assert runner.volume(id)["status"] == "available"


@pytest.mark.lab
@pytest.mark.parametrize("anywhere", ["lab"], indirect=True)
def test_a_volume_that_is_attached_to_a_host_is_kept(anywhere):
    runner = anywhere
    runner.world.up(hot({"volume": resource("OS::Cinder::Volume", size=1)}))
    body = {"os-attach": {"host_name": "backup-host", "mountpoint": "/dev/sdb"}}
    path = f"/volumes/{runner.world.ids()['volume']}/action"
    runner.send(CINDER, "POST", path, body)
    outcome, status = runner.world.try_down(), runner.volume()["status"]
    runner.send(CINDER, "POST", path, {"os-detach": {}})
    (failure,) = outcome.failures
    assert ([each.kind for each in failure.blockers], status) == (
        ["attachment outside Nova"],
        "in-use",
    )
