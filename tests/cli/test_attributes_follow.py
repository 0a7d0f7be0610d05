"""An attribute that comes from another object follows that object, and the plan shows it."""

import pytest

from stoker.resources import catalogue
from tests.cli.templates import NET, SUBNET
from tests.support.world import attr, hot, ref, resource

PLAN = "plan demo -t main.yaml --sandbox"
NETWORK = {"net": resource("OS::Neutron::Net", name="lan"), "subnet": SUBNET}
ROUTED = NETWORK | {
    "router": resource("OS::Neutron::Router", external_gateway_info={"network": "public"}),
    "link": resource("OS::Neutron::RouterInterface", router=ref("router"), subnet=ref("subnet")),
}
SERVER = resource(
    "OS::Nova::Server", image="cirros", flavor="m1.tiny", networks=[{"port": ref("port")}]
)
INSTANCE = resource(
    "AWS::EC2::Instance", ImageId="cirros", InstanceType="m1.tiny", NetworkInterfaces=[ref("port")]
)
FLOATING_IP = resource("OS::Neutron::FloatingIP", floating_network="public", port_id=ref("port"))
ADDRESS_READERS = [
    (SERVER, ["first_address"]),
    (SERVER, ["networks", "lan", 0]),
    (SERVER, ["addresses", "lan", 0, "addr"]),
    (INSTANCE, ["PrivateIp"]),
    (INSTANCE, ["PublicIp"]),
]


def stack(holder, path, address="10.9.0.50", **port):
    """The network `reader` and the output `value` both read an attribute of `holder`."""
    value, fixed_ips = attr("holder", *path), [{"ip_address": address}]
    port = resource("OS::Neutron::Port", "subnet", network=ref("net"), fixed_ips=fixed_ips, **port)
    reader = resource("OS::Neutron::Net", name=value)
    return hot(ROUTED | {"port": port, "holder": holder, "reader": reader}, {"value": value})


def planned(stoker, options=""):
    plan = stoker.json(f"{PLAN} {options}")
    return [each["resource"] for each in plan["changes"]], [
        each["name"] for each in plan["outputs"]
    ]


def values_read(stoker, cloud):
    names = {network["id"]: network["name"] for network in cloud.inventory()["network"]}
    return {names[stoker.ids()["reader"]], stoker.json("outputs demo")["value"]}


def move_port_by_hand(stoker, cloud, address):
    body = {"port": {"fixed_ips": [{"ip_address": address}]}}
    cloud.call("network", "PUT", f"/v2.0/ports/{stoker.ids()['port']}", body)


@pytest.mark.parametrize(
    ("holder", "path"), [*ADDRESS_READERS, (FLOATING_IP, ["fixed_ip_address"])]
)
def test_readers_follow_a_port_in_the_same_run(stoker, cloud, holder, path):
    stoker.up(stack(holder, path))
    stoker.write(stack(holder, path, name="renamed"))
    assert planned(stoker) == (["port"], [])

    stoker.write(stack(holder, path, "10.9.0.51"))
    assert planned(stoker) == (["port", "reader"], ["value"])
    stoker("up demo -t main.yaml --sandbox --yes --no-refresh")
    assert values_read(stoker, cloud) == {"10.9.0.51"}
    assert planned(stoker) == ([], [])


@pytest.mark.parametrize(("holder", "path"), ADDRESS_READERS)
def test_readers_follow_a_change_made_by_hand_and_its_repair(stoker, cloud, holder, path):
    template = stack(holder, path)
    stoker.up(template)
    move_port_by_hand(stoker, cloud, "10.9.0.60")

    assert planned(stoker, "--no-refresh") == ([], [])
    assert 'value: "10.9.0.50" → "10.9.0.60"' in stoker(f"{PLAN} --exit-code", 3).stdout
    stoker.up(template)
    assert values_read(stoker, cloud) == {"10.9.0.60"}
    stoker.up(template, "--repair")
    assert values_read(stoker, cloud) == {"10.9.0.50"}


def test_a_saved_plan_is_refused_if_an_output_would_now_change(stoker, cloud):
    template = stack(SERVER, ["first_address"])
    del template["resources"]["reader"]
    stoker.up(template)
    stoker(f"{PLAN} --out saved")
    move_port_by_hand(stoker, cloud, "10.9.0.60")
    assert "the output value would now" in stoker("up demo --sandbox --plan saved", 1).stderr


def test_readers_follow_after_a_run_that_changed_only_the_port(stoker, cloud):
    stoker.up(stack(SERVER, ["first_address"]))
    moved = stack(SERVER, ["first_address"], "10.9.0.51")
    stoker.up(moved, "--only port")
    stoker.up(moved, "--no-refresh")
    assert values_read(stoker, cloud) == {"10.9.0.51"}


def test_readers_follow_through_nested_stacks(stoker, cloud):
    vm = SERVER | {
        "properties": SERVER["properties"] | {"networks": [{"port": {"get_param": "p"}}]}
    }
    outputs = {"ip": attr("vm", "networks", "lan", 0)}
    stoker.write(hot({"vm": vm}, outputs, parameters={"p": {"type": "string"}}), "inner.yaml")
    holder = resource("inner.yaml", p=ref("port"))
    stoker.up(stack(holder, ["ip"]))
    stoker.up(stack(holder, ["ip"], "10.9.0.51"))
    assert values_read(stoker, cloud) == {"10.9.0.51"}


def test_a_port_shows_its_subnets_new_settings(stoker, cloud):
    def with_dns(address):
        holder = resource("OS::Neutron::Port", "subnet", network=ref("net"))
        template = stack(holder, ["subnets", 0, "dns_nameservers", 0])
        properties = SUBNET["properties"] | {"dns_nameservers": [address]}
        template["resources"]["subnet"] = SUBNET | {"properties": properties}
        return template

    stoker.up(with_dns("10.0.0.1"))
    stoker.up(with_dns("10.0.0.2"))
    assert values_read(stoker, cloud) == {"10.0.0.2"}


@pytest.mark.parametrize(("holder", "path"), [(SERVER, ["networks"]), (INSTANCE, ["PublicIp"])])
def test_a_floating_ip_changes_outputs_but_not_earlier_readers(stoker, holder, path):
    template = stack(holder, path)
    template["resources"]["reader"] = resource("OS::Heat::Value", value=attr("holder", *path))
    stoker.up(template)
    stoker.write(template | {"resources": template["resources"] | {"fip": FLOATING_IP}})
    assert planned(stoker) == (["fip"], ["value"])
    stoker("up demo -t main.yaml --sandbox --yes")
    assert planned(stoker) == ([], [])
    stoker.write(template)
    assert planned(stoker) == (["fip"], ["value"])


def test_an_attribute_follows_its_own_property_when_that_is_changed_by_hand(stoker, cloud):
    stoker.up(hot({"net": NET}, {"name": attr("net", "name")}))
    body = {"network": {"name": "by-hand"}}
    cloud.call("network", "PUT", f"/v2.0/networks/{stoker.ids()['net']}", body)
    assert [each["after"] for each in stoker.json(PLAN)["outputs"]] == ["by-hand"]


def test_every_source_of_an_attribute_exists():
    types = catalogue()
    for name in types.names():
        for attribute in types.get(name).schema.attributes.values():
            for source in [*attribute.derived_from, *attribute.linked_by]:
                kind, _, field = source.rpartition(".")
                type = types.get(kind)
                assert type.name == kind
                assert field in {*type.schema.properties, *type.schema.attributes}, source
