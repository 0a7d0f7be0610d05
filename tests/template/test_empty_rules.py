"""A value that turns out empty must not open a rule to every address, protocol or port."""

import pytest

from stoker.model.errors import TemplateError
from tests.support.rest import Client, LabTransport
from tests.support.world import attr, hot, ref, resource

GROUP = "OS::Neutron::SecurityGroup"
SSH = {"protocol": "tcp", "port_range_min": 22, "port_range_max": 22}
NULL_PORTS = {"port_range_min": None, "port_range_max": None}


def inline(**fields):
    return {"group": resource(GROUP, rules=[SSH | fields])}


def separate(**fields):
    rule = resource(f"{GROUP}Rule", security_group=ref("group"), **SSH | fields)
    return {"group": resource(GROUP), "rule": rule}


EMPTY = [
    pytest.param(form(**{name: empty}), id=f"{form.__name__}-{name}-{empty}")
    for form, name in [
        (inline, "remote_ip_prefix"),
        (inline, "remote_group_id"),
        (inline, "protocol"),
        (separate, "remote_ip_prefix"),
        (separate, "remote_group"),
    ]
    for empty in (None, "")
]


def ingress_rules(world):
    rules = world.sandbox.call("network", "GET", "/v2.0/security-group-rules")
    id = world.ids()["group"]
    return [
        rule
        for rule in rules["security_group_rules"]
        if rule["security_group_id"] == id and rule["direction"] == "ingress"
    ]


@pytest.mark.parametrize("resources", EMPTY)
def test_an_empty_restriction_is_refused_before_any_write(world, resources):
    with pytest.raises(TemplateError, match="would lift this restriction"):
        world.up(hot(resources))
    assert world.sandbox.requests.writes == []


@pytest.mark.heat
@pytest.mark.parametrize("resources", EMPTY)
def test_heat_refuses_an_empty_restriction(lab_clouds, resources):
    body = {"stack_name": "empty", "template": hot(resources)}
    reply = Client(LabTransport(lab_clouds), "lab").request(
        "orchestration", "POST", "/stacks/preview", body
    )
    assert reply.status == 400 and "Property error" in reply.json["error"]["message"]


def test_a_firewall_rule_with_a_null_address_is_refused(world):
    rule = resource("OS::Neutron::FirewallRule", action="allow", source_ip_address=None)
    with pytest.raises(TemplateError, match="would lift this restriction"):
        world.up(hot({"rule": rule}))


@pytest.mark.parametrize("form", [inline, separate])
def test_a_missing_attribute_path_opens_no_rule(world, form):
    resources = form(remote_ip_prefix=attr("net", "subnets", 0))
    outcome = world.try_up(hot(resources | {"net": resource("OS::Neutron::Net")}))
    assert "would lift this restriction" in outcome.reason
    assert "group" not in world.ids() or ingress_rules(world) == []


@pytest.mark.parametrize("form", [inline, separate])
def test_null_ports_do_not_open_every_port(world, form):
    assert "port 0" in world.try_up(hot(form(**NULL_PORTS))).reason
    assert ingress_rules(world) == []


@pytest.mark.parametrize("form", [inline, separate])
def test_an_if_with_no_second_branch_leaves_the_range_out(world, form):
    template = hot(form(remote_ip_prefix={"if": [False, "192.0.2.0/24"]}))
    world.up(template | {"heat_template_version": "2021-04-16"})
    assert [rule["remote_ip_prefix"] for rule in ingress_rules(world)] == [None]


def ec2_group(**source):
    rule = {"IpProtocol": "tcp", "FromPort": "22", "ToPort": "22"} | source
    return resource("AWS::EC2::SecurityGroup", GroupDescription="ssh", SecurityGroupIngress=[rule])


@pytest.mark.parametrize(
    "source", [{"CidrIp": ""}, {"CidrIp": None}, {"SourceSecurityGroupId": ""}]
)
def test_an_aws_rule_with_an_empty_source_is_refused(world, source):
    with pytest.raises(TemplateError, match="would admit every address"):
        world.up(hot({"group": ec2_group(**source)}))
    assert world.sandbox.requests.writes == []


@pytest.mark.parametrize("empty", [None, ""])
def test_an_aws_rule_with_a_source_group_needs_no_range(world, empty):
    group = ec2_group(CidrIp=empty, SourceSecurityGroupId=ref("peers"))
    world.up(hot({"group": group, "peers": resource(GROUP)}))
    assert [rule["remote_group_id"] for rule in ingress_rules(world)] == [world.ids()["peers"]]


def test_an_aws_rule_with_an_empty_protocol_is_refused(world):
    with pytest.raises(TemplateError, match="would lift this restriction"):
        world.up(hot({"group": ec2_group(CidrIp="192.0.2.0/24", IpProtocol="")}))
