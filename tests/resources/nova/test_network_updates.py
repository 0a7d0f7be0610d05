"""Updates of rules and gateways that must end as a fresh create would."""

import pytest

from stoker.model.errors import TemplateError
from tests.support.world import hot, ref, resource

pytestmark = pytest.mark.timeout(300)
WEB = {"direction": "egress", "protocol": "tcp", "port_range_min": 443, "port_range_max": 443}


def egress_rule(group, **properties):
    return resource(
        "OS::Neutron::SecurityGroupRule",
        security_group=group,
        direction="egress",
        ethertype="IPv6",
        remote_ip_prefix="::/0",
        **{"protocol": "", **properties},
    )


def rules(runner, stack=None):
    path = f"/security-groups/{runner.world.ids(stack)['group']}"
    held = runner.send("network", "GET", path)["security_group"]["security_group_rules"]
    return sorted((r["ethertype"], r["protocol"] or "", r["description"] or "") for r in held)


def test_a_rule_that_equals_a_default_rule_comes_and_goes(anywhere):
    plain = {"group": resource("OS::Neutron::SecurityGroup")}
    narrow = {"group": resource("OS::Neutron::SecurityGroup", rules=[WEB])}
    rule = {"rule": egress_rule(ref("group"))}
    described = {"rule": egress_rule(ref("group"), description="out")}
    v4, v6, web = ("IPv4", "", ""), ("IPv6", "", ""), ("IPv4", "tcp", "")
    for resources, expected in [
        (plain | rule, [v4, v6]),
        (plain, [v4, v6]),
        (plain | {"rule": egress_rule(ref("group"), protocol="0")}, [v4, v6, ("IPv6", "0", "")]),
        (plain | described, [v4, ("IPv6", "", "out")]),
        (plain, [v4, v6]),
        (plain | rule, [v4, v6]),
        (narrow | rule, [web, v6]),
        (narrow, [web]),
        (narrow | rule, [web, v6]),
        (plain, [v4, v6]),
        (plain | rule, [v4, v6]),
        (narrow, [web]),
    ]:
        anywhere.world.up(hot(resources))
        assert (rules(anywhere), anywhere.world.drift()) == (expected, []), resources


def test_the_default_rule_of_a_foreign_group_outlives_the_stack(runner):
    runner.world.up(hot({"group": resource("OS::Neutron::SecurityGroup")}), name="base")
    runner.world.up(hot({"rule": egress_rule(runner.world.ids("base")["group"])}))
    runner.world.down()
    assert rules(runner, "base") == [("IPv4", "", ""), ("IPv6", "", "")]


def routed(through, **gateway):
    resources = {
        "net": resource("OS::Neutron::Net"),
        "subnet": resource(
            "OS::Neutron::Subnet", network=ref("net"), cidr="10.78.0.0/24", **gateway
        ),
        "router": resource("OS::Neutron::Router"),
    }
    if through == "port":
        address = [{"ip_address": "10.78.0.1"}]
        resources["port"] = resource("OS::Neutron::Port", network=ref("net"), fixed_ips=address)
    if through:
        target = {through: ref(through)}
        resources["link"] = resource("OS::Neutron::RouterInterface", router=ref("router"), **target)
    return hot(resources)


@pytest.mark.parametrize("through", ["subnet", "port"])
def test_a_gateway_is_removed_with_its_interface(anywhere, through):
    def gateway():
        path = f"/subnets/{anywhere.world.ids()['subnet']}"
        return anywhere.send("network", "GET", path)["subnet"]["gateway_ip"]

    anywhere.world.up(routed(through))
    subnet = anywhere.world.ids()["subnet"]
    anywhere.world.up(routed(None, gateway_ip=None))
    assert (gateway(), anywhere.world.ids()["subnet"]) == (None, subnet)
    anywhere.world.up(routed(through, gateway_ip="10.78.0.1"))
    assert gateway() == "10.78.0.1"


@pytest.mark.parametrize(
    ("before", "after"), [({}, {"gateway_ip": None}), ({"gateway_ip": "10.78.0.254"}, {})]
)
def test_the_plan_refuses_to_change_a_gateway_that_a_router_keeps(world, before, after):
    world.up(routed("subnet", **before))
    with pytest.raises(TemplateError, match="while a router holds"):
        world.plan(routed("subnet", **after))
