"""`--older-than` leaves an old object that has something new in it."""

import pytest


def container(create):
    create.container("logs", 1)
    return "logs", lambda: create.call("PUT", "/logs/new", service="object-store", data=b"x")


def zone(create):
    id = create.zone("old.example.")["id"]
    record = {"name": "new.old.example.", "type": "A", "records": ["192.0.2.7"]}
    return id, lambda: create.call("POST", f"/zones/{id}/recordsets", record)


def balancer(create):
    made = create.balancer(create.subnet())
    path = f"/lbaas/pools/{made['pools'][0]['id']}/members"
    member = {"member": {"address": "192.0.2.10", "protocol_port": 80}}
    return made["id"], lambda: create.call("POST", path, member)


@pytest.mark.parametrize("build", [container, zone, balancer])
def test_an_object_is_as_new_as_its_newest_part(world, create, build):
    id, add_part = build(create)
    world.sleep(7200)
    add_part()
    world.sleep(60)
    sweep = world.sweep(project="demo", older_than=3600)
    assert [swept.reason for swept in sweep.objects if swept.id == id] == ["it is too new"]
    world.sleep(3600)
    assert id in {
        swept.id for swept in world.sweep(project="demo", older_than=3600).having("deleted")
    }
