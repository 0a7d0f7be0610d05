"""A rehearsal and the real run give the same plan and verdict, for a change and for its undoing."""

from contextlib import closing

import pytest

from stoker.cloud import connect
from stoker.stacks import Stacks
from tests.rehearsal.comparing import compare
from tests.rehearsal.updates import UPDATES, Stranger
from tests.support.projects import own_project
from tests.support.world import World

QUICK = ("held address", "port removed")
QUICK_OFFLINE = (*QUICK, "replaced server", "full pool", "volume quota", "server with a signal URL")


def updates(quick):
    marks = {name: () if name in quick else pytest.mark.full for name in UPDATES}
    return pytest.mark.parametrize("name", [pytest.param(n, marks=marks[n]) for n in UPDATES])


def check(world, cloud, update):
    def send(service, method, path, body):
        return world.run(cloud.request(service, method, path, json=body)).json

    world.up(update.before, allow_data_loss=True, repair=True)
    stranger = Stranger(send, world.ids())
    try:
        if update.stranger:
            update.stranger(stranger)
        rehearsal, verdict = compare(world, update.after, earlier=update.before)
    finally:
        stranger.clean_up()
    assert verdict == update.verdict
    losses = rehearsal.undo.losses if rehearsal.undo else ()
    assert {(loss.resource, loss.kind) for loss in losses} == update.losses


@updates(QUICK_OFFLINE)
def test_on_the_sandbox(world, name):
    cloud = world.run(connect(world.sandbox.credentials("lab-alt"), transport=world.sandbox))
    world.stacks = Stacks(world.store, cloud=cloud)
    check(world, cloud, UPDATES[name])
    world.run(cloud.close())


@pytest.fixture(scope="module")
def lab_stack(lab_clouds):
    """The updates share one stack, because most of their time would go on its network."""
    with own_project(lab_clouds) as project, closing(World(cloud=project.cloud)) as world:
        cloud = world.run(connect(project.cloud))
        yield world, cloud
        world.run(cloud.close())
        world.down()


@pytest.mark.lab
@pytest.mark.timeout(900)
@updates(QUICK)
def test_on_the_lab(lab_stack, name):
    check(*lab_stack, UPDATES[name])
