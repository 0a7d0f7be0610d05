"""A plan names the ways in from outside that it adds or widens."""

import pytest

from tests.support.world import attr, hot, ref, resource, unknown_value

SSH = {"protocol": "tcp", "port_range_min": 22, "port_range_max": 22}
LOW = SSH | {"port_range_min": 20, "port_range_max": 30}
PRIVATE = {"remote_ip_prefix": "10.0.0.0/8"}


def exposure(world, resources, **given):
    changes = world.plan(hot(resources), **given).changes
    return {change.resource: change.exposure for change in changes if change.exposure}


def group(*rules):
    return {"group": resource("OS::Neutron::SecurityGroup", rules=list(rules))}


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ([], [SSH], ["opens tcp/22 to 0.0.0.0/0"]),
        (
            [SSH],
            [SSH | {"ethertype": "IPv6", "remote_ip_prefix": "::/0"}],
            ["opens tcp/22 to ::/0"],
        ),
        ([SSH | PRIVATE], [SSH | {"remote_ip_prefix": "0.0.0.0/0"}], ["opens tcp/22 to 0.0.0.0/0"]),
        ([SSH], [LOW], ["opens tcp/20-30 to 0.0.0.0/0"]),
        ([SSH], [SSH, {"protocol": "icmp"}], ["opens all icmp to 0.0.0.0/0"]),
        ([SSH], [{"direction": "ingress"}], ["opens all traffic to 0.0.0.0/0"]),
        ([LOW], [SSH | {"protocol": "6"}], None),
        ([], [SSH | PRIVATE, SSH | {"direction": "egress"}], None),
        ([], [SSH | {"remote_mode": "remote_group_id"}], None),
    ],
)
def test_a_groups_rules(world, before, after, expected):
    world.up(hot(group(*before)))
    assert exposure(world, group(*after)).get("group") == expected


def test_a_replaced_rule_is_compared_with_all_of_its_properties(world):
    def template(**rule):
        separate = resource("OS::Neutron::SecurityGroupRule", security_group=ref("group"), **rule)
        return group() | {"rule": separate}

    world.up(hot(template(**SSH)))
    assert exposure(world, template(**LOW)) == {"rule": ["opens tcp/20-30 to 0.0.0.0/0"]}
    assert exposure(world, template(**SSH, description="new")) == {}


def test_aws_rules_and_unknown_values(world):
    rule = {"IpProtocol": "tcp", "FromPort": "80", "ToPort": "80", "CidrIp": "0.0.0.0/0"}
    later = attr("later", "value")
    rules = [rule, rule | {"ToPort": later}, rule | {"FromPort": "1", "CidrIp": later}]
    aws = resource("AWS::EC2::SecurityGroup", GroupDescription="d", SecurityGroupIngress=rules)
    assert exposure(world, {"later": unknown_value("9"), "aws": aws}) == {
        "aws": ["opens tcp/80 to 0.0.0.0/0", "opens ports that are not known yet to 0.0.0.0/0"]
    }


def test_floating_ips_and_port_security(world):
    floating = resource("OS::Neutron::FloatingIP", floating_network="public")
    before = {
        "port": resource("OS::Neutron::Port", network="private"),
        "a": floating,
        "b": floating,
    }
    assert exposure(world, before) == {}
    world.up(hot(before))
    nic = {"network": "private", "floating_ip": ref("b")}
    nic["port_extra_properties"] = {"port_security_enabled": False}
    after = before | {
        "port": resource("OS::Neutron::Port", network="private", port_security_enabled=False),
        "join": resource(
            "OS::Neutron::FloatingIPAssociation", floatingip_id=ref("a"), port_id=ref("port")
        ),
        "server": resource("OS::Nova::Server", image="cirros", flavor="m1.tiny", networks=[nic]),
    }
    assert exposure(world, after) == {
        "port": ["switches port security off"],
        "join": ["binds a floating IP"],
        "server": ["binds a floating IP", "switches port security off"],
    }


def test_a_repair_that_opens_a_rule_again(world):
    template = group(SSH, SSH | {"protocol": "udp"})
    world.up(hot(template))
    rules = world.sandbox.call("network", "GET", "/v2.0/security-group-rules?protocol=udp")
    [closed] = rules["security_group_rules"]
    world.sandbox.call("network", "DELETE", f"/v2.0/security-group-rules/{closed['id']}")
    assert exposure(world, template, repair=True) == {"group": ["opens udp/22 to 0.0.0.0/0"]}


def test_a_hidden_port_is_masked(world):
    hidden = {"get_param": "port"}
    template = hot(
        group(SSH | {"port_range_min": hidden, "port_range_max": hidden}),
        parameters={"port": {"type": "number", "hidden": True, "default": 48213}},
    )
    assert world.plan(template).changes[0].exposure == ["opens tcp/****** to 0.0.0.0/0"]
