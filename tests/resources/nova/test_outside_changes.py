"""Servers and volumes that someone else has grown or labelled."""

import pytest

from stoker.model.errors import TemplateError
from tests.support.compute import server
from tests.support.world import hot, resource, source_of

NOVA, CINDER = "compute", "block-storage"


def volume(size=1, **properties):
    return hot({"volume": resource("OS::Cinder::Volume", size=size, **properties)})


def grow(site, size):
    site.world.up(volume())
    body = {"os-extend": {"new_size": size}}
    site.send(CINDER, "POST", f"/volumes/{site.world.ids()['volume']}/action", body)
    site.until(lambda: (site.volume()["size"], site.volume()["status"]) == (size, "available"))


def test_a_repair_refuses_to_shrink_a_volume(anywhere):
    grow(anywhere, 3)
    (drift,) = anywhere.world.drift()
    assert "put 3 in the template" in drift.obstacles[0]
    for size, repair in [(1, True), (2, True), (2, False)]:
        with pytest.raises(TemplateError, match="cannot shrink a volume, and this one has 3 GB"):
            anywhere.world.plan(volume(size), repair=repair)
    anywhere.world.up(volume(description="still possible"))
    anywhere.world.up(volume(3), repair=True)
    assert anywhere.world.drift() == []


def test_an_adopted_volume_is_not_said_to_shrink(anywhere):
    grow(anywhere, 2)
    world = anywhere.world
    id = world.ids()["volume"]
    world.stacks.state.forget(world.name, "volume")
    drift = world.run(world.stacks.state.adopt(world.name, "volume", id, source_of(volume())))
    assert "cannot shrink" in drift.obstacles[0]
    with pytest.raises(TemplateError, match="cannot shrink"):
        world.plan(volume())
    world.up(volume(2))
    assert (world.ids()["volume"], world.drift()) == (id, [])


def test_a_repair_that_the_cloud_ignores_fails(site, monkeypatch):
    site.world.up(volume(description="ours"))
    path = f"/volumes/{site.world.ids()['volume']}"
    site.send(CINDER, "PUT", path, {"volume": {"description": "theirs"}})
    send = site.wire.send

    async def ignore_writes(method, url, headers, body):
        return await send(
            *(("GET", url, headers, None) if method == "PUT" else (method, url, headers, body))
        )

    monkeypatch.setattr(site.wire, "send", ignore_writes)
    (failure,) = site.world.try_up(volume(description="ours"), repair=True).failures
    assert "description still differs" in failure.message


@pytest.mark.parametrize("name", [None, "named"])
def test_metadata_that_the_provider_adds_at_boot_stays(site, monkeypatch, name):
    send = site.wire.send

    async def add_a_key(method, url, headers, body):
        if method == "POST" and url.endswith("/servers"):
            body = body.replace(b'"ours"', b'"billing": "hourly", "ours"')
        return await send(method, url, headers, body)

    monkeypatch.setattr(site.wire, "send", add_a_key)
    site.world.up(hot({"server": server(name=name, metadata={"ours": "1"})}))
    assert site.server()["metadata"] == {"ours": "1", "billing": "hourly"}
    assert site.world.drift() == []


def test_an_update_removes_only_the_templates_own_labels(anywhere):
    def labelled(key):
        disk = resource("OS::Cinder::Volume", size=1, metadata={key: "1"})
        net = resource("OS::Neutron::Net", tags=[key])
        return hot({"server": server(metadata={key: "1"}, tags=[key]), "volume": disk, "net": net})

    site, theirs = anywhere, {"metadata": {"provider:billing": "hourly"}}
    site.world.up(labelled("old key"))
    ids = site.world.ids()
    site.send(NOVA, "POST", f"/servers/{ids['server']}/metadata", theirs)
    site.send(
        NOVA, "PUT", f"/servers/{ids['server']}/tags", {"tags": ["old key", "theirs"]}, "2.26"
    )
    site.send(CINDER, "POST", f"/volumes/{ids['volume']}/metadata", theirs)
    site.send("network", "PUT", f"/networks/{ids['net']}/tags", {"tags": ["old key", "theirs"]})
    assert {p.name for each in site.world.drift() for p in each.properties} == {"tags"}
    site.world.up(labelled("new"))
    wanted = theirs["metadata"] | {"new": "1"}
    assert site.server()["metadata"] == site.volume()["metadata"] == wanted
    tags = site.send(NOVA, "GET", f"/servers/{ids['server']}/tags", version="2.26")["tags"]
    assert (
        sorted(tags) == sorted(site.look("network", "network", "net")["tags"]) == ["new", "theirs"]
    )
    site.world.up(labelled("new"), repair=True)
    assert site.server()["metadata"] == site.volume()["metadata"] == wanted
    assert site.world.drift() == []
