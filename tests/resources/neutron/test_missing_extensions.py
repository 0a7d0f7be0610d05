"""On a Neutron that lacks an extension, a stack either works or is refused before any write."""

import pytest

from stoker.sandbox import Fault
from stoker.stacks import StokerError
from tests.support.world import hot, ref, resource

NET = "OS::Neutron::Net"


@pytest.mark.parametrize(
    ("trait", "extension", "definition"),
    [
        ("no_tags", "standard-attr-tag", resource(NET, tags=["blue"])),
        ("no_port_security", "port-security", resource(NET, port_security_enabled=False)),
        ("few_extensions", "dns-integration", resource(NET, dns_domain="example.org.")),
        ("few_extensions", "qos", resource("OS::Neutron::QoSPolicy")),
        ("train", "stateful-security", resource("OS::Neutron::SecurityGroup", stateful=False)),
        (
            "no_descriptions",
            "standard-attr-description",
            resource("OS::Neutron::FloatingIP", floating_network="public"),
        ),
    ],
)
def test_the_plan_names_the_missing_extension(world, trait, extension, definition):
    world.sandbox.assume("trait", trait)
    with pytest.raises(StokerError, match=f"needs Neutron's extension {extension}"):
        world.try_up(hot({"first": resource(NET), "second": definition}))
    assert [write for write in world.sandbox.requests.writes if write.service != "identity"] == []


def test_values_that_ask_for_nothing_need_no_extension(world):
    for trait in ("no_tags", "few_extensions"):
        world.sandbox.assume("trait", trait)
    group = resource("OS::Neutron::SecurityGroup", stateful=True)
    world.up(hot({"net": resource(NET, tags=[], dns_domain=""), "group": group}))
    assert world.drift() == []


@pytest.mark.parametrize("fault", [Fault.LOST_REPLY, Fault.LATE])
def test_named_objects_are_created_once_where_there_are_no_descriptions(world, fault):
    sandbox = world.sandbox
    sandbox.assume("trait", "no_descriptions")
    foreign = sandbox.call("network", "POST", "/v2.0/networks", {"network": {"name": "web"}})
    for path in ("/networks$", "/ports$"):
        sandbox.faults.inject(fault, method="POST", path=path, seconds=0.5)
    port = resource("OS::Neutron::Port", name="vip", network=ref("net"))
    world.up(hot({"net": resource(NET, name="web"), "port": port}))
    sandbox.land_late_requests()

    inventory = sandbox.inventory()
    assert [network["name"] for network in inventory["network"]] == ["web", "web"]
    assert [port["name"] for port in inventory["port"]] == ["vip"]
    world.down()
    assert [network["id"] for network in sandbox.inventory()["network"]] == [
        foreign["network"]["id"]
    ]
