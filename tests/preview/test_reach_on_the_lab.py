"""On real Neutron, Nova and Octavia, a plan's exposure is what applying the plan brings about."""

import pytest

from tests.preview.shop import balanced, forwarded, group, shop, tcp
from tests.preview.test_exposure import checked_exposure
from tests.support.projects import own_project
from tests.support.world import World, hot, unique_name

pytestmark = [pytest.mark.lab, pytest.mark.full]


@pytest.fixture
def world(lab_clouds):
    with own_project(lab_clouds) as project:
        world = World(cloud=project.cloud, name=unique_name())
        try:
            yield world
        finally:
            world.down()
            world.close()


def test_a_stack_is_created_and_changed(world):
    def reachable(*question):
        return world.run(world.stacks.reach(world.name, *question)).reachable

    world.up(hot({}))
    assert checked_exposure(world, shop(**balanced(), **forwarded()))[:4] == [
        "opens tcp/8080 on app to 0.0.0.0/0 through tcp/80 of lb",
        "opens tcp/22 on bastion to 0.0.0.0/0 through tcp/2222 of floating IP shared",
        "opens tcp/80 on lb to 0.0.0.0/0",
        "opens tcp/443 on web to 0.0.0.0/0",
    ]
    questions = [("internet", "lb", 80), ("app", "db", 5432), ("internet", "web", 22)]
    assert [reachable(*question) for question in questions] == [True, True, False]

    changed = {"db_group": group(), "web_group": group(tcp(443), tcp(22))}
    assert checked_exposure(
        world, shop(**balanced(["203.0.113.0/24"]), **forwarded(), **changed)
    ) == [
        "opens tcp/22 on web to 0.0.0.0/0",
        "cuts app off from db:5432",
        "cuts db, app, web and bastion off from lb:80",
        "closes tcp/8080 on app to 0.0.0.0/0 through tcp/80 of lb",
        "closes tcp/80 on lb to 0.0.0.0/0",
    ]
    assert [reachable(*question) for question in questions] == [False, False, True]
