"""`--older-than` leaves an old object that has something new in it."""

import pytest


def container(make):
    make.container("logs", 1)
    return "logs", lambda: make.call("PUT", "/logs/new", service="object-store", data=b"x")


def zone(make):
    id = make.zone("old.example.")["id"]
    record = {"name": "new.old.example.", "type": "A", "records": ["192.0.2.7"]}
    return id, lambda: make.call("POST", f"/zones/{id}/recordsets", record)


def balancer(make):
    made = make.balancer(make.subnet())
    path = f"/lbaas/pools/{made['pools'][0]['id']}/members"
    member = {"member": {"address": "192.0.2.10", "protocol_port": 80}}
    return made["id"], lambda: make.call("POST", path, member)


@pytest.mark.parametrize("build", [container, zone, balancer])
def test_an_object_is_as_new_as_its_newest_part(site, make, build):
    id, add_part = build(make)
    site.sleep(7200)
    add_part()
    site.sleep(60)
    sweep = site.sweep(project="demo", older_than=3600)
    assert [each.reason for each in sweep.objects if each.id == id] == ["it is too new"]
    site.sleep(3600)
    assert id in {each.id for each in site.sweep(project="demo", older_than=3600).having("deleted")}
