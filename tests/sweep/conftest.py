from tests.support.sweep_world import create, new_sweep_world, world  # noqa: F401
