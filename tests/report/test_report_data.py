"""The report data: the network, and the timeline with its critical path."""

import asyncio

import pytest

from stoker.report.data import critical_path
from stoker.sandbox import Fault
from tests.report.samples import SITE, WEB_SERVER, delays
from tests.support.world import attr, hot, ref, resource, source_of


def stored(world):
    return world.run(world.stacks.reports.of_stack(world.name))


def from_template(world, template):
    return world.run(world.stacks.reports.of_template(source_of(template)))


def made(world, template):
    world.up(template)
    return stored(world)


def wires(report):
    return {
        (report.devices[wire.upper].name, report.devices[wire.lower].name) for wire in report.wires
    }


def critical(run):
    return [run.spans[number].resource for number in critical_path(run.spans)]


@pytest.mark.parametrize("report_of", [from_template, made])
def test_the_network_is_drawn_as_an_operator_would(world, report_of):
    report = report_of(world, SITE)
    servers = [f"web/{n}/server" for n in range(3)]
    assert wires(report) == {
        ("public", "router"),
        ("router", "front"),
        ("router", "back"),
        ("front", "balancer"),
        ("back", "database"),
        *((upper, server) for upper in ("front", "balancer") for server in servers),
    }
    devices = {device.name: device for device in report.devices}
    assert (devices["public"].kind, devices["public"].resource) == ("external", None)
    assert devices["back"].details == ["10.30.0.0/24"]
    assert "HTTP 80" in devices["balancer"].details
    assert len(devices["balancer"].floating_ips) == 1


def test_a_port_and_its_floating_ip_belong_to_their_server(world):
    url = world.up(WEB_SERVER)["url"]
    devices = {device.name: device for device in stored(world).devices}
    assert devices.keys() == {"public", "router", "network", "server"}
    assert devices["server"].floating_ips == [url.removeprefix("http://")]
    assert devices["server"].details[0].startswith("10.10.0.")


def test_a_server_does_not_show_the_hidden_address_of_its_port(world):
    fixed_ips = [{"ip_address": {"get_param": "address"}}]
    resources = {
        "net": resource("OS::Neutron::Net"),
        "subnet": resource("OS::Neutron::Subnet", network=ref("net"), cidr="10.9.0.0/24"),
        "port": resource("OS::Neutron::Port", network=ref("net"), fixed_ips=fixed_ips),
        "server": resource(
            "OS::Nova::Server", image="cirros", flavor="m1.tiny", networks=[{"port": ref("port")}]
        ),
    }
    parameters = {"address": {"type": "string", "hidden": True, "default": "10.9.0.77"}}
    report = made(world, hot(resources, parameters=parameters))
    assert "10.9.0.0/24" in repr(report) and "10.9.0.77" not in repr(report)


def test_addresses_are_shown_although_the_template_reads_none(world):
    balancer = resource("OS::Octavia::LoadBalancer", vip_subnet="private-subnet")
    address = resource(
        "OS::Neutron::FloatingIP", floating_network="public", port_id=attr("lb", "vip_port_id")
    )
    devices = made(world, hot({"lb": balancer, "ip": address})).devices
    [drawn] = [device for device in devices if device.kind == "balancer"]
    objects = world.sandbox.inventory()
    [made_balancer], [made_address] = objects["loadbalancer"], objects["floatingip"]
    assert drawn.details == [made_balancer["vip_address"]]
    assert drawn.floating_ips == [made_address["floating_ip_address"]]


@pytest.mark.parametrize("report_of", [from_template, made])
def test_older_load_balancers_are_drawn_with_their_members(world, report_of):
    place, servers = "private-subnet", [ref("web")]
    listener = {"LoadBalancerPort": "80", "InstancePort": "80", "Protocol": "HTTP"}
    pool = {"protocol": "HTTP", "lb_method": "ROUND_ROBIN", "vip": {"protocol_port": 80}}
    resources = {
        "web": resource(
            "OS::Nova::Server", image="cirros", flavor="m1.tiny", networks=[{"network": "private"}]
        ),
        "elastic": resource(
            "AWS::ElasticLoadBalancing::LoadBalancer",
            AvailabilityZones=["nova"],
            Instances=servers,
            Listeners=[listener],
        ),
        "pool": resource("OS::Neutron::Pool", subnet=place, **pool),
        "members": resource(
            "OS::Neutron::LoadBalancer", pool_id=ref("pool"), protocol_port=80, members=servers
        ),
    }
    assert wires(report_of(world, hot(resources))) >= {("elastic", "web"), ("pool", "web")}


def test_what_is_not_the_stacks_own_is_drawn_by_name(world):
    template = hot(
        {
            "spare": resource("OS::Neutron::Port", network="shared"),
            "subnet": resource("OS::Neutron::Subnet", network="shared", cidr="10.1.0.0/24"),
            "join": resource("OS::Neutron::RouterInterface", router="edge", subnet=ref("subnet")),
        }
    )
    assert wires(from_template(world, template)) == {("shared", "spare"), ("edge", "shared")}


def test_the_critical_path_follows_the_slowest_need(world):
    [run] = made(world, delays(slow=[30], quick=[5], last=[10, "slow", "quick"], aside=[35])).runs
    assert critical(run) == ["slow", "last"]
    last = run.spans[-1]
    assert (last.after, last.why) == ("slow", "depends_on")
    assert (last.start, last.end) == pytest.approx((30, 40), abs=1)


def test_the_critical_path_passes_over_what_did_not_change_and_ends_in_the_cleanup(world):
    def template(value, **more):
        first = resource("OS::Heat::TestResource", value=value, action_wait_secs={"update": 9})
        same = resource("OS::Heat::None", depends_on=["first"])
        last = resource("OS::Heat::TestResource", depends_on=["same"], value=value)
        return hot({"first": first, "same": same, "last": last, **more})

    world.up(template("a", old=resource("OS::Neutron::Net")))
    assert critical(made(world, template("b")).runs[0]) == ["first", "last", "old"]


def test_a_rolling_update_is_the_reason_for_a_members_wait(world):
    def template(value):
        definition = {"type": "member.yaml", "properties": {"value": value}}
        group = resource("OS::Heat::ResourceGroup", count=2, resource_def=definition)
        policy = {"rolling_update": {"max_batch_size": 1, "pause_time": 30}}
        return hot({"group": group | {"update_policy": policy}})

    work = resource("OS::Heat::TestResource", depends_on=["same"], value={"get_param": "value"})
    member = hot(
        {
            "same": resource("OS::Heat::None"),
            "work": work,
            "after": resource("OS::Heat::None", depends_on=["work"]),
        },
        parameters={"value": {"type": "string"}},
    )
    for value in "ab":
        world.up(template(value), files={"member.yaml": member})
    first, second = stored(world).runs[0].spans
    assert (second.after, second.whole, second.via) == ("group/0/work", "group/0", "group/1")
    assert second.why == "the group's max_batch_size"
    assert second.pauses[0] == pytest.approx((first.end, first.end + 30), abs=1)


def test_a_wait_for_a_nested_stack_names_that_stack(world):
    template = hot(
        {"inner": resource("inner.yaml"), "last": resource("OS::Heat::None", depends_on=["inner"])}
    )
    world.up(template, files={"inner.yaml": delays(slow=[30], quick=[5])})
    last = stored(world).runs[0].spans[-1]
    assert (last.after, last.whole, last.via, last.why) == ("inner/slow", "inner", "", "depends_on")


def test_a_deletion_has_a_critical_path(world):
    world.up(WEB_SERVER)
    world.down()
    [run] = stored(world).runs
    assert run.state == "DELETE_COMPLETE"
    assert critical(run)[0] == "server" and critical(run)[-1] in ("network", "router")


def test_retries_and_waits_are_kept(world):
    world.sandbox.faults.inject(Fault.REFUSED, method="POST", path="/v2.0/routers")
    spans = {span.resource: span for span in made(world, WEB_SERVER).runs[0].spans}
    assert len(spans["router"].retries) == 1
    assert "boot" in spans["server"].waits[0][1]


def test_a_run_that_has_not_ended_is_built_from_its_events(world):
    async def look_half_way():
        running = asyncio.create_task(world.up_coroutine(delays(one=[5], two=[60, "one"])))
        await asyncio.sleep(20)
        report = await world.stacks.reports.of_stack(world.name)
        await running
        return report

    [run] = world.run(look_half_way()).runs
    assert [span.state for span in run.spans] == ["CREATE_COMPLETE", "CREATE_IN_PROGRESS"]
