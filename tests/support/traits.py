"""Draws sandbox traits at random, so that the same tests meet many kinds of cloud."""

import random

DRAWN = (
    "envoy",
    "few_extensions",
    "no_descriptions",
    "no_port_security",
    "no_tags",
    "other_defaults",
    "ovn",
    "port_security_off",
    "strict_policy",
    "tiny_pages",
    "train",
)


def draw_traits(seed):
    """A third of the seeds give the plain sandbox."""
    generator = random.Random(f"traits/{seed}")
    chance = generator.choice([0, 0.25, 0.5])
    return [trait for trait in DRAWN if generator.random() < chance]


def assume_traits(sandbox, traits):
    for trait in traits:
        sandbox.assume("trait", trait)
