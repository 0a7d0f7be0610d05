"""After a user has confirmed a plan, a sweep deletes no data that the plan did not show."""

import pytest

from stoker.stacks import Selection

CI = ["run=7"]
METADATA = {"run": "7"}


@pytest.fixture
def confirm(world):
    """Plans a sweep, calls `meanwhile`, waits as a user would, and applies the plan."""

    def confirm(meanwhile, seconds=60, **options):
        preparing = world.stacks.prepare_sweep(Selection(tag="run=7"))
        pending = world.run(preparing.__aenter__())
        created = meanwhile()
        world.sleep(seconds)
        sweep = world.run(pending.apply(**options))
        world.run(preparing.__aexit__(None, None, None))
        return sweep, created

    return confirm


@pytest.mark.parametrize("seconds", [0, 60])
def test_a_new_volume_is_kept_and_reported_but_a_new_port_is_deleted(
    world, create, confirm, seconds
):
    subnet = create.subnet(tags=CI)
    create.volume("shown", metadata=METADATA)

    def meanwhile():
        create.port(subnet, CI)
        return create.volume("new", metadata=METADATA)["id"]

    sweep, volume = confirm(meanwhile, seconds)
    assert world.left() == {"volume": {volume}}
    assert not sweep.ok
    assert [blocked.id for blocked in sweep.having("blocked")] == [volume]


def test_a_new_server_keeps_its_network(world, create, confirm):
    subnet = create.subnet(tags=CI)
    sweep, server = confirm(lambda: create.server("new", subnet, tags=CI)["id"])
    assert world.left().keys() == {"server", "port", "subnet", "network"}
    assert [blocked.id for blocked in sweep.having("blocked")] == [server]


def test_a_confirmed_server_stays_if_nova_would_delete_a_new_volume_with_it(world, create, confirm):
    server = create.server("shown", tags=CI)["id"]
    sweep, volume = confirm(lambda: create.volume("new", server, delete_on_termination=True)["id"])
    assert (world.left()["server"], world.left()["volume"]) == ({server}, {volume})
    assert not sweep.ok


def test_new_data_is_deleted_if_that_is_allowed(world, create, confirm):
    create.subnet(tags=CI)
    sweep, _ = confirm(lambda: create.volume(metadata=METADATA), allow_new_data_loss=True)
    assert sweep.ok
    assert world.left() == {}
