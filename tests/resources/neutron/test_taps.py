import pytest

from stoker.sandbox import Fault
from tests.support.world import attr, hot, ref, resource

TEMPLATE = hot(
    {
        "net": resource("OS::Neutron::Net"),
        "listener": resource("OS::Neutron::Port", network=ref("net")),
        "source": resource("OS::Neutron::Port", network=ref("net")),
        "tap": resource("OS::Neutron::TaaS::TapService", port=ref("listener")),
        "flow": resource("OS::Neutron::TaaS::TapFlow", port=ref("source"), tap_service=ref("tap")),
    },
    {name: attr(name, "show", "status") for name in ("tap", "flow")},
)


@pytest.mark.parametrize("kind", ["tap_services", "tap_flows"])
def test_a_tap_that_its_agent_cannot_set_up_fails_the_stack_until_the_next_run(world, kind):
    world.sandbox.faults.inject(Fault.ERROR_STATE, method="POST", path=f"{kind}$")
    (failure,) = world.try_up(TEMPLATE).failures
    assert "went to ERROR" in failure.message
    assert world.up(TEMPLATE) == {"tap": "ACTIVE", "flow": "ACTIVE"}
