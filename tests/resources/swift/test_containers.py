"""A Swift container holds data, and its name may be someone else's."""

import pytest

from stoker.cloud import connect
from stoker.model.errors import Refused
from stoker.resources.swift import api
from stoker.sandbox import Fault
from tests.support.object_stores import on_each_object_store
from tests.support.world import hot, resource

SWIFT = "object-store"


def box(name="box", **properties):
    return hot({"box": resource("OS::Swift::Container", name=name, **properties)})


def account(world):
    project = world.sandbox.call("network", "GET", "/v2.0/routers")["routers"][0]["project_id"]
    return f"/v1/AUTH_{project}"


def upload(world, *names):
    root = account(world)
    for name in names:
        world.sandbox.call(SWIFT, "PUT", root + api.path_of("box", name), b"data")


def test_objects_block_the_deletion_and_are_named(world):
    world.up(box())
    upload(world, "report")
    (failure,) = world.try_down().failures
    assert [each.id for each in failure.blockers] == ["box/report"]
    assert failure.blockers[0].command == "openstack container delete --recursive box"

    world.up(box(PurgeOnDelete=True))
    world.down()
    assert "container" not in world.sandbox.inventory()
    assert world.sandbox.requests.refused_writes == []


def test_a_purge_takes_many_objects_odd_names_and_old_versions_in_few_requests(world):
    world.up(box(PurgeOnDelete=True))
    versioned = {"X-Versions-Location": "box"}
    world.sandbox.call(SWIFT, "POST", account(world) + "/box", headers=versioned)
    upload(world, "twice", "twice", "a b/c?d#e%41", "zürich", *map(str, range(1500)))
    sent = len(world.sandbox.requests.writes)
    world.down()
    assert not {"container", "object"} & world.sandbox.inventory().keys()
    assert len(world.sandbox.requests.writes) - sent < 10


def test_a_container_that_exists_is_not_taken_over(world):
    world.sandbox.call(SWIFT, "PUT", account(world) + "/box")
    (failure,) = world.try_up(box(PurgeOnDelete=True)).failures
    assert "exists already" in failure.message
    world.down()
    assert [each["name"] for each in world.sandbox.inventory()["container"]] == ["box"]


def test_a_new_name_is_refused_as_a_loss_of_data(world):
    world.up(box())
    with pytest.raises(Refused):
        world.up(box("other"))


def test_a_proxys_404_is_not_taken_for_deletion(world):
    world.up(box())
    world.sandbox.faults.start_late(SWIFT, 30, Fault.BARE_404)
    world.down()
    assert "container" not in world.sandbox.inventory()


def test_an_acl_opened_from_outside_is_drift_and_is_repaired(world):
    template = box(**{"X-Account-Meta": {"Team": "web"}})
    world.up(template)
    world.sandbox.call(SWIFT, "POST", account(world) + "/box", headers={"X-Container-Read": ".r:*"})
    world.sandbox.call(SWIFT, "POST", account(world), headers={"X-Account-Meta-Team": "other"})
    (drift,) = world.drift()
    assert {each.name for each in drift.properties} == {"X-Container-Read", "X-Account-Meta"}
    world.up(template, repair=True)
    assert world.drift() == []


@pytest.mark.lab
@on_each_object_store
def test_a_purge_on_the_lab(lab_world):
    world = lab_world
    world.up(box(world.name, PurgeOnDelete=True))

    async def fill_and_look(*names):
        async with await connect("lab") as cloud:
            for name in names:
                await cloud.request(SWIFT, "PUT", api.path_of(world.name, name), data=b"data")
            return await api.headers_of(cloud, world.name)

    assert world.run(fill_and_look("a b/c?d#e%41", "zürich"))["x-container-object-count"] == "2"
    world.down()
    assert world.run(fill_and_look()) is None
