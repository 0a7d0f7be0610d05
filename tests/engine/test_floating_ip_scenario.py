"""A template with 19 resources, no DependsOn, and floating IP associations that need a router."""

import json
import random

import pytest

from tests.support.world import source_of

pytestmark = pytest.mark.shared

PARAMETERS = {"KeyName": "default", "ExtNetUuid": "public"}


@pytest.fixture
def case(shared):
    return shared / "scenarios" / "floating-ips.json"


def up_and_down(world, template):
    world.up(template, parameters=PARAMETERS)
    assert list(world.states().values()) == ["CREATE_COMPLETE"] * 19
    ids, cloud = world.ids(), world.sandbox.inventory()
    ports = {port["id"]: port for port in cloud["port"]}
    assert ports[ids["Client1Port"]]["security_groups"] == [ids["MinimalSecurityGroup"]]
    assert {address["port_id"] for address in cloud["floatingip"]} == {
        ids[name] for name in ("DNSServerPort", "Client1Port", "Client2Port")
    }
    assert world.changes(template, parameters=PARAMETERS) == {}
    world.down()
    assert world.sandbox.inventory() == {}
    assert world.sandbox.requests.refused_writes == []


def test_the_file_works_unedited(world, case):
    up_and_down(world, case)


@pytest.mark.parametrize("seed", range(5))
def test_the_order_in_the_file_does_not_matter(world, case, seed):
    template = json.loads(case.read_text())
    resources = list(template["Resources"].items())
    random.Random(seed).shuffle(resources)
    up_and_down(world, {**template, "Resources": dict(resources)})


def test_repeated_depends_on_keys_are_merged(world, case):
    needs = ["router_interface_private", "router_gateway_external", "DNSServer"]
    opening = '"floating_ip_assoc_DNSserver": {'
    text = json.dumps(json.loads(case.read_text()))
    text = text.replace(opening, opening + "".join(f'"DependsOn": "{n}", ' for n in needs))
    world.up(source_of(text, PARAMETERS))
    resources = world.stacks.resources("demo")
    required = [
        r.resource_name for r in resources if "floating_ip_assoc_DNSserver" in r.required_by
    ]
    assert set(needs) <= set(required)


@pytest.mark.lab
def test_on_real_openstack(lab_world, case, caplog):
    with caplog.at_level("DEBUG", "stoker.cloud"):
        lab_world.up(case, parameters=PARAMETERS)
        assert list(lab_world.states().values()) == ["CREATE_COMPLETE"] * 19
        assert lab_world.drift() == []
        lab_world.down()
    writes = [m for m in caplog.messages if m.startswith(("POST", "PUT", "DELETE"))]
    assert len(writes) > 38
    assert [write for write in writes if " -> 2" not in write] == []
