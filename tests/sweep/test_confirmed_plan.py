"""After a user has confirmed a plan, a sweep deletes no data that the plan did not show."""

import pytest

from stoker.stacks import Selection

CI = ["run=7"]
METADATA = {"run": "7"}


@pytest.fixture
def confirm(site):
    """Plans a sweep, calls `meanwhile`, waits as a user would, and applies the plan."""

    def confirm(meanwhile, seconds=60, **options):
        preparing = site.stacks.prepare_sweep(Selection(tag="run=7"))
        pending = site.run(preparing.__aenter__())
        created = meanwhile()
        site.sleep(seconds)
        sweep = site.run(pending.apply(**options))
        site.run(preparing.__aexit__(None, None, None))
        return sweep, created

    return confirm


@pytest.mark.parametrize("seconds", [0, 60])
def test_a_new_volume_is_kept_and_reported_but_a_new_port_is_deleted(site, make, confirm, seconds):
    subnet = make.subnet(tags=CI)
    make.volume("shown", metadata=METADATA)

    def meanwhile():
        make.port(subnet, CI)
        return make.volume("new", metadata=METADATA)["id"]

    sweep, volume = confirm(meanwhile, seconds)
    assert site.left() == {"volume": {volume}}
    assert not sweep.ok
    assert [blocked.id for blocked in sweep.having("blocked")] == [volume]


def test_a_new_server_keeps_its_network(site, make, confirm):
    subnet = make.subnet(tags=CI)
    sweep, server = confirm(lambda: make.server("new", subnet, tags=CI)["id"])
    assert site.left().keys() == {"server", "port", "subnet", "network"}
    assert [blocked.id for blocked in sweep.having("blocked")] == [server]


def test_a_confirmed_server_stays_if_nova_would_delete_a_new_volume_with_it(site, make, confirm):
    server = make.server("shown", tags=CI)["id"]
    sweep, volume = confirm(lambda: make.volume("new", server, doomed=True)["id"])
    assert (site.left()["server"], site.left()["volume"]) == ({server}, {volume})
    assert not sweep.ok


def test_new_data_is_deleted_if_that_is_allowed(site, make, confirm):
    make.subnet(tags=CI)
    sweep, _ = confirm(lambda: make.volume(metadata=METADATA), allow_new_data_loss=True)
    assert sweep.ok
    assert site.left() == {}
