"""A floating IP has a `port_id` of its own, and an association that is removed or moved."""

import pytest

from tests.support.world import hot, ref, resource


@pytest.fixture(
    params=["world", pytest.param("lab_world", marks=[pytest.mark.lab, pytest.mark.full])]
)
def anywhere(request):
    return request.getfixturevalue(request.param)


def template(associated_with=None, floating_ip="ip"):
    def neutron(type, **properties):
        return resource(f"OS::Neutron::{type}", **properties)

    resources = {
        "net": neutron("Net"),
        "subnet": neutron("Subnet", network=ref("net"), cidr="10.67.0.0/24"),
        "router": neutron("Router", external_gateway_info={"network": "public"}),
        "interface": neutron("RouterInterface", router=ref("router"), subnet=ref("subnet")),
        "own": neutron("Port", network=ref("net")),
        "other": neutron("Port", network=ref("net")),
        "ip": neutron("FloatingIP", floating_network="public", port_id=ref("own")),
        "spare": neutron("FloatingIP", floating_network="public"),
    }
    if associated_with:
        resources["link"] = neutron(
            "FloatingIPAssociation", floatingip_id=ref(floating_ip), port_id=ref(associated_with)
        )
    return hot(resources)


def send(world, method, **options):
    path = f"/floatingips/{world.ids()['ip']}"

    async def request():
        cloud = await world.stacks._workspace.connect()
        return await cloud.request("network", method, path, **options)

    return world.run(request())


def bound_port(world):
    return send(world, "GET").json["floatingip"]["port_id"]


@pytest.mark.parametrize("associated_with", ["own", "other"])
def test_its_own_port_holds_once_the_association_is_gone(anywhere, associated_with):
    anywhere.up(template(associated_with))
    assert bound_port(anywhere) == anywhere.ids()[associated_with]
    anywhere.up(template())
    assert bound_port(anywhere) == anywhere.ids()["own"]


def test_a_repair_binds_it_while_removing_the_association(anywhere):
    anywhere.up(template("own"))
    send(anywhere, "PUT", json={"floatingip": {"port_id": None}})
    anywhere.up(template(), repair=True)
    assert bound_port(anywhere) == anywhere.ids()["own"]


@pytest.mark.parametrize("associated_with", ["own", "other"])
def test_its_own_port_holds_once_the_association_has_another_address(anywhere, associated_with):
    anywhere.up(template(associated_with))
    anywhere.up(template("other", floating_ip="spare"))
    assert bound_port(anywhere) == anywhere.ids()["own"]
