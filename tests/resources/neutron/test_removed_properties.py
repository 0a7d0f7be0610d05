"""Removals that involve more than one property, or that the plan refuses."""

import pytest

from stoker.model.errors import TemplateError
from tests.support.world import attr, hot, ref, resource


def subnet(cidr, **properties):
    version = 6 if ":" in cidr else 4
    sub = resource(
        "OS::Neutron::Subnet", network=ref("net"), cidr=cidr, ip_version=version, **properties
    )
    outputs = {name: attr("sub", name) for name in ("gateway_ip", "allocation_pools")}
    return hot({"net": resource("OS::Neutron::Net"), "sub": sub}, outputs)


def network(**value_specs):
    net = resource("OS::Neutron::Net", value_specs=value_specs)
    return hot({"net": net}, {"mtu": attr("net", "mtu")})


@pytest.mark.parametrize(
    ("cidr", "prefix"), [("10.64.0.0/24", "10.64.0."), ("2001:db8::/64", "2001:db8::")]
)
def test_a_subnet_gets_its_default_gateway_and_pools_back(world, cidr, prefix):
    pools = [{"start": f"{prefix}10", "end": f"{prefix}20"}]
    world.up(subnet(cidr, gateway_ip=f"{prefix}5", allocation_pools=pools))
    assert world.up(subnet(cidr)) == world.up(subnet(cidr), name="fresh")


def test_a_value_spec_returns_to_the_value_that_it_replaced(world):
    default = world.up(network())
    assert world.up(network(mtu=1300)) == {"mtu": 1300}
    assert world.up(network()) == default


def test_a_value_spec_with_an_unknown_default_cannot_be_taken_out(world):
    world.up(network(mtu=1300))
    with pytest.raises(TemplateError, match="mtu in value_specs cannot be taken out"):
        world.plan(network())


def test_a_named_metering_label_loses_its_description(admin_world):
    for given in ({"description": "old"}, {}):
        admin_world.up(hot({"label": resource("OS::Neutron::MeteringLabel", name="a", **given)}))
    assert [each["description"] for each in admin_world.sandbox.inventory()["metering_label"]] == [
        ""
    ]
