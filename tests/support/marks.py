"""Lists stack marks, and gives a test a second state database for the same cloud."""

from contextlib import contextmanager

from stoker.stacks import Stacks
from stoker.store import Store


def marks_in(cloud):
    """`cloud` is a sandbox, or a project on the lab."""
    return cloud.call("image", "GET", "/v2/images?os_hidden=true&name=stoker-stack-mark")["images"]


@contextmanager
def another_state(world, cloud=None):
    """Within the block the world has an empty state. `cloud` is for a world on the lab."""
    own = world.store, world.stacks
    world.store = Store("sqlite://")
    world.stacks = Stacks(world.store, cloud=cloud, sandbox=world.sandbox or False)
    try:
        yield
    finally:
        world.run(world.stacks.close())
        world.store.close()
        world.store, world.stacks = own
