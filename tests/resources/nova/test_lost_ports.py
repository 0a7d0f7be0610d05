"""Readers of a server's address never get an empty value because its port is gone."""

import pytest

from stoker.model.errors import TemplateError
from stoker.resources.neutron.api import PORTS
from tests.support.compute import server
from tests.support.world import attr, hot, ref, resource

INSTANCE = resource("AWS::EC2::Instance", ImageId="cirros", InstanceType="m1.tiny")
SERVERS = {
    "network": (server(networks=[{"network": "private"}]), "first_address"),
    "subnet": (server(networks=[{"subnet": "private-subnet"}]), "first_address"),
    "automatic": (server(networks=None), "first_address"),
    "aws": (INSTANCE, "PrivateIp"),
}


def with_reader(resources, attribute="first_address", name="reader"):
    reader = resource("OS::Heat::Value", value=attr("server", attribute))
    return hot(resources | {name: reader}, {"address": attr(name, "value")})


def ports(runner):
    query = {"device_id": runner.world.ids()["server"]}
    return runner.world.run(runner.cloud.list(PORTS, query))


def lose_only_port(runner, definition, attribute):
    world, template = runner.world, with_reader({"server": definition}, attribute)
    world.up(template)
    before, [port] = world.ids(), ports(runner)
    runner.send("compute", "DELETE", f"/servers/{before['server']}/os-interface/{port['id']}")
    runner.until(lambda: not ports(runner))
    if runner.get_object("network", "port", port["id"]):  # Nova deletes only its own ports.
        runner.send("network", "DELETE", f"/ports/{port['id']}")
    assert world.changes(template) == {"server": "update", "reader": "update"}
    outputs, [port] = world.up(template), ports(runner)
    assert outputs == {"address": port["fixed_ips"][0]["ip_address"]}
    assert (world.drift(), world.changes(template), world.ids()) == ([], {}, before)


@pytest.mark.parametrize("case", SERVERS)
def test_a_deleted_port_is_created_again_and_readers_follow(runner, case):
    lose_only_port(runner, *SERVERS[case])


@pytest.mark.full
@pytest.mark.timeout(300)
@pytest.mark.parametrize("case", ["network", "subnet"])
def test_a_deleted_port_is_created_again_anywhere(anywhere, case):
    lose_only_port(anywhere, *SERVERS[case])


def test_a_port_that_was_detached_by_hand_is_left_so_and_readers_keep_its_address(runner):
    resources = {
        "port": resource("OS::Neutron::Port", network="private"),
        "server": server(networks=[{"port": ref("port")}]),
    }
    world, template = runner.world, with_reader(resources)
    outputs, ids = world.up(template), world.ids()
    runner.send("compute", "DELETE", f"/servers/{ids['server']}/os-interface/{ids['port']}")
    world.sleep(5)
    plan = world.plan(template)
    assert (plan.changes, [drift.resource for drift in plan.drift]) == ([], ["server"])
    assert world.up(template) == outputs
    with pytest.raises(TemplateError, match="lost its ports"):
        world.plan(with_reader(resources, "networks", "new_reader"))
    assert world.up(template, repair=True) == outputs
