"""Neutron behaviour beyond the lifecycle cases: order, blockers, marks and template errors."""

import json
import random

import pytest

from stoker.model.errors import TemplateError
from stoker.sandbox import Fault
from stoker.stacks import Source
from tests.support.world import attr, hot, ref, resource, source_of


def neutron(type, **properties):
    return resource(f"OS::Neutron::{type}", **properties)


def routed(**more):
    return {
        "net": neutron("Net"),
        "subnet": neutron("Subnet", network=ref("net"), cidr="10.1.0.0/24"),
        "router": neutron("Router", external_gateway_info={"network": "public"}),
        "interface": neutron("RouterInterface", router=ref("router"), subnet=ref("subnet")),
        "port": neutron("Port", network=ref("net")),
        **more,
    }


def make(world, kind, cloud="lab", **fields):
    path = f"/v2.0/{kind.replace('_', '-')}s"
    return world.sandbox.call("network", "POST", path, {kind: fields}, cloud=cloud)[kind]


def change(world, kind, id, **fields):
    return world.sandbox.call("network", "PUT", f"/v2.0/{kind}s/{id}", {kind: fields})[kind]


def public(world):
    return world.sandbox.call("network", "GET", "/v2.0/networks?name=public")["networks"][0]["id"]


def blockers_of_down(world):
    outcome = world.try_down()
    assert not outcome.ok
    return {(b.kind, b.id, b.command) for failure in outcome.failures for b in failure.blockers}


def blockers_in_preview(world):
    async def preview():
        async with world.stacks.prepare_down(world.name, foresee=True) as pending:
            return pending.plan.blockers

    return world.run(preview())


def slow(world, path):
    """Delay the first request to a path, so that requests which do not depend on it come first."""
    world.sandbox.faults.inject("error_before", path=path, when=lambda r: r.is_write, times=2)


@pytest.mark.parametrize("late", ["subnets", "add_router_interface", r"routers/[\w-]+$"])
def test_order_is_inferred_across_nested_stacks(world, late):
    """The port, its subnet, the interface and the gateway are each in another file."""
    string = {"type": "string"}

    def nested(definition, *parameters):
        return hot({"it": definition}, parameters=dict.fromkeys(parameters, string)) | {
            "outputs": {"OS::stack_id": {"value": ref("it")}}
        }

    def given(type, *names, **fixed):
        return nested(neutron(type, **{n: {"get_param": n} for n in names}, **fixed), *names)

    files = {
        "port.yaml": given("Port", "network"),
        "subnet.yaml": given("Subnet", "network", cidr="10.1.0.0/24"),
        "interface.yaml": given("RouterInterface", "router", "subnet"),
        "gateway.yaml": given("RouterGateway", "router_id", network="public"),
    }
    resources = {
        "fip": neutron("FloatingIP", floating_network="public", port_id=ref("port")),
        "port": resource("port.yaml", network=ref("net")),
        "gateway": resource("gateway.yaml", router_id=ref("router")),
        "interface": resource("interface.yaml", router=ref("router"), subnet=ref("subnet")),
        "subnet": resource("subnet.yaml", network=ref("net")),
        "router": neutron("Router"),
        "net": neutron("Net"),
    }
    slow(world, late)
    outputs = world.up(hot(resources, {"to": attr("fip", "fixed_ip_address")}), files=files)
    assert outputs["to"].startswith("10.1.0.")
    world.down()
    assert world.sandbox.requests.refused_writes == []


@pytest.mark.shared
@pytest.mark.parametrize("seed", range(3))
def test_the_reported_race_in_any_order(world, shared, seed):
    template = json.loads((shared / "scenarios" / "floating-ips.json").read_text())
    resources = list(template["Resources"].items())
    random.Random(seed).shuffle(resources)
    text = json.dumps(template | {"Resources": dict(resources)})
    slow(world, "add_router_interface")
    parameters = {"KeyName": "default", "ExtNetUuid": "public"}
    world.up(Source("main.json", {"main.json": text}, [], parameters))
    assert world.drift() == []
    world.down()
    assert world.sandbox.requests.refused_writes == []


def test_overlapping_subnets_on_one_router_fail_the_plan(world):
    template = routed(
        net2=neutron("Net"),
        subnet2=neutron("Subnet", network=ref("net2"), cidr="10.1.0.128/25"),
        interface2=neutron("RouterInterface", router=ref("router"), subnet=ref("subnet2")),
    )
    with pytest.raises(TemplateError, match="overlaps"):
        world.plan(hot(template))


def test_a_gateway_address_that_a_router_holds_is_refused_by_the_plan(world):
    template = routed()
    world.up(hot(template))
    template["subnet"]["properties"]["gateway_ip"] = "10.1.0.254"
    with pytest.raises(TemplateError, match="--replace subnet"):
        world.plan(hot(template))
    outputs = world.up(hot(template, {"at": attr("subnet", "gateway_ip")}), replace=["subnet"])
    assert outputs == {"at": "10.1.0.254"}


def test_a_null_gateway_means_none(world):
    subnet = neutron("Subnet", network=ref("net"), cidr="10.1.0.0/24", gateway_ip=None)
    template = hot({"net": neutron("Net"), "subnet": subnet}, {"at": attr("subnet", "gateway_ip")})
    assert world.up(template) == {"at": None}


def test_a_failed_replacement_gives_the_port_back_its_addresses(world):
    def template(**port):
        return routed(
            port=neutron(
                "Port", network=ref("net"), fixed_ips=[{"ip_address": "10.1.0.5"}], **port
            ),
            fip=neutron("FloatingIP", floating_network="public", port_id=ref("port")),
        )

    world.up(hot(template()))
    before = world.ids()
    world.sandbox.faults.inject("error_before", method="POST", path="ports$", times=float("inf"))
    assert not world.try_up(hot(template(mac_address="02:00:00:00:00:01")), rollback=True).ok
    assert world.ids() == before
    (fip,) = world.sandbox.inventory()["floatingip"]
    assert (fip["port_id"], fip["fixed_ip_address"]) == (before["port"], "10.1.0.5")


def test_a_replacement_can_ask_for_the_address_that_the_port_was_given(world):
    address = {"at": attr("port", "fixed_ips", 0, "ip_address")}
    given = world.up(hot(routed(), address))
    pinned = {"fixed_ips": [{"ip_address": given["at"]}], "mac_address": "02:00:00:00:00:01"}
    port = neutron("Port", network=ref("net"), **pinned)
    assert world.up(hot(routed(port=port), address)) == given
    assert world.sandbox.requests.refused_writes == []


def test_an_interface_that_a_stale_listing_omits_is_still_removed(world):
    world.sandbox.faults.inject("stale_listing", path="ports$", times=float("inf"), seconds=3)
    world.up(hot(routed()))
    world.down()
    assert world.sandbox.requests.refused_writes == []


def test_a_port_that_has_lost_the_address_it_was_given_has_drifted(world):
    world.up(hot(routed()))
    change(world, "port", world.ids()["port"], fixed_ips=[])
    assert [each.resource for each in world.drift()] == ["port"]
    world.up(hot(routed()), repair=True)
    assert world.drift() == []


def test_an_object_of_the_same_name_is_not_adopted_after_a_lost_reply(world):
    bystander = make(world, "network", name="web")
    world.sandbox.faults.inject("error_before", method="POST", path="networks", status=504)
    world.up(hot({"net": neutron("Net", name="web")}))
    world.down()
    assert [each["id"] for each in world.sandbox.inventory()["network"]] == [bystander["id"]]


def test_a_rule_that_was_there_before_is_not_taken(world):
    group = make(world, "security_group", name="theirs")
    rule = {"security_group_id": group["id"], "direction": "ingress", "protocol": "6"}
    theirs = make(world, "security_group_rule", **rule)
    outcome = world.try_up(hot({"rule": neutron("SecurityGroupRule", security_group="theirs")}))
    assert theirs["id"] in outcome.reason
    world.down()
    assert theirs["id"] in {each["id"] for each in world.sandbox.inventory()["security_group_rule"]}


def test_a_groups_rules_take_one_request(world):
    rules = [{"protocol": "tcp", "port_range_min": n, "port_range_max": n} for n in range(1, 30)]
    world.up(hot({"group": neutron("SecurityGroup", rules=rules)}))
    paths = [each.path for each in world.sandbox.requests.writes if each.service == "network"]
    assert paths == ["/v2.0/security-groups", "/v2.0/security-group-rules"]


def test_a_floating_ip_that_was_pointed_elsewhere_stays_bound(world):
    private = world.sandbox.call("network", "GET", "/v2.0/networks?name=private")["networks"][0]
    fip = make(world, "floatingip", floating_network_id=public(world))
    theirs = make(world, "port", network_id=private["id"])
    link = neutron("FloatingIPAssociation", floatingip_id=fip["id"], port_id=ref("port"))
    world.up(hot(routed(link=link)))
    change(world, "floatingip", fip["id"], port_id=theirs["id"])
    world.down()
    assert world.sandbox.inventory()["floatingip"][0]["port_id"] == theirs["id"]


def test_a_foreign_port_is_named_with_its_command(world):
    world.up(hot(routed()))
    port = make(world, "port", network_id=world.ids()["net"])
    assert blockers_of_down(world) == {("port", port["id"], f"openstack port delete {port['id']}")}
    world.sandbox.call("network", "DELETE", f"/v2.0/ports/{port['id']}")
    world.down()


def test_a_foreign_floating_ip_holds_the_interface(world):
    world.up(hot(routed()))
    port = make(world, "port", network_id=world.ids()["net"])
    id = make(world, "floatingip", floating_network_id=public(world), port_id=port["id"])["id"]
    command = f"openstack floating ip unset --port {id}"
    assert ("floating IP", id, command) in blockers_of_down(world)


def test_each_interface_is_held_by_the_floating_ips_and_forwardings_of_its_own_subnet(world):
    second = {
        "subnet2": neutron("Subnet", network=ref("net"), cidr="10.1.1.0/24"),
        "interface2": neutron("RouterInterface", router=ref("router"), subnet=ref("subnet2")),
    }
    world.up(hot(routed(**second)))
    first_port, second_port = (
        make(world, "port", network_id=world.ids()["net"], fixed_ips=[{"ip_address": address}])
        for address in ("10.1.0.200", "10.1.1.200")
    )
    bound = make(world, "floatingip", floating_network_id=public(world), port_id=first_port["id"])
    shared = make(world, "floatingip", floating_network_id=public(world))
    fields = {"internal_port_id": second_port["id"], "internal_ip_address": "10.1.1.200"}
    body = {
        "port_forwarding": fields | {"protocol": "tcp", "internal_port": 22, "external_port": 22}
    }
    path = f"/v2.0/floatingips/{shared['id']}/port_forwardings"
    forwarding = world.sandbox.call("network", "POST", path, body)["port_forwarding"]
    blockers = blockers_in_preview(world)
    assert [blocker.id for blocker in blockers["interface"]] == [bound["id"]]
    assert [blocker.id for blocker in blockers["interface2"]] == [forwarding["id"]]


def test_a_foreign_floating_ip_on_our_port_is_unbound_and_kept(world):
    world.up(hot(routed()))
    make(world, "floatingip", floating_network_id=public(world), port_id=world.ids()["port"])
    world.down()
    assert world.sandbox.requests.refused_writes == []
    assert world.sandbox.inventory()["floatingip"][0]["port_id"] is None


@pytest.mark.parametrize("role", ["parent", "subport"])
def test_a_foreign_trunk_holds_a_port(world, role):
    world.up(hot({"port": neutron("Port", network="private")}))
    ours = world.ids()["port"]
    network = world.sandbox.inventory()["port"][0]["network_id"]
    other = make(world, "port", network_id=network)["id"]
    parent, child = (ours, other) if role == "parent" else (other, ours)
    vlan = {"port_id": child, "segmentation_type": "vlan", "segmentation_id": 1}
    trunk = make(world, "trunk", port_id=parent, sub_ports=[vlan])
    ((kind, id, command),) = blockers_of_down(world)
    assert (kind, id) == ("trunk", trunk["id"])
    assert ("delete" if role == "parent" else f"--subport {ours}") in command


def test_a_foreign_port_holds_a_group(world):
    world.up(hot({"group": neutron("SecurityGroup")}))
    group = world.ids()["group"]
    port = make(world, "port", network_id=make(world, "network")["id"], security_groups=[group])
    command = f"openstack port unset --security-group {group} {port['id']}"
    assert blockers_of_down(world) == {("port", port["id"], command)}


ROUTE = {"destination": "192.0.2.0/24", "nexthop": "10.1.0.9"}


def test_a_static_route_on_our_router_goes_with_its_interface(world):
    world.up(hot(routed()))
    change(world, "router", world.ids()["router"], routes=[ROUTE])
    world.down()
    assert world.sandbox.requests.refused_writes == []


def test_a_static_route_on_a_foreign_router_is_a_blocker(world):
    template = routed(interface=neutron("RouterInterface", router="router", subnet=ref("subnet")))
    del template["router"]
    world.up(hot(template))
    change(world, "router", world.ids()["interface"].partition(":")[0], routes=[ROUTE])
    ((kind, _, command),) = blockers_of_down(world)
    assert kind == "route"
    assert "destination=192.0.2.0/24,gateway=10.1.0.9" in command


def test_our_routes_leave_a_foreign_router_before_the_interface_does(world):
    template = routed(
        interface=neutron("RouterInterface", router="router", subnet=ref("subnet")),
        routes=neutron("ExtraRouteSet", router="router", routes=[ROUTE]),
    )
    del template["router"]
    world.up(hot(template))
    assert blockers_in_preview(world) == {}
    world.down()
    assert world.sandbox.requests.refused_writes == []


def test_a_port_left_by_a_failed_boot_is_deleted(world):
    world.up(hot(routed()))
    vanished = "11111111-1111-4111-8111-111111111111"
    change(world, "port", world.ids()["port"], device_owner="compute:nova", device_id=vanished)
    world.down()
    assert "port" not in world.sandbox.inventory()


@pytest.mark.parametrize(
    ("definition", "severity", "words"),
    [
        (neutron("Subnet", network="n"), "error", "one of subnetpool and cidr"),
        (neutron("Subnet", network="n", cidr="10.0.0.0/8", gateway_ip="x"), "error", "not an IP"),
        (neutron("RouterInterface", router="r", subnet="s", port="p"), "error", "together"),
        (neutron("FloatingIP", floating_network="n", fixed_ip_address="::1"), "error", "port_id"),
        (neutron("SecurityGroup", name="default"), "error", "project's own"),
        (neutron("SecurityGroup", rules=[{"protocol": "tpc"}]), "error", "not a protocol"),
        (neutron("SecurityGroup", rules=[{"remote_group_id": "g"}]), "warning", "no effect"),
        (resource("AWS::EC2::VPC", InstanceTenancy="dedicated"), "warning", "no effect"),
        (resource("AWS::EC2::EIPAssociation", EIP="192.0.2.1"), "error", "InstanceId"),
    ],
)
def test_property_issues_are_found_offline(world, definition, severity, words):
    (found,) = world.stacks.check(source_of(hot({"it": definition})))
    assert found.severity == severity
    assert words in found.message


@pytest.mark.parametrize("protocol", ["ip", "hopopt"])
def test_the_names_of_protocol_zero_are_accepted(world, protocol):
    world.up(hot({"it": neutron("SecurityGroup", rules=[{"protocol": protocol}])}))
    assert world.drift() == []


def test_a_floating_ip_that_could_not_be_bound_is_bound_by_the_next_run(world):
    template = hot(routed(ip=neutron("FloatingIP", floating_network="public", port_id=ref("port"))))

    def floating_ips():
        return world.sandbox.call("network", "GET", "/v2.0/floatingips")["floatingips"]

    world.sandbox.faults.inject(Fault.ERROR_BEFORE, method="PUT", path="/floatingips/", status=403)
    assert [each.resource for each in world.try_up(template).failures] == ["ip"]
    [unbound] = floating_ips()
    world.up(template)
    [bound] = floating_ips()
    assert unbound["port_id"] is None and bound["port_id"]
    assert (bound["id"], bound["description"]) == (unbound["id"], "")


def test_a_floating_ip_follows_its_port_while_the_gateway_moves(world):
    def template(address, **more):
        port = neutron("Port", network=ref("net"), fixed_ips=[{"ip_address": address}])
        ip = neutron("FloatingIP", floating_network="public", port_id=ref("port"))
        return hot(routed(port=port, ip=ip, **more))

    world.up(template("10.1.0.12"))
    gateway = neutron("RouterGateway", router_id=ref("router"), network="public")
    world.up(template("10.1.0.10", router=neutron("Router"), gateway=gateway))
    assert world.drift() == []


def test_a_rule_with_a_remote_group_and_no_mode_admits_only_that_group(world):
    rule = {"protocol": "tcp", "remote_group_id": ref("web")}
    world.up(hot({"web": neutron("SecurityGroup"), "db": neutron("SecurityGroup", rules=[rule])}))
    rules = world.sandbox.inventory()["security_group_rule"]
    assert [e["remote_group_id"] for e in rules if e["protocol"] == "tcp"] == [world.ids()["web"]]
    assert world.drift() == []
