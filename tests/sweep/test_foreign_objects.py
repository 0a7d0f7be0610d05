"""What belongs to no stack is neither deleted with a stack's object nor cut off by it."""

import pytest

from stoker.stacks import TemplateError
from tests.support.world import hot, ref, resource
from tests.sweep.shared_objects import ROUTED, ZONE
from tests.sweep.stacks import NETWORK, named, server


def record_set(make, zone):
    body = {"name": "www.shared.example.", "type": "A", "records": ["192.0.2.7"]}
    return make.call("POST", f"/zones/{zone}/recordsets", body)["id"]


def unused_subnet(make, network):
    return make.neutron("subnet", network_id=network, cidr="10.9.0.0/24", ip_version=4)["id"]


def rule_of_another_group(make, group):
    theirs = make.neutron("security_group", name="theirs")["id"]
    fields = {"security_group_id": theirs, "remote_group_id": group, "direction": "ingress"}
    return make.neutron("security_group_rule", **fields)["id"]


@pytest.mark.parametrize(
    ("host", "add"),
    [
        (ZONE, record_set),
        (NETWORK["net"], unused_subnet),
        (resource("AWS::EC2::VPC", CidrBlock="10.9.0.0/16"), unused_subnet),
        (resource("OS::Neutron::SecurityGroup"), rule_of_another_group),
    ],
)
def test_what_the_cloud_would_delete_unasked_is_a_blocker(site, make, host, add):
    site.up(hot({"host": host}))
    id = add(make, site.ids()["host"])
    site.sandbox.requests.clear()
    with pytest.raises(TemplateError, match=f"blocked by .*{id}"):
        site.up(hot({}), allow_data_loss=True)
    assert [each.id for each in site.foresee().blockers["host"]] == [id]
    assert named(site.try_down()) == {id}
    assert site.sandbox.requests.writes == []
    site.down(remove_blockers=[id])
    assert site.left().keys() <= {"security_group"}


def test_a_zones_own_records_block_nothing(site):
    records = {
        "set": resource(
            "OS::Designate::RecordSet", zone=ref("zone"), name="a", type="A", records=["192.0.2.7"]
        ),
        "one": resource(
            "OS::Designate::Record",
            domain=ref("zone"),
            name="b.shared.example.",
            type="A",
            data="192.0.2.8",
        ),
    }
    site.up(hot({"zone": ZONE} | records))
    assert site.foresee().blockers == {}
    site.up(hot({}), allow_data_loss=True)
    assert site.left() == {}


def test_up_refuses_to_replace_a_subnet_with_a_foreign_port(site, make):
    site.up(hot(ROUTED))
    port = make.port({"network_id": site.ids()["net"]})["id"]
    moved = resource("OS::Neutron::Subnet", network=ref("net"), cidr="10.6.0.0/24")
    site.sandbox.requests.clear()
    with pytest.raises(
        TemplateError, match=f"replaced, but is blocked by port {port}.*port delete"
    ):
        site.up(hot(ROUTED | {"subnet": moved}))
    assert site.sandbox.requests.writes == []
    make.call("DELETE", f"/ports/{port}")
    site.up(hot(ROUTED | {"subnet": moved}))


_ROUTE = {"destination": "192.0.2.0/24", "nexthop": "10.5.0.9"}
_VPC = {"VpcId": ref("net")}
TOPOLOGIES = {
    "interface": ROUTED,
    "interface by port": ROUTED
    | {
        "leg": resource("OS::Neutron::Port", network=ref("net")),
        "link": resource("OS::Neutron::RouterInterface", router=ref("router"), port=ref("leg")),
    },
    "separate gateway and route": ROUTED
    | {
        "router": resource("OS::Neutron::Router"),
        "gateway": resource(
            "OS::Neutron::RouterGateway", router_id=ref("router"), network="public"
        ),
        "route": resource("OS::Neutron::ExtraRoute", router_id=ref("router"), **_ROUTE),
    },
    "VPC": {
        "net": resource("AWS::EC2::VPC", CidrBlock="10.5.0.0/16"),
        "subnet": resource("AWS::EC2::Subnet", CidrBlock="10.5.0.0/24", **_VPC),
        "internet": resource("AWS::EC2::InternetGateway"),
        "gateway": resource(
            "AWS::EC2::VPCGatewayAttachment", InternetGatewayId=ref("internet"), **_VPC
        ),
    },
}


def routing(make):
    return [
        (
            each["external_gateway_info"],
            each["routes"],
            {port["id"] for port in make.get(f"/ports?device_id={each['id']}")},
        )
        for each in make.get("/routers")
    ]


@pytest.mark.parametrize("name", TOPOLOGIES)
def test_a_subnet_that_cannot_be_deleted_keeps_its_route(site, make, name):
    site.up(hot(TOPOLOGIES[name] | {"own": server([{"network": ref("net")}])}))
    port, before = make.port({"network_id": site.ids()["net"]})["id"], routing(make)
    for _ in range(2):
        outcome = site.try_down()
        assert [each.resource for each in outcome.failures] == ["subnet"]
        assert named(outcome) == {port}
        assert routing(make) == before
        assert "server" not in site.left()
    make.call("DELETE", f"/ports/{port}")
    site.down()
    assert site.left() == {}


def test_a_retained_server_keeps_its_route(site, make):
    site.up(hot(ROUTED | {"own": server([{"network": ref("net")}])}))
    before = routing(make)
    assert not site.try_down(retain=["own"]).ok
    assert routing(make) == before


def test_only_the_blocked_subnet_stays_on_the_router(site, make):
    second = {
        "net2": NETWORK["net"],
        "subnet2": resource("OS::Neutron::Subnet", network=ref("net2"), cidr="10.6.0.0/24"),
        "link2": resource(
            "OS::Neutron::RouterInterface", router=ref("router"), subnet=ref("subnet2")
        ),
    }
    site.up(hot(ROUTED | second))
    make.port({"network_id": site.ids()["net"]})
    site.try_down()
    assert site.ids().keys() == ROUTED.keys()


def test_a_record_that_neutron_publishes_for_the_stacks_port_blocks_nothing(site, make):
    net = resource("OS::Neutron::Net", dns_domain="shared.example.")
    port = resource("OS::Neutron::Port", network=ref("net"), dns_name="www")
    site.up(hot({"zone": ZONE, "net": net, "port": port}))
    record_set(make, site.ids()["zone"])
    assert site.foresee().blockers == {}
    site.down()
