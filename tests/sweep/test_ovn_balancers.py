"""The ports of Octavia's OVN provider belong to the load balancer, and are not foreign ports."""

import json

import pytest

from tests.support.teardown_stacks import NETWORK, named
from tests.support.world import hot, ref, resource

BALANCED = hot(NETWORK | {"lb": resource("OS::Octavia::LoadBalancer", vip_subnet=ref("subnet"))})
NO_BALANCER = "11111111-1111-4111-8111-111111111111"


@pytest.fixture(params=["owned VIP port", "VIP port with no owner"])
def world(world, request):
    """The sandbox shows its ports as the OVN provider makes them."""
    send = world.sandbox.send

    async def as_ovn(method, url, headers, body):
        status, headers, body = await send(method, url, headers, body)
        if method != "GET" or "/ports" not in url or status != 200:
            return status, headers, body
        shown = json.loads(body)
        for port in shown["ports"] if "ports" in shown else [shown["port"]]:
            if port["device_owner"] == "Octavia":
                port["name"] = f"ovn-lb-vip-{port['device_id'].removeprefix('lb-')}"
                if request.param == "VIP port with no owner":
                    port.update(device_owner="", device_id="")
            elif port["name"].startswith("ovn-lb-hm-"):
                port.update(device_owner="ovn-lb-hm:distributed", device_id=port["name"])
        return status, headers, json.dumps(shown).encode()

    world.sandbox.send = as_ovn
    return world


def health_check_port(world):
    ids = world.ids()
    return world.create.port({"network_id": ids["net"]}, name=f"ovn-lb-hm-{ids['subnet']}")["id"]


def test_the_ports_block_nothing_and_a_sweep_that_keeps_the_stack_leaves_them(world):
    world.up(BALANCED)
    health_check_port(world)
    assert world.plan_down().blockers == {}
    before = world.left()["port"]
    world.sweep(project="demo")
    assert before <= world.left()["port"]


def test_a_foreign_load_balancer_is_named_and_not_its_ports(world, create):
    world.up(hot(NETWORK))
    balancer = create.balancer({"id": world.ids()["subnet"]})["id"]
    health_check_port(world)
    assert named(world.try_down()) == {balancer}


def test_a_kept_load_balancer_keeps_them(world, create):
    subnet = create.subnet()
    balancer = create.balancer(subnet)
    probe = create.port(subnet, name=f"ovn-lb-hm-{subnet['id']}")["id"]
    world.sweep(project="demo", keep=[balancer["id"]])
    assert {probe, balancer["vip_port_id"]} <= world.left()["port"]


def test_ports_that_a_deleted_load_balancer_left_are_plain_ports(world, create):
    world.up(hot(NETWORK))
    vip = create.port({"network_id": world.ids()["net"]}, name=f"ovn-lb-vip-{NO_BALANCER}")["id"]
    ports = {vip, health_check_port(world)}
    assert named(world.try_down()) == ports
    world.down(remove_blockers=sorted(ports))
    assert world.left() == {}
