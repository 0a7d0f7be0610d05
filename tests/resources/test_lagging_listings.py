"""A listing that does not show the run's own writes yet must not lead to a wrong result."""

from stoker.sandbox import Fault
from tests.support.world import attr, hot, ref, resource

ROUTED = {
    "net": resource("OS::Neutron::Net", name="inside"),
    "subnet": resource("OS::Neutron::Subnet", network=ref("net"), cidr="10.0.0.0/24"),
    "router": resource("OS::Neutron::Router", external_gateway_info={"network": "public"}),
    "link": resource("OS::Neutron::RouterInterface", router=ref("router"), subnet=ref("subnet")),
}


def up_with_lag(world, listing, template):
    world.sleep(60)
    world.sandbox.faults.inject(Fault.STALE_LISTING, path=listing, seconds=3, times=float("inf"))
    outputs = world.up(template, allow_data_loss=True)
    world.sandbox.faults.stop()
    world.sleep(60)
    return outputs


def neutron(world, path):
    (found,) = world.sandbox.call("network", "GET", f"/v2.0/{path}").values()
    return found


def port(address, after=None):
    fixed_ips = [{"ip_address": address}]
    return resource("OS::Neutron::Port", after, network=ref("net"), fixed_ips=fixed_ips)


def floating_ip(target):
    return resource("OS::Neutron::FloatingIP", floating_network="public", port_id=ref(target))


def server(*ports):
    networks = [{"port": ref(name)} for name in ports]
    return resource("OS::Nova::Server", image="cirros", flavor="m1.tiny", networks=networks)


def bound_port(world):
    return neutron(world, f"floatingips/{world.ids()['address']}")["port_id"]


def test_a_port_does_not_take_back_a_floating_ip_that_has_moved(world):
    kept = ROUTED | {"q": port("10.0.0.6")}
    world.up(hot(kept | {"p": port("10.0.0.5"), "address": floating_ip("p")}))
    moved = {"p": port("10.0.0.7", after="address"), "address": floating_ip("q")}
    up_with_lag(world, "floatingips$", hot(kept | moved))
    assert bound_port(world) == world.ids()["q"]


def test_a_port_that_moves_to_a_newly_routed_subnet_keeps_its_floating_ip(world):
    kept = ROUTED | {"address": floating_ip("p")}
    world.up(hot(kept | {"p": port("10.0.0.5")}))
    moved = {
        "second": resource("OS::Neutron::Subnet", network=ref("net"), cidr="10.0.1.0/24"),
        "joined": resource(
            "OS::Neutron::RouterInterface", router=ref("router"), subnet=ref("second")
        ),
        "p": port("10.0.1.5", after="joined"),
    }
    up_with_lag(world, "ports$", hot(kept | moved))
    assert bound_port(world) == world.ids()["p"]


def test_a_servers_addresses_include_a_new_floating_ip(world):
    kept = ROUTED | {"p": port("10.0.0.5"), "vm": server("p")}
    world.up(hot(kept))
    reader = resource("OS::Heat::Value", "address", value=attr("vm", "networks", "inside", 1))
    outputs = {"read": attr("reader", "value"), "actual": attr("address", "floating_ip_address")}
    template = hot(kept | {"address": floating_ip("p"), "reader": reader}, outputs)
    values = up_with_lag(world, "floatingips$", template)
    assert values["read"] == values["actual"]


def test_a_servers_addresses_are_those_of_its_new_port(world):
    kept = ROUTED | {"p": port("10.0.0.5"), "q": port("10.0.0.6")}
    outputs = {"addresses": attr("vm", "networks", "inside")}
    world.up(hot(kept | {"vm": server("p")}, outputs))
    values = up_with_lag(world, "(ports|os-interface)$", hot(kept | {"vm": server("q")}, outputs))
    assert values == {"addresses": ["10.0.0.6"]}


def test_a_firewall_guards_a_new_interface(world):
    resources = ROUTED | {
        "policy": resource("OS::Neutron::FirewallPolicy", firewall_rules=[]),
        "wall": resource(
            "OS::Neutron::Firewall",
            firewall_policy_id=ref("policy"),
            value_specs={"router_ids": [ref("router")]},
        ),
    }
    up_with_lag(world, "ports$", hot(resources))
    assert len(neutron(world, f"fwaas/firewall_groups/{world.ids()['wall']}")["ports"]) == 1


def test_a_subnet_is_put_on_the_router_of_a_new_vpc(world):
    resources = {
        "vpc": resource("AWS::EC2::VPC", CidrBlock="10.0.0.0/16"),
        "subnet": resource("AWS::EC2::Subnet", VpcId=ref("vpc"), CidrBlock="10.0.1.0/24"),
    }
    up_with_lag(world, "routers$", hot(resources))
    ports = neutron(world, f"ports?network_id={world.ids()['vpc']}")
    assert "network:router_interface" in [each["device_owner"] for each in ports]


def test_records_of_different_names_do_not_wait_for_each_others_listings(world):
    resources = {"zone": resource("OS::Designate::Zone", name="a.test.", email="a@a.test")}
    for n in range(20):
        resources[f"record{n}"] = resource(
            "OS::Designate::Record",
            domain=ref("zone"),
            name=f"w{n}.a.test.",
            type="A",
            data="192.0.2.1",
        )
    started = world.now()
    world.up(hot(resources))
    assert world.now() - started < 20


def test_a_record_set_has_exactly_the_stacks_records(world):
    def template(*addresses):
        resources = {"zone": resource("OS::Designate::Zone", name="a.test.", email="a@a.test")}
        for number, address in enumerate(addresses):
            resources[f"record{number}"] = resource(
                "OS::Designate::Record",
                domain=ref("zone"),
                name="w.a.test.",
                type="A",
                data=address,
            )
        return hot(resources)

    world.up(template("192.0.2.1"))
    for addresses in (["192.0.2.2"], ["192.0.2.2", "192.0.2.3", "192.0.2.4"]):
        up_with_lag(world, "recordsets$", template(*addresses))
        path = f"/v2/zones/{world.ids()['zone']}/recordsets?type=A"
        (record_set,) = world.sandbox.call("dns", "GET", path)["recordsets"]
        assert sorted(record_set["records"]) == addresses


def test_a_gateway_serves_a_new_route_table(world):
    kept = {"vpc": resource("AWS::EC2::VPC", CidrBlock="10.0.0.0/16")}
    world.up(hot(kept))
    added = {
        "table": resource("AWS::EC2::RouteTable", VpcId=ref("vpc")),
        "gateway": resource("AWS::EC2::InternetGateway"),
        "attachment": resource(
            "AWS::EC2::VPCGatewayAttachment", VpcId=ref("vpc"), InternetGatewayId=ref("gateway")
        ),
    }
    up_with_lag(world, "routers$", hot(kept | added))
    assert neutron(world, f"routers/{world.ids()['table']}")["external_gateway_info"]


def test_a_role_that_moves_to_another_resource_is_still_held(admin_world):
    def template(name):
        roles = [{"role": "manager", "project": "alt_demo{Default}"}]
        return hot(
            {name: resource("OS::Keystone::UserRoleAssignment", user="alt_demo", roles=roles)}
        )

    def held():
        return admin_world.sandbox.call(
            "identity", "GET", "/v3/role_assignments", cloud="lab-admin"
        )["role_assignments"]

    admin_world.up(template("old"))
    before = held()
    up_with_lag(admin_world, "role_assignments$", template("new"))
    assert held() == before


def test_a_gateway_that_a_failed_request_set_is_removed_on_a_cloud_without_tags(world):
    world.sandbox.assume("trait", "no_tags")
    kept = {"vpc": resource("AWS::EC2::VPC", CidrBlock="10.0.0.0/16")}
    world.up(hot(kept))
    world.sleep(60)
    added = {
        "gateway": resource("AWS::EC2::InternetGateway"),
        "attachment": resource(
            "AWS::EC2::VPCGatewayAttachment", VpcId=ref("vpc"), InternetGatewayId=ref("gateway")
        ),
    }
    faults = world.sandbox.faults
    faults.inject(Fault.STALE_LISTING, path="routers$", seconds=3, times=float("inf"))
    faults.inject(Fault.ERROR_AFTER, method="PUT", path="routers/", status=400)
    assert not world.try_up(hot(kept | added)).ok
    world.up(hot(kept))
    (router,) = world.sandbox.inventory()["router"]
    assert not neutron(world, f"routers/{router['id']}")["external_gateway_info"]
