"""After the cloud refuses an update, the earlier template works again."""

import pytest

from stoker.cloud import connect
from stoker.stacks import Stacks
from tests.support.world import hot, resource

STACK = {
    "net": resource("OS::Neutron::Net"),
    "scope": resource("OS::Neutron::AddressScope", name="a"),
}


@pytest.fixture
def member(world):
    cloud = world.run(connect(world.sandbox.credentials("lab-alt"), transport=world.sandbox))
    world.stacks = Stacks(world.store, cloud=cloud)
    yield world
    world.run(cloud.close())


@pytest.mark.parametrize(
    ("name", "refused", "undo"),
    [
        ("net", {"shared": True, "name": "other"}, "up"),
        ("net", {"value_specs": {"shared": True}}, "up"),
        ("scope", {"shared": True}, "rollback"),
    ],
)
def test_undoing_does_not_send_the_refused_field(member, name, refused, undo):
    member.up(hot(STACK))
    edited = STACK[name] | {"properties": STACK[name]["properties"] | refused}
    assert not member.try_up(hot(STACK | {name: edited})).ok
    outcome = member.rollback() if undo == "rollback" else member.try_up(hot(STACK))
    assert outcome.ok, outcome.failures
    assert member.changes(hot(STACK), repair=True) == {}
