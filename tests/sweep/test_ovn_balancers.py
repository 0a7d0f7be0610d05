"""The ports of Octavia's OVN provider are the load balancer's, and not a stranger's."""

import json

import pytest

from tests.support.world import hot, ref, resource
from tests.sweep.stacks import NETWORK, named

BALANCED = hot(NETWORK | {"lb": resource("OS::Octavia::LoadBalancer", vip_subnet=ref("subnet"))})
NO_BALANCER = "11111111-1111-4111-8111-111111111111"


@pytest.fixture(params=["owned VIP port", "VIP port with no owner"])
def site(site, request):
    """The sandbox shows its ports as the OVN provider makes them."""
    send = site.sandbox.send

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

    site.sandbox.send = as_ovn
    return site


def health_check_port(site):
    ids = site.ids()
    return site.make.port({"network_id": ids["net"]}, name=f"ovn-lb-hm-{ids['subnet']}")["id"]


def test_they_block_nothing_and_a_sweep_that_spares_the_stack_leaves_them(site):
    site.up(BALANCED)
    health_check_port(site)
    assert site.foresee().blockers == {}
    before = site.left()["port"]
    site.sweep(project="demo")
    assert before <= site.left()["port"]


def test_a_foreign_load_balancer_is_named_and_not_its_ports(site, make):
    site.up(hot(NETWORK))
    balancer = make.balancer({"id": site.ids()["subnet"]})["id"]
    health_check_port(site)
    assert named(site.try_down()) == {balancer}


def test_a_kept_load_balancer_keeps_them(site, make):
    subnet = make.subnet()
    balancer = make.balancer(subnet)
    probe = make.port(subnet, name=f"ovn-lb-hm-{subnet['id']}")["id"]
    site.sweep(project="demo", keep=[balancer["id"]])
    assert {probe, balancer["vip_port_id"]} <= site.left()["port"]


def test_those_that_a_deleted_load_balancer_left_are_plain_ports(site, make):
    site.up(hot(NETWORK))
    vip = make.port({"network_id": site.ids()["net"]}, name=f"ovn-lb-vip-{NO_BALANCER}")["id"]
    ports = {vip, health_check_port(site)}
    assert named(site.try_down()) == ports
    site.down(remove_blockers=sorted(ports))
    assert site.left() == {}
