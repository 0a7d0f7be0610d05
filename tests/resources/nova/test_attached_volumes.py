"""Volumes that are shared, slow to detach, or held by a shelved server."""

import pytest
import yaml

from stoker.cloud import connect
from stoker.model.errors import TemplateError
from tests.support.compute import attached_volume, attachment, server, shared_volume
from tests.support.world import hot, resource

NOVA, CINDER = "compute", "block-storage"
HELD = "os-extended-volumes:volumes_attached"


def shelve(site, id):
    site.send(NOVA, "POST", f"/servers/{id}/action", {"shelve": None})
    site.until(lambda: site.server(id)["status"] == "SHELVED_OFFLOADED")
    site.until(lambda: not site.server(id)["OS-EXT-STS:task_state"])


def attached_to(site, name="volume"):
    return {each["server_id"] for each in site.volume(name)["attachments"]}


@pytest.fixture
def multiattach(anywhere, lab_clouds):
    """The name of a volume type that servers can share."""
    site, name = anywhere, f"{anywhere.world.name}-shared"
    body = {"volume_type": {"name": name, "extra_specs": {"multiattach": "<is> True"}}}
    if site.sandbox:
        site.sandbox.call(CINDER, "POST", "/v3/types", body, cloud="lab-admin")
        yield name
        return
    run = site.world.run
    admin = run(connect(yaml.safe_load(lab_clouds.read_text())["clouds"]["lab-admin"]))
    id = run(admin.request(CINDER, "POST", "/types", json=body)).json["volume_type"]["id"]
    yield name
    site.world.try_down()
    run(admin.request(CINDER, "DELETE", f"/types/{id}"))
    run(admin.close())


def test_the_volume_of_a_foreign_shelved_server_is_spared(anywhere):
    site, other = anywhere, f"{anywhere.world.name}-other"
    site.world.up(hot({"volume": resource("OS::Cinder::Volume", size=1)}))
    site.world.up(hot({"server": server()}), name=other)
    try:
        id, volume = site.world.ids(other)["server"], site.world.ids()["volume"]
        body = {"volumeAttachment": {"volumeId": volume}}
        site.send(NOVA, "POST", f"/servers/{id}/os-volume_attachments", body)
        site.until(lambda: site.volume()["status"] == "in-use")
        shelve(site, id)
        site.world.sleep(3600 if site.sandbox else 0)
        (blocker,) = site.foreseen_blockers()["volume"]
        assert blocker.command == f"openstack server remove volume {id} {volume}"
        (failure,) = site.world.try_down().failures
        assert [each.id for each in failure.blockers] == [blocker.id]
        site.send(NOVA, "POST", f"/servers/{id}/action", {"unshelve": None})
        site.until(lambda: site.server(id)["status"] == "ACTIVE")
        assert attached_to(site) == {id}
    finally:
        site.world.down(name=other)
    site.down()


def test_a_volume_of_the_stacks_shelved_server_is_relabelled_and_detached(anywhere):
    site = anywhere
    site.world.up(hot(attached_volume()))
    shelve(site, site.world.ids()["server"])
    resources = attached_volume(description="new")
    site.world.up(hot(resources))
    assert site.volume()["description"] == "new"
    with pytest.raises(TemplateError, match="cannot change size while the shelved server"):
        site.world.plan(hot(attached_volume(size=2)))
    del resources["attachment"]
    site.world.up(hot(resources))
    assert (site.volume()["status"], site.server()[HELD]) == ("available", [])
    site.down()


def test_a_stack_with_a_shelved_server_comes_down(site):
    site.world.up(hot(attached_volume()))
    shelve(site, site.world.ids()["server"])
    site.finish()


@pytest.mark.parametrize("by_hand", [False, True])
def test_a_slow_detach_is_not_called_off(site, by_hand):
    site.sandbox.assume("trait", "slow_detach")
    site.world.up(hot(attached_volume()))
    if by_hand:
        path = "/servers/{server}/os-volume_attachments/{volume}".format(**site.world.ids())
        site.send(NOVA, "DELETE", path)
        site.world.sleep(70)
    site.wire.writes.clear()
    site.finish()
    assert [url for _, url, _, _ in site.wire.writes if url.endswith("/action")] == []


def test_one_attachment_of_a_shared_volume_is_removed(anywhere, multiattach):
    site = anywhere
    site.world.up(hot(shared_volume(multiattach, "first", "second")))
    ids = site.world.ids()
    assert attached_to(site) == {ids["first"], ids["second"]}
    fewer = hot(shared_volume(multiattach, "first"))
    (change,) = site.world.plan(fewer).changes
    assert (change.resource, change.action, change.retained) == ("on_second", "delete", False)
    site.world.up(fewer)
    assert (attached_to(site), site.server("second")[HELD]) == ({ids["first"]}, [])
    site.world.up(hot(shared_volume(multiattach, "first", "second")))
    site.world.down()
    assert (site.volume(ids["volume"]), site.wire.refused) == (None, [])


def test_an_attachment_of_an_external_volume_is_removed(site):
    id = site.send(CINDER, "POST", "/volumes", {"volume": {"size": 1}})["volume"]["id"]
    site.world.sleep(5)
    kept = {"server": server(), "volume": {"type": "OS::Cinder::Volume", "external_id": id}}
    site.world.up(hot(kept | {"attachment": attachment("server")}))
    assert [each.retained for each in site.world.plan(hot(kept)).changes] == [False]
    site.world.up(hot(kept))
    assert site.volume(id)["status"] == "available"


@pytest.mark.lab
@pytest.mark.parametrize("anywhere", ["lab"], indirect=True)
def test_a_volume_that_is_attached_to_a_host_is_spared(anywhere):
    site = anywhere
    site.world.up(hot({"volume": resource("OS::Cinder::Volume", size=1)}))
    body = {"os-attach": {"host_name": "backup-host", "mountpoint": "/dev/sdb"}}
    path = f"/volumes/{site.world.ids()['volume']}/action"
    site.send(CINDER, "POST", path, body)
    outcome, status = site.world.try_down(), site.volume()["status"]
    site.send(CINDER, "POST", path, {"os-detach": {}})
    (failure,) = outcome.failures
    assert ([each.kind for each in failure.blockers], status) == (
        ["attachment outside Nova"],
        "in-use",
    )
