"""Each trait that the tests draw at random changes what a client sees."""

import json
from pathlib import Path

import pytest

from stoker.sandbox import Fault
from stoker.sandbox.traits import TRAITS
from tests.support.traits import DRAWN, assume_traits, draw_traits
from tests.support.world import hot, ref, resource

ROOT = "http://public.sandbox.invalid"


@pytest.fixture
def send(world):
    """Sends a request as a client does, and returns the status and the body."""

    def send_request(method, path, body=None):
        content = json.dumps(body).encode() if body else None
        status, replied, reply = world.run(
            world.sandbox.send(method, ROOT + path, headers, content)
        )
        if "x-subject-token" in replied:
            headers["x-auth-token"] = replied["x-subject-token"]
        return status, json.loads(reply) if "json" in replied["content-type"] else reply.decode()

    headers, auth, domain = {}, world.sandbox.credentials()["auth"], {"name": "Default"}
    user = {"name": auth["username"], "password": auth["password"], "domain": domain}
    identity = {"methods": ["password"], "password": {"user": user}}
    scope = {"project": {"name": auth["project_name"], "domain": domain}}
    send_request(
        "POST", "/identity/v3/auth/tokens", {"auth": {"identity": identity, "scope": scope}}
    )
    return send_request


def test_every_trait_is_documented_and_the_drawn_traits_all_come_up():
    manual = (Path(__file__).parents[2] / "docs/sandbox.md").read_text()
    assert [trait for trait in TRAITS if f"`{trait}`" not in manual] == []
    assert {trait for seed in range(50) for trait in draw_traits(seed)} == set(DRAWN)


@pytest.mark.parametrize(
    ("trait", "field", "value"),
    [
        ("no_descriptions", "description", "text"),
        ("no_port_security", "port_security_enabled", True),
        ("no_tags", "tags", []),
        ("few_extensions", "dns_domain", ""),
        ("train", "qinq", False),
    ],
)
def test_a_missing_extension_has_no_attribute(world, send, trait, field, value):
    path = "/network/v2.0/networks"
    assert field in send("GET", path)[1]["networks"][0]
    world.sandbox.assume("trait", trait)
    assert field not in send("GET", path)[1]["networks"][0]
    status, reply = send("POST", path, {"network": {field: value}})
    assert (status, reply["NeutronError"]["message"]) == (
        400,
        f"Unrecognized attribute(s) '{field}'",
    )


@pytest.mark.parametrize(
    ("trait", "path", "status"),
    [
        ("few_extensions", "/network/v2.0/trunks", 404),
        ("few_extensions", "/network/v2.0/extensions/trunk", 404),
        ("strict_policy", "/compute/v2.1/limits", 403),
        ("strict_policy", "/block-storage/v3/limits", 403),
    ],
)
def test_a_trait_takes_a_path_away(world, send, trait, path, status):
    assert send("GET", path)[0] == 200
    world.sandbox.assume("trait", trait)
    assert send("GET", path)[0] == status


def test_train_has_its_own_microversions(world, send):
    world.sandbox.assume("trait", "train")
    paths = ("/compute/", "/block-storage/", "/shared-file-system/")
    newest = [send("GET", path)[1]["versions"][-1]["version"] for path in paths]
    assert newest == ["2.79", "3.59", "2.51"]


def test_tiny_pages_behind_envoy_link_to_the_backend(world, send):
    assume_traits(world.sandbox, ["tiny_pages", "envoy"])
    for path, key in ("/compute/v2.1/flavors", "flavors"), ("/network/v2.0/subnets", "subnets"):
        reply = send("GET", path)[1]
        assert len(reply[key]) == 2
        assert reply[f"{key}_links"][0]["href"].startswith("http://backend.sandbox.invalid/")


def test_envoy_answers_503_for_a_write_that_took_effect(world, send):
    world.sandbox.assume("trait", "envoy")
    world.sandbox.faults.inject(Fault.LOST_REPLY)
    status, text = send("POST", "/network/v2.0/networks", {"network": {}})
    assert (status, "connection termination" in text) == (503, True)
    assert len(world.sandbox.inventory()["network"]) == 1


def test_ovn_adds_ports_that_block_nothing_and_go_with_their_owners(world):
    world.sandbox.assume("trait", "ovn")
    pool = {"pool": ref("pool")}
    resources = {
        "net": resource("OS::Neutron::Net"),
        "subnet": resource("OS::Neutron::Subnet", network=ref("net"), cidr="10.9.0.0/24"),
        "lb": resource("OS::Octavia::LoadBalancer", vip_subnet=ref("subnet")),
        "pool": resource(
            "OS::Octavia::Pool", loadbalancer=ref("lb"), protocol="TCP", lb_algorithm="ROUND_ROBIN"
        ),
        "member": resource("OS::Octavia::PoolMember", address="10.9.0.9", protocol_port=80, **pool),
        "monitor": resource(
            "OS::Octavia::HealthMonitor", type="TCP", delay=5, timeout=5, max_retries=1, **pool
        ),
    }
    world.up(hot(resources))
    owners = {port["name"][:10]: port["device_owner"] for port in world.sandbox.inventory()["port"]}
    assert owners == {
        "": "network:distributed",
        "ovn-lb-vip": "",
        "ovn-lb-hm-": "ovn-lb-hm:distributed",
    }
    world.down()
    assert "port" not in world.sandbox.inventory()
