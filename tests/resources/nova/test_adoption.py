"""Objects that were made by hand, and are adopted with a template that does not quite fit."""

import pytest

from stoker.model.errors import Refused, TemplateError
from tests.support.compute import server
from tests.support.world import attr, hot, ref, resource, source_of

REAL, WRONG = "10.50.0.0/24", "10.99.0.0/24"


def network(cidr, **more):
    subnet = resource("OS::Neutron::Subnet", network=ref("net"), cidr=cidr, **more)
    port = resource("OS::Neutron::Port", network=ref("net"), fixed_ips=[{"subnet": ref("sub")}])
    resources = {"net": resource("OS::Neutron::Net"), "sub": subnet, "port": port}
    return hot(resources, {"cidr": attr("sub", "cidr")})


def adopt(world, made_with, adopted_with):
    """Returns the objects' IDs, and the differences that each adoption reported."""
    world.up(made_with)
    ids, reported = world.ids(), {}
    for path in made_with["resources"]:
        world.stacks.state.forget(world.name, path)
    for path in made_with["resources"]:
        source = source_of(adopted_with)
        if drift := world.run(world.stacks.state.adopt(world.name, path, ids[path], source)):
            reported[path] = {each.name: each.after for each in drift.properties}
    return ids, reported


def test_an_adopted_subnet_keeps_its_real_range(anywhere):
    world = anywhere.world
    ids, reported = adopt(world, network(REAL), network(WRONG))
    assert reported == {"sub": {"cidr": REAL}}
    with pytest.raises(TemplateError, match="another cidr"):
        world.up(network(WRONG))
    assert world.changes(network(REAL)) == {}
    assert world.up(network(REAL)) == {"cidr": REAL}
    assert (world.ids(), world.drift()) == (ids, [])
    assert world.changes(network(WRONG))["sub"] == "replace"


def test_an_adopted_subnet_is_replaced_on_request(runner):
    adopt(runner.world, network(REAL), network(WRONG))
    assert runner.world.up(network(WRONG), replace=["sub"]) == {"cidr": WRONG}
    assert runner.get_object("network", "subnet", "sub")["cidr"] == WRONG


def test_an_update_starts_from_the_adopted_value(runner):
    world = runner.world
    adopt(world, network(REAL, name="by hand"), network(REAL, name="ours"))
    assert world.changes(network(REAL, name="by hand")) == {}
    world.up(network(REAL, name="ours"))
    assert runner.get_object("network", "subnet", "sub")["name"] == "ours"


def test_an_adopted_server_with_another_key_is_not_replaced(anywhere):
    world, key = anywhere.world, resource("OS::Nova::KeyPair", name=anywhere.world.name)
    world.up(hot({"key": key}), name=f"{world.name}-key")
    try:
        keyless, keyed = hot({"vm": server()}), hot({"vm": server(key_name=world.name)})
        ids, reported = adopt(world, keyless, keyed)
        assert reported == {"vm": {"key_name": None}}
        with pytest.raises(TemplateError, match="another key_name"):
            world.up(keyed, allow_data_loss=True)
        assert (world.changes(keyless), world.ids()) == ({}, ids)
    finally:
        world.down(name=f"{world.name}-key")


def test_a_subnet_of_another_network_is_not_adopted(runner):
    world = runner.world
    world.up(network(REAL), only=["net"])
    other = runner.send("network", "POST", "/networks", {"network": {}})["network"]["id"]
    fields = {"network_id": other, "cidr": REAL, "ip_version": 4}
    id = runner.send("network", "POST", "/subnets", {"subnet": fields})["subnet"]["id"]
    with pytest.raises(Refused, match="network is not net"):
        world.run(world.stacks.state.adopt(world.name, "sub", id, source_of(network(REAL))))


def test_writing_down_a_value_that_the_cloud_chose_replaces_nothing(anywhere):
    world = anywhere.world
    world.up(hot({"vm": server()}))
    ids, sent = world.ids(), len(anywhere.wire.writes)
    zone = anywhere.server("vm")["OS-EXT-AZ:availability_zone"]
    for template in hot({"vm": server(availability_zone=zone)}), hot({"vm": server()}):
        assert world.changes(template) == {"vm": "update"}
        world.up(template)
        assert world.changes(template) == {}
    assert world.ids() == ids
    assert [url for _, url, *_ in anywhere.wire.writes[sent:] if "/servers" in url] == []
