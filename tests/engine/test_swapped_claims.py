"""A repair undoes a swap that was made by hand, which no order of plain updates can."""

import pytest

from tests.support.compute import server
from tests.support.world import hot, ref, resource

NETWORK = {
    "net": resource("OS::Neutron::Net"),
    "subnet": resource("OS::Neutron::Subnet", network=ref("net"), cidr="10.66.0.0/24"),
    "router": resource("OS::Neutron::Router", external_gateway_info={"network": "public"}),
    "interface": resource(
        "OS::Neutron::RouterInterface", router=ref("router"), subnet=ref("subnet")
    ),
}


@pytest.fixture(
    params=["world", pytest.param("lab_world", marks=[pytest.mark.lab, pytest.mark.full])]
)
def anywhere(request):
    return request.getfixturevalue(request.param)


def put(world, kind, name, **fields):
    async def send():
        cloud = await world.stacks._workspace.connect()
        await cloud.request("network", "PUT", f"/{kind}s/{world.ids()[name]}", json={kind: fields})

    world.run(send())


def binding(style, n):
    """A floating IP that is bound to a port, in one of the ways that a template can say so."""
    ip, port = ref(f"ip{n}"), ref(f"port{n}")
    own = {"port_id": port} if style == "port_id" else {}
    others = {
        "port_id": {},
        "association": {
            f"link{n}": resource(
                "OS::Neutron::FloatingIPAssociation", floatingip_id=ip, port_id=port
            )
        },
        "server": {
            f"vm{n}": server(networks=[{"port": port}]),
            f"link{n}": resource(
                "OS::Nova::FloatingIPAssociation", floating_ip=ip, server_id=ref(f"vm{n}")
            ),
        },
    }
    return others[style] | {
        f"port{n}": resource("OS::Neutron::Port", network=ref("net")),
        f"ip{n}": resource("OS::Neutron::FloatingIP", floating_network="public", **own),
    }


def repair(world, template):
    ids = world.ids()
    assert set(world.changes(template, repair=True).values()) == {"update"}
    world.up(template, repair=True)
    assert (world.drift(), world.changes(template), world.ids()) == ([], {}, ids)


@pytest.mark.timeout(300)
@pytest.mark.parametrize(
    "styles",
    ["port_id port_id", "port_id association association", "server server", "server port_id"],
)
def test_floating_ips_that_were_rotated(anywhere, styles):
    resources, count = dict(NETWORK), len(styles.split())
    for n, style in enumerate(styles.split()):
        resources |= binding(style, n)
    anywhere.up(hot(resources))
    for n in range(count):
        put(anywhere, "floatingip", f"ip{n}", port_id=None)
    for n in range(count):
        put(anywhere, "floatingip", f"ip{n}", port_id=anywhere.ids()[f"port{(n + 1) % count}"])
    repair(anywhere, hot(resources))


@pytest.mark.timeout(300)
def test_fixed_addresses_that_were_swapped(anywhere):
    def addresses(number):
        return [{"ip_address": f"10.66.0.{number}"}]

    ports = {
        name: resource("OS::Neutron::Port", network=ref("net"), fixed_ips=addresses(number))
        for name, number in [("a", 5), ("b", 6)]
    }
    anywhere.up(hot(NETWORK | ports))
    for name, number in [("a", 7), ("b", 5), ("a", 6)]:
        put(anywhere, "port", name, fixed_ips=addresses(number))
    repair(anywhere, hot(NETWORK | ports))
