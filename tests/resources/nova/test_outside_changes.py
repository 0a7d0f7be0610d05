"""Servers and volumes that someone else has grown or labelled."""

import pytest

from stoker.model.errors import TemplateError
from stoker.sandbox import Fault
from tests.support.compute import network, server
from tests.support.world import hot, ref, resource, source_of

NOVA, CINDER = "compute", "block-storage"


def volume(size=1, **properties):
    return hot({"volume": resource("OS::Cinder::Volume", size=size, **properties)})


def grow(runner, size):
    runner.world.up(volume())
    body = {"os-extend": {"new_size": size}}
    runner.send(CINDER, "POST", f"/volumes/{runner.world.ids()['volume']}/action", body)
    runner.until(
        lambda: (runner.volume()["size"], runner.volume()["status"]) == (size, "available")
    )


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


def test_a_repair_that_the_cloud_ignores_fails(runner, monkeypatch):
    runner.world.up(volume(description="ours"))
    path = f"/volumes/{runner.world.ids()['volume']}"
    runner.send(CINDER, "PUT", path, {"volume": {"description": "theirs"}})
    send = runner.wire.send

    async def ignore_writes(method, url, headers, body):
        return await send(
            *(("GET", url, headers, None) if method == "PUT" else (method, url, headers, body))
        )

    monkeypatch.setattr(runner.wire, "send", ignore_writes)
    (failure,) = runner.world.try_up(volume(description="ours"), repair=True).failures
    assert "description still differs" in failure.message


@pytest.mark.parametrize("name", [None, "named"])
def test_metadata_that_the_provider_adds_at_boot_stays(runner, monkeypatch, name):
    send = runner.wire.send

    async def add_a_key(method, url, headers, body):
        if method == "POST" and url.endswith("/servers"):
            body = body.replace(b'"ours"', b'"billing": "hourly", "ours"')
        return await send(method, url, headers, body)

    monkeypatch.setattr(runner.wire, "send", add_a_key)
    runner.world.up(hot({"server": server(name=name, metadata={"ours": "1"})}))
    assert runner.server()["metadata"] == {"ours": "1", "billing": "hourly"}
    assert runner.world.drift() == []


def test_an_update_removes_only_the_templates_own_labels(anywhere):
    def labelled(key):
        disk = resource("OS::Cinder::Volume", size=1, metadata={key: "1"})
        net = resource("OS::Neutron::Net", tags=[key])
        return hot({"server": server(metadata={key: "1"}, tags=[key]), "volume": disk, "net": net})

    runner, theirs = anywhere, {"metadata": {"provider:billing": "hourly"}}
    runner.world.up(labelled("old key"))
    ids = runner.world.ids()
    runner.send(NOVA, "POST", f"/servers/{ids['server']}/metadata", theirs)
    runner.send(
        NOVA, "PUT", f"/servers/{ids['server']}/tags", {"tags": ["old key", "theirs"]}, "2.26"
    )
    runner.send(CINDER, "POST", f"/volumes/{ids['volume']}/metadata", theirs)
    runner.send("network", "PUT", f"/networks/{ids['net']}/tags", {"tags": ["old key", "theirs"]})
    assert {p.name for each in runner.world.drift() for p in each.properties} == {"tags"}
    runner.world.up(labelled("new"))
    wanted = theirs["metadata"] | {"new": "1"}
    assert runner.server()["metadata"] == runner.volume()["metadata"] == wanted
    tags = runner.send(NOVA, "GET", f"/servers/{ids['server']}/tags", version="2.26")["tags"]
    assert (
        sorted(tags)
        == sorted(runner.get_object("network", "network", "net")["tags"])
        == ["new", "theirs"]
    )
    runner.world.up(labelled("new"), repair=True)
    assert runner.server()["metadata"] == runner.volume()["metadata"] == wanted
    assert runner.world.drift() == []


def test_a_listing_that_lags_does_not_make_a_port_look_detached(world):
    world.up(hot(network()))
    world.sleep(60)
    template = hot(network() | {"server": server(networks=[{"network": ref("net")}])})
    always = {"times": float("inf"), "seconds": 5}
    world.sandbox.faults.inject(Fault.STALE_LISTING, service="network", path="/ports", **always)
    world.up(template)
    plan = world.plan(template)
    assert plan.changes == [] and plan.drift == []
