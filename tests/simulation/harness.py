"""Runs one seed's scenario in its own World."""

import random
from unittest.mock import patch

from tests.simulation.nested_scenario import NestedScenario
from tests.simulation.scenario import Scenario
from tests.simulation.shared_scenario import SharedScenario
from tests.support.full_plans import comparing_plans
from tests.support.traits import assume_traits, draw_traits
from tests.support.world import World

SCENARIOS = {"single": Scenario, "shared": SharedScenario, "nested": NestedScenario}


def simulate(seed, trace=lambda line: None, scenario="single", traits=None):
    """Raises AssertionError if a promise is broken. Returns the requests that were sent.

    The sandbox's traits are drawn from the seed, unless they are given.
    """
    traits = draw_traits(seed) if traits is None else traits
    trace(f"traits: {', '.join(traits) or 'none'}")
    random.seed(seed)  # The jitter of retries.
    with patch("os.urandom", random.Random(f"ids/{seed}").randbytes):
        world = World(seed=seed)
        try:
            assume_traits(world.sandbox, traits)
            with comparing_plans() as comparisons:
                SCENARIOS[scenario](world, random.Random(seed), trace, traits).run()
            trace(f"plans that skipped a nested stack, and matched: {comparisons.count}")
            return [
                (request.time, request.method, request.path) for request in world.sandbox.requests
            ]
        finally:
            world.close()
