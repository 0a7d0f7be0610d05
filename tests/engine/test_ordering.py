"""Order that is inferred from facts and names, also across nested stacks."""

from tests.support.world import attr, hot, ref, resource, unknown_value

PARAMETER = {"type": "string"}


def param(name):
    return {"get_param": name}


def order_of(world, action):
    events = world.stacks.events("demo")
    return [(event.path, event.status) for event in events if event.action == action]


def assert_before(order, earlier, later):
    assert order.index((earlier, "COMPLETE")) < order.index((later, "IN_PROGRESS"))


def slow(seconds=30):
    return resource("OS::Heat::TestResource", wait_secs=seconds)


NETWORK = {
    "net": resource("OS::Neutron::Net"),
    "subnet": resource("OS::Neutron::Subnet", network=ref("net"), cidr="10.1.0.0/24"),
}
UPLINK = hot(
    {
        "delay": slow(),
        "router": resource("OS::Neutron::Router", external_gateway_info={"network": "public"}),
        "interface": resource(
            "OS::Neutron::RouterInterface", "delay", router=ref("router"), subnet=param("subnet")
        ),
    },
    parameters={"subnet": PARAMETER},
)
HOST = hot(
    {
        "port": resource("OS::Neutron::Port", network=param("net")),
        "ip": resource("OS::Neutron::FloatingIP", floating_network="public", port_id=ref("port")),
    },
    parameters={"net": PARAMETER},
)
FILES = {"uplink.yaml": UPLINK, "host.yaml": HOST}


def test_a_floating_ip_waits_for_an_interface_in_another_nested_stack(world):
    uplink, host = (
        resource("uplink.yaml", subnet=ref("subnet")),
        resource("host.yaml", net=ref("net")),
    )
    world.up(hot({"host": host, "uplink": uplink, **NETWORK}), files=FILES)
    world.down()
    assert_before(order_of(world, "CREATE"), "uplink/interface", "host/ip")
    assert_before(order_of(world, "DELETE"), "host/ip", "uplink/interface")
    assert world.sandbox.requests.refused_writes == []


def test_members_that_the_plan_could_not_count_are_ordered_too(world):
    hosts = resource(
        "OS::Heat::ResourceGroup",
        count=attr("digit", "value"),
        resource_def=resource("host.yaml", net=ref("net")),
    )
    digit = unknown_value("3")
    uplink = resource("uplink.yaml", subnet=ref("subnet"))
    world.up(hot({"hosts": hosts, "digit": digit, "uplink": uplink, **NETWORK}), files=FILES)
    for number in range(3):
        assert_before(order_of(world, "CREATE"), "uplink/interface", f"hosts/{number}/ip")
    assert world.sandbox.requests.refused_writes == []


def test_a_literal_name_is_as_good_as_a_reference(world):
    template = hot(
        {
            "port": resource("OS::Neutron::Port", network="inside", security_groups=["web"]),
            "subnet": resource("OS::Neutron::Subnet", network="inside", cidr="10.1.0.0/24"),
            "delay": slow(),
            "net": resource("OS::Neutron::Net", "delay", name="inside"),
            "group": resource("OS::Neutron::SecurityGroup", "delay", name="web"),
        }
    )
    world.up(template)
    [port] = world.sandbox.inventory()["port"]
    assert (port["network_id"], port["security_groups"]) == (
        world.ids()["net"],
        [world.ids()["group"]],
    )
    assert world.changes(template) == {}
    world.down()
    assert world.sandbox.requests.refused_writes == []


def test_an_inferred_edge_yields_to_a_written_one_and_is_reported(world):
    template = hot(
        {
            **NETWORK,
            "port": resource("OS::Neutron::Port", network=ref("net")),
            "later": resource(
                "OS::Neutron::Subnet", "port", network=ref("net"), cidr="10.2.0.0/24"
            ),
        }
    )
    [warning] = world.plan(template).diagnostics
    assert warning.resource == "port" and "does not wait for later" in warning.message
    world.up(template)
    assert_before(order_of(world, "CREATE"), "subnet", "port")
    world.down()
    assert world.sandbox.requests.refused_writes == []


def test_independent_resources_run_at_once(world):
    outcome = world.try_up(hot({f"r{n}": slow(30) for n in range(50)}))
    assert outcome.ok and 30 <= outcome.seconds < 31


def test_a_failure_blocks_only_its_dependants(world):
    outcome = world.try_up(
        hot(
            {
                "broken": resource("OS::Heat::TestResource", fail=True),
                "dependant": resource("OS::Heat::TestResource", "broken"),
                "bystander": slow(),
            }
        )
    )
    assert [failure.resource for failure in outcome.failures] == ["broken"]
    assert outcome.skipped == ["dependant"]
    assert world.states() == {
        "broken": "CREATE_FAILED",
        "dependant": "INIT_COMPLETE",
        "bystander": "CREATE_COMPLETE",
    }


def test_a_long_chain_needs_no_recursion(world):
    chain = {f"r{n}": resource("OS::Heat::None", f"r{n - 1}" if n else None) for n in range(1500)}
    world.up(hot(chain))
    world.down()
    deleted = [path for path, status in order_of(world, "DELETE") if path and status == "COMPLETE"]
    assert deleted == list(reversed(chain))


def test_the_addresses_of_a_port_that_asks_for_none_are_final_when_they_are_read(world):
    automatic = {"ip_version": 6, "ipv6_address_mode": "slaac", "ipv6_ra_mode": "slaac"}
    resources = {
        "net": resource("OS::Neutron::Net"),
        "delay": slow(),
        "six": resource(
            "OS::Neutron::Subnet", "delay", network=ref("net"), cidr="2001:db8::/64", **automatic
        ),
        "port": resource("OS::Neutron::Port", network=ref("net"), no_fixed_ips=True),
    }
    [held] = world.up(hot(resources, {"held": attr("port", "fixed_ips")}))["held"]
    assert held["subnet_id"] == world.ids()["six"]
