"""A stack that the service made also has a trust, and may have snapshots."""

import asyncio

import pytest

from stoker.sandbox import Fault
from stoker.stacks import Observer, Selection, Stacks
from tests.api.service import Service
from tests.support.teardown_stacks import server
from tests.support.world import hot, resource


@pytest.fixture
def service(tmp_path):
    """A stopped service that has created a stack and a snapshot."""
    service = Service(f"sqlite:///{tmp_path}/state.db").start()
    try:
        api, disk = service.client(), resource("OS::Cinder::Volume", size=1)
        stack = api.create(hot({"vm": server([{"network": "private"}]), "disk": disk}))
        api("POST", f"{stack}/snapshots", {"name": "before"}, 200)
        api.settles(stack, "SNAPSHOT_COMPLETE")
    finally:
        service.stop()
    return service


def run(service, work):
    async def opened():
        async with Stacks(service.state, sandbox=service.sandbox) as stacks:
            return await work(stacks)

    return asyncio.run(opened())


def left(service):
    return service.sandbox.inventory().keys() - {"security_group", "security_group_rule"}


def test_a_sweep_keeps_the_copies_and_down_shows_and_takes_them_with_the_trust(service):
    assert {"image", "backup", "trust"} <= (before := left(service))
    assert run(service, lambda stacks: stacks.sweep(Selection(project="demo"))).ok
    assert left(service) == before

    async def down(stacks):
        async with stacks.prepare_down("demo") as pending:
            (snapshot,) = pending.plan.removals
            assert (snapshot.name, snapshot.loses_data) == ("before", True)
            return await pending.apply()

    assert run(service, down).ok
    assert left(service) == set()


def test_a_copy_that_fails_to_go_fails_down_and_a_trust_only_warns(service):
    faults, warnings = service.sandbox.faults, []

    class Listener(Observer):
        def warning(self, diagnostic):
            warnings.append(diagnostic)

    def down(stacks):
        return stacks.down("demo", retain=["disk"], observer=Listener())

    faults.inject(Fault.ERROR_BEFORE, method="DELETE", path="/images/", status=403)
    faults.inject(Fault.ERROR_BEFORE, method="DELETE", path="/trusts/", status=403)
    assert not run(service, down).ok
    assert left(service) == {"image", "trust", "volume", "backup"}
    assert run(service, down).ok
    assert left(service) == {"trust", "volume", "backup"}
    assert f"openstack trust delete {service.objects('trust')[0]['id']}" in warnings[0].suggestion
