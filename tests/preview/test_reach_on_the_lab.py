"""On real Neutron, Nova and Octavia, a plan's exposure is what applying the plan brings about."""

import pytest

from tests.preview.shop import balanced, forwarded, group, shop, tcp
from tests.preview.test_exposure import checked_exposure
from tests.support.projects import own_project
from tests.support.world import World, hot, unique_name

pytestmark = [pytest.mark.lab, pytest.mark.full, pytest.mark.timeout(900)]


@pytest.fixture
def world(lab_clouds):
    with own_project(lab_clouds) as project:
        world = World(cloud=project.cloud, name=unique_name())
        try:
            yield world
        finally:
            world.down()
            world.close()


def small_shop(allowed=(), **changed):
    unused = ("db", "db_group", "back", "back_subnet", "back_link", "web", "web_port", "address")
    return shop(*unused, "web_group", **balanced(allowed) | forwarded() | changed)


def test_a_stack_is_created_and_changed(world):
    def reachable(*question):
        return world.run(world.stacks.reach(world.name, *question)).reachable

    world.up(hot({}))
    assert checked_exposure(world, small_shop())[:3] == [
        "opens tcp/8080 on app to 0.0.0.0/0 through tcp/80 of lb",
        "opens tcp/22 on bastion to 0.0.0.0/0 through tcp/2222 of floating IP shared",
        "opens tcp/80 on lb to 0.0.0.0/0",
    ]
    questions = [("internet", "lb", 80), ("app", "bastion", 22), ("internet", "app", 22)]
    assert [reachable(*question) for question in questions] == [True, True, False]

    changed = small_shop(["203.0.113.0/24"], bastion_group=group(tcp(23)))
    exposure = checked_exposure(world, changed)
    assert {"cuts app off from bastion:22", "closes tcp/80 on lb to 0.0.0.0/0"} <= {*exposure}
    assert [reachable(*question) for question in questions] == [False, False, False]
