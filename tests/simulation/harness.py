"""Runs one seed's story in a world of its own."""

import random
from unittest.mock import patch

from tests.simulation.shared_story import SharedStory
from tests.simulation.story import Story
from tests.support.world import World

STORIES = {"single": Story, "shared": SharedStory}


def simulate(seed, say=lambda line: None, story="single"):
    """Raises AssertionError if a promise is broken. Returns the requests that were sent."""
    random.seed(seed)  # The jitter of retries.
    with patch("os.urandom", random.Random(f"ids/{seed}").randbytes):
        world = World(seed=seed)
        try:
            STORIES[story](world, random.Random(seed), say).tell()
            return [(each.time, each.method, each.path) for each in world.sandbox.requests]
        finally:
            world.close()
