"""A run that would do nothing, or whose plan cannot be trusted, is refused."""

import pytest

from stoker.engine.plan import passes
from stoker.model.errors import Refused
from tests.support.world import hot, resource

NET = {"net": resource("OS::Neutron::Net", name="ours")}


def test_a_delete_is_applied_once(world):
    world.up(hot(NET))

    async def apply_twice():
        async with world.stacks.prepare_down(world.name) as pending:
            assert (await pending.apply()).ok
            await pending.apply()

    with pytest.raises(Refused, match="applied already"):
        world.run(apply_twice())


def test_a_plan_that_never_becomes_stable_is_refused(world, monkeypatch):
    # The first pass finds that the name means the stack's own network, so a second is needed.
    monkeypatch.setattr(passes, "_MAX_PASSES", 1)
    with pytest.raises(Refused, match="still changing"):
        world.up(hot({**NET, "port": resource("OS::Neutron::Port", network="ours")}))
    assert world.sandbox.inventory() == {}
