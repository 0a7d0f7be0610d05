"""`down` neither deletes nor disconnects an object that belongs to no stack."""

import pytest

from stoker.stacks import TemplateError
from tests.support.shared_objects import ROUTED, ZONE
from tests.support.teardown_stacks import NETWORK, named, server
from tests.support.world import hot, ref, resource


def record_set(create, zone):
    body = {"name": "www.shared.example.", "type": "A", "records": ["192.0.2.7"]}
    return create.call("POST", f"/zones/{zone}/recordsets", body)["id"]


def unused_subnet(create, network):
    return create.neutron("subnet", network_id=network, cidr="10.9.0.0/24", ip_version=4)["id"]


def rule_of_another_group(create, group):
    theirs = create.neutron("security_group", name="theirs")["id"]
    fields = {"security_group_id": theirs, "remote_group_id": group, "direction": "ingress"}
    return create.neutron("security_group_rule", **fields)["id"]


@pytest.mark.parametrize(
    ("host", "add"),
    [
        (ZONE, record_set),
        (NETWORK["net"], unused_subnet),
        (resource("AWS::EC2::VPC", CidrBlock="10.9.0.0/16"), unused_subnet),
        (resource("OS::Neutron::SecurityGroup"), rule_of_another_group),
    ],
)
def test_what_the_cloud_would_delete_unasked_is_a_blocker(world, create, host, add):
    world.up(hot({"host": host}))
    id = add(create, world.ids()["host"])
    world.sandbox.requests.clear()
    with pytest.raises(TemplateError, match=f"blocked by .*{id}"):
        world.up(hot({}), allow_data_loss=True)
    assert [blocker.id for blocker in world.plan_down().blockers["host"]] == [id]
    assert named(world.try_down()) == {id}
    assert world.sandbox.requests.writes == []
    world.down(remove_blockers=[id])
    assert world.left().keys() <= {"security_group"}


def test_a_zones_own_records_block_nothing(world):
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
    world.up(hot({"zone": ZONE} | records))
    assert world.plan_down().blockers == {}
    world.up(hot({}), allow_data_loss=True)
    assert world.left() == {}


def test_up_refuses_to_replace_a_subnet_with_a_foreign_port(world, create):
    world.up(hot(ROUTED))
    port = create.port({"network_id": world.ids()["net"]})["id"]
    moved = resource("OS::Neutron::Subnet", network=ref("net"), cidr="10.6.0.0/24")
    world.sandbox.requests.clear()
    with pytest.raises(
        TemplateError, match=f"replaced, but is blocked by port {port}.*port delete"
    ):
        world.up(hot(ROUTED | {"subnet": moved}))
    assert world.sandbox.requests.writes == []
    create.call("DELETE", f"/ports/{port}")
    world.up(hot(ROUTED | {"subnet": moved}))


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


def routing(create):
    return [
        (
            router["external_gateway_info"],
            router["routes"],
            {port["id"] for port in create.get(f"/ports?device_id={router['id']}")},
        )
        for router in create.get("/routers")
    ]


@pytest.mark.parametrize("name", TOPOLOGIES)
def test_a_subnet_that_cannot_be_deleted_keeps_its_route(world, create, name):
    world.up(hot(TOPOLOGIES[name] | {"own": server([{"network": ref("net")}])}))
    port, before = create.port({"network_id": world.ids()["net"]})["id"], routing(create)
    for _ in range(2):
        outcome = world.try_down()
        assert [failure.resource for failure in outcome.failures] == ["subnet"]
        assert named(outcome) == {port}
        assert routing(create) == before
        assert "server" not in world.left()
    create.call("DELETE", f"/ports/{port}")
    world.down()
    assert world.left() == {}


def test_a_retained_server_keeps_its_route(world, create):
    world.up(hot(ROUTED | {"own": server([{"network": ref("net")}])}))
    before = routing(create)
    assert not world.try_down(retain=["own"]).ok
    assert routing(create) == before


def test_only_the_blocked_subnet_stays_on_the_router(world, create):
    second = {
        "net2": NETWORK["net"],
        "subnet2": resource("OS::Neutron::Subnet", network=ref("net2"), cidr="10.6.0.0/24"),
        "link2": resource(
            "OS::Neutron::RouterInterface", router=ref("router"), subnet=ref("subnet2")
        ),
    }
    world.up(hot(ROUTED | second))
    create.port({"network_id": world.ids()["net"]})
    world.try_down()
    assert world.ids().keys() == ROUTED.keys()


def test_a_record_that_neutron_publishes_for_the_stacks_port_blocks_nothing(world, create):
    net = resource("OS::Neutron::Net", dns_domain="shared.example.")
    port = resource("OS::Neutron::Port", network=ref("net"), dns_name="www")
    world.up(hot({"zone": ZONE, "net": net, "port": port}))
    record_set(create, world.ids()["zone"])
    assert world.plan_down().blockers == {}
    world.down()
