"""A gateway's error does not say whether the service carried out the write."""

import pytest

from stoker.sandbox import Fault
from tests.support.world import hot, resource

TEMPLATE = hot(
    {
        "net": resource("OS::Neutron::Net"),
        "named": resource("OS::Neutron::Router", name="edge"),
        "data": resource("OS::Cinder::Volume", size=1),
    }
)
PATHS = ("/networks$", "/routers$", "/volumes$")


def counts(world):
    inventory = world.sandbox.inventory()
    return [len(inventory.get(kind, ())) for kind in ("network", "router", "volume")]


@pytest.mark.parametrize("status", [408, 502, 503])
@pytest.mark.parametrize("fault", [Fault.ERROR_BEFORE, Fault.ERROR_AFTER])
def test_each_object_is_made_once(world, fault, status):
    for path in PATHS:
        world.sandbox.faults.inject(fault, method="POST", path=path, status=status)
    world.up(TEMPLATE)
    assert counts(world) == [1, 1, 1]
    world.down()
    assert world.sandbox.inventory() == {}


def test_a_service_that_goes_down_at_a_create_is_waited_for(world):
    faults, refused = world.sandbox.faults, []

    def is_down(exchange):
        if exchange.is_write or refused:
            refused.append(exchange.time)
        return bool(refused) and exchange.time < refused[0] + 100

    faults.inject(Fault.ERROR_BEFORE, service="network", when=is_down, status=503, times=1e9)
    world.up(TEMPLATE)
    assert counts(world) == [1, 1, 1]
