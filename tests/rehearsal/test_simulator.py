from stoker.model.clock import run_virtual
from stoker.rehearsal.simulator import AssumingSimulator
from stoker.stacks import Stacks
from tests.support.world import attr, hot, ref, resource, source_of


def server(**properties):
    return resource("OS::Nova::Server", image="jammy", networks=[{"network": "lan"}], **properties)


def test_updates_run_in_turn_with_new_assumptions_and_guests():
    waiting = {
        "handle": resource("OS::Heat::WaitConditionHandle"),
        "wait": resource("OS::Heat::WaitCondition", handle=ref("handle"), timeout=60),
    }

    async def two_updates():
        async with AssumingSimulator() as simulator:
            await simulator.up(source_of(hot({"vm": server(flavor="small")})))
            second = await simulator.up(source_of(hot({"vm": server(flavor="big"), **waiting})))
            return second, simulator.assumed, await simulator.down()

    second, assumed, down = run_virtual(two_updates())
    assert second.outcome.state == "UPDATE_COMPLETE" and down.outcome.ok
    actions = {change.resource: change.action for change in second.plan.changes}
    assert actions == {"vm": "update", "handle": "create", "wait": "create"}
    assert {assumption.name for assumption in assumed} == {"small", "big", "jammy", "lan"}


def test_an_assumed_network_may_be_dual_stack():
    def rehearsal(index):
        resources = {
            "vm": server(flavor="small"),
            "nic": resource("OS::Neutron::Port", network="lan"),
        }
        outputs = {
            "server": attr("vm", "networks", "lan", index),
            "port": attr("nic", "fixed_ips", index, "ip_address"),
        }
        return Stacks().rehearse(source_of(hot(resources, outputs)))

    assert rehearsal(1).ok and not rehearsal(1).diagnostics
    assert not rehearsal(2).ok
