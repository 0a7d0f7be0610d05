"""Failures, rollback, cancel, hooks, timeouts, and a second runner."""

import asyncio

import pytest

from stoker.stacks import NotFound, Refused, StackBusy, Stacks
from tests.support.world import hot, ref, resource


def fake_resource(value="a", depends_on=None, **more):
    return resource("OS::Heat::TestResource", depends_on, value=value, **more)


GOOD = hot(
    {
        "kept": fake_resource(),
        "swapped": fake_resource(update_replace_value="1"),
        "dropped": fake_resource(),
    }
)
BAD = hot(
    {
        "kept": fake_resource("b"),
        "swapped": fake_resource(update_replace_value="2"),
        "broken": fake_resource(depends_on=["kept", "swapped"], fail=True),
    }
)
SLOW = hot({"slow": fake_resource(wait_secs=600), "next": fake_resource(depends_on="slow")})


def during(world, template, act, **given):
    """Run `up`, and act five seconds into it."""

    async def both():
        running = asyncio.create_task(world.up_coroutine(template, **given))
        await asyncio.sleep(5)
        if asyncio.iscoroutine(acting := act()):
            await acting
        return await running

    return world.run(both())


def test_up_continues_from_where_it_failed(world):
    world.try_up(
        hot({"first": fake_resource(), "second": fake_resource(depends_on="first", fail=True)})
    )
    first, fixed = (
        world.ids()["first"],
        hot({"first": fake_resource(), "second": fake_resource(depends_on="first")}),
    )
    assert world.changes(fixed) == {"second": "create"}
    world.up(fixed)
    assert world.ids()["first"] == first


def test_rollback_takes_back_the_instances_that_survive(world):
    world.up(GOOD)
    before = world.ids()
    assert not world.try_up(BAD).ok
    assert world.rollback().state == "ROLLBACK_COMPLETE"
    assert world.ids() == before and world.changes(GOOD) == {}


def test_up_can_roll_back_by_itself_and_still_reports_the_failure(world):
    world.up(GOOD)
    before = world.ids()
    outcome = world.try_up(BAD, rollback=True)
    assert (outcome.state, outcome.ok) == ("ROLLBACK_COMPLETE", False)
    assert [failure.resource for failure in outcome.failures] == ["broken"]
    assert world.ids() == before


def test_rolling_back_a_first_run_leaves_nothing(world):
    template = hot(
        {"net": resource("OS::Neutron::Net"), "broken": fake_resource("a", "net", fail=True)}
    )
    assert world.try_up(template, rollback=True).state == "ROLLBACK_COMPLETE"
    assert world.sandbox.inventory() == {}
    with pytest.raises(Refused, match="never been complete"):
        world.rollback()


def test_cancel_starts_nothing_new_and_up_continues(world):
    outcome = during(world, SLOW, lambda: world.stacks.cancel("demo"))
    assert outcome.cancelled and outcome.seconds < 7 and outcome.skipped == ["next"]
    world.up(SLOW)


def test_cancel_records_the_reply_in_flight(world):
    stop = asyncio.Event()
    world.sandbox.before_request.append(
        lambda request: request.is_write and request.service == "network" and stop.set()
    )
    subnet = resource("OS::Neutron::Subnet", network=ref("net"), cidr="10.1.0.0/24")
    outcome = world.try_up(hot({"net": resource("OS::Neutron::Net"), "subnet": subnet}), stop=stop)
    [network] = world.sandbox.inventory()["network"]
    assert outcome.cancelled and world.ids() == {"net": network["id"], "subnet": ""}


def test_a_timeout_names_what_was_still_running(world):
    outcome = world.try_up(SLOW, timeout=60)
    [failure] = outcome.failures
    assert (failure.resource, failure.error, round(outcome.seconds)) == ("slow", "TimedOut", 60)


def test_a_second_runner_is_refused_and_told_who_runs(world):
    async def second():
        with pytest.raises(StackBusy, match=r"pid \d+"):
            await world.up_coroutine(SLOW)

    assert during(world, SLOW, second).ok


@pytest.mark.parametrize("hook", ["pre-create", "post-create"])
def test_a_hook_pauses_the_run_until_it_is_cleared(world, hook):
    environment = {"resource_registry": {"resources": {"first": {"hooks": hook}}}}
    template = hot({"first": fake_resource(), "second": fake_resource(depends_on="first")})

    def clear():
        first, second = world.stacks.resources("demo")
        assert (first.paused_at, second.resource_status) == (hook, "INIT_COMPLETE")
        assert bool(first.physical_resource_id) == (hook == "post-create")
        with pytest.raises(NotFound):
            world.stacks.clear_hook("demo", "second")
        world.stacks.clear_hook("demo", "first")

    assert during(world, template, clear, environment=environment).ok


def test_a_stack_is_bound_to_its_project(world):
    world.up(GOOD)
    other = Stacks(world.store, sandbox=world.sandbox, cloud=world.sandbox.credentials("lab-alt"))
    with pytest.raises(NotFound, match="alt_demo"):
        world.run(other.down("demo"))
    assert world.run(other.plan("demo", world.stacks.source("demo"))).new
