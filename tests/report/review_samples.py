"""The reports that a reviewer's and an operator's tests open, in Chromium and in Firefox."""

import asyncio
from contextlib import closing, suppress
from functools import cache

from tests.report.samples import EXAMPLES, FAILING, delays
from tests.support.crashes import CrashInjector, Killed
from tests.support.world import World, attr, hot, ref, resource, source_of

SSH = {"protocol": "tcp", "port_range_min": 22, "port_range_max": 22}


def server(networks, **properties):
    given = {"image": "cirros", "flavor": "m1.tiny", "networks": networks}
    return resource("OS::Nova::Server", **given | properties)


def on_three_networks(public):
    """A server with a port of the stack's, a port that Nova makes, and an address of its choice."""
    resources = {}
    for number, name in enumerate(("front", "back", "storage"), 1):
        subnet = resource("OS::Neutron::Subnet", network=ref(name), cidr=f"10.{number}.0.0/24")
        resources |= {name: resource("OS::Neutron::Net"), f"{name}_subnet": subnet}
    networks = [
        {"port": ref("port")},
        {"network": ref("back")},
        {"network": ref("storage"), "fixed_ip": "10.3.0.33"},
    ]
    return resources | {
        "router": resource("OS::Neutron::Router", external_gateway_info={"network": public}),
        "join": resource(
            "OS::Neutron::RouterInterface", router=ref("router"), subnet=ref("front_subnet")
        ),
        "port": resource("OS::Neutron::Port", network=ref("front")),
        "server": server(networks),
        "address": resource(
            "OS::Neutron::FloatingIP", floating_network=public, port_id=ref("port")
        ),
    }


def review_reports(*names):
    """By name, the reports that are asked for, or else all of them."""
    makers = (_risky, _drifted, _fleet, _rolled, _addressed, _repeated, _undone, _killed)
    named = {make.__name__.removeprefix("_"): make for make in makers}
    return {name: _made_by(named[name]) for name in names or named}


@cache
def _made_by(make):
    with closing(World()) as world:
        return make(world)


def _stored(world):
    return world.run(world.stacks.reports.of_stack(world.name))


def _planned(world, template):
    source = source_of(template)
    return world.run(world.stacks.reports.of_plan(world.plan(source), source))


def _risky(world):
    """39 new resources come before the deletion of a volume."""
    networks = [{"network": "private"}]
    volume = resource("OS::Cinder::Volume", size=1, name="customer-records")
    public = {
        "firewall": resource("OS::Neutron::SecurityGroup"),
        "port": resource("OS::Neutron::Port", network="private", security_groups=[ref("firewall")]),
        "address": resource(
            "OS::Neutron::FloatingIP", floating_network="public", port_id=ref("port")
        ),
    }
    world.up(hot(public | {"volume": volume, "app": server(networks)}))
    resources = public | {f"net{n}": resource("OS::Neutron::Net") for n in range(39)}
    resources["firewall"] = resource("OS::Neutron::SecurityGroup", rules=[SSH])
    return _planned(world, hot(resources | {"app": server(networks, flavor="m1.small")}))


def _drifted(world):
    def network(name, **more):
        return resource("OS::Neutron::Net", name=name) | more

    before = {name: network(name) for name in ("kept", "renamed", "gone")}
    world.up(hot(before, {"url": "old"}))
    ids = world.ids()
    for name in ("kept", "renamed"):
        body = {"network": {"name": f"{name}-by-hand"}}
        world.sandbox.call("network", "PUT", f"/v2.0/networks/{ids[name]}", body)
    world.sandbox.call("network", "DELETE", f"/v2.0/networks/{ids['gone']}")
    after = before | {
        "kept": network("kept", deletion_policy="Retain"),
        "renamed": network("new-name"),
        "port": resource("OS::Neutron::Port", network=ref("gone")),
    }
    return _planned(world, hot(after, {"url": attr("port", "mac_address")}))


def _fleet(world):
    member = server([{"network": "private"}], name="web-%index%")
    world.up(hot({"web": resource("OS::Heat::ResourceGroup", count=500, resource_def=member)}))
    return _stored(world)


def _rolled(world):
    source = source_of(EXAMPLES / "three-tier.yaml", {"size": 4})
    policy = "{max_batch_size: 1}"
    assert policy in source.files[source.template]
    paused = source.files[source.template].replace(policy, "{max_batch_size: 1, pause_time: 20}")
    source.files[source.template] = paused
    world.up(source)
    world.sandbox.assume("image", "other")
    source.parameters["image"] = "other"
    world.up(source, allow_data_loss=True)
    return _stored(world)


def _addressed(world):
    [public] = world.sandbox.call("network", "GET", "/v2.0/networks?name=public")["networks"]
    world.up(hot(on_three_networks(public["id"])))
    return _stored(world)


def _repeated(world):
    member = resource("OS::Heat::TestResource", fail=True)
    group = resource("OS::Heat::ResourceGroup", count=100, resource_def=member)
    world.try_up(
        hot({"web": group, "other": resource("OS::Neutron::Router", value_specs={"x": 1})})
    )
    return _stored(world)


def _undone(world):
    world.up(hot({}))
    world.try_up(FAILING, rollback=True)
    return _stored(world)


def _killed(world):
    crashes = CrashInjector(world.sandbox)
    template = delays(one=[5], two=[60, "one"], three=[5, "two"])
    template["resources"]["net"] = resource("OS::Neutron::Net", depends_on=["one"])

    async def kill_half_way():
        asyncio.get_running_loop().call_later(20, crashes.kill_at_next_moment)
        with suppress(Killed):
            await crashes.run(world.up_coroutine(template))

    world.run(kill_half_way())
    world.restart()
    return _stored(world)
