"""Before microversion 2.85, Nova cannot turn an attachment's `delete_on_termination` off."""

import pytest

from stoker.model.errors import Refused, TemplateError
from tests.support.compute import ManualChanges, booted_from, server
from tests.support.world import hot, ref, resource

VOLUME = resource("OS::Cinder::Volume", size=1, image="cirros")


def stack(user_data, policy="Delete"):
    volume = VOLUME | {"deletion_policy": policy}
    return hot({"volume": volume, "server": booted_from(ref("volume"), user_data=user_data)})


def becomes_train(world):
    """By then the stack has the flag set, like a stack that an earlier release created."""
    world.sandbox.assume("trait", "train")
    world.restart()


@pytest.mark.parametrize("train", [False, True])
def test_a_replaced_server_leaves_the_stacks_volume(world, train):
    if train:
        becomes_train(world)
    world.up(stack("1"))
    before = world.ids()
    world.up(stack("2"), allow_data_loss=True)
    assert world.ids()["server"] != before["server"]
    assert ManualChanges(world.sandbox).volume(before["volume"])["status"] == "in-use"
    world.down()


def test_a_replacement_that_would_take_the_boot_volume_is_refused(world):
    world.up(stack("1"))
    becomes_train(world)
    with pytest.raises(TemplateError, match="Nova would delete volume"):
        world.plan(stack("2"))
    world.down()


def test_down_does_not_take_a_retained_boot_volume(world):
    world.up(stack("1", "Retain"))
    becomes_train(world)

    async def dry_run():
        async with world.stacks.prepare_down(world.name, foresee=True):
            pass

    with pytest.raises(Refused, match="server: Nova would delete volume"):
        world.run(dry_run())
    (failure,) = world.try_down().failures
    assert "Nova would delete volume" in failure.message
    assert ManualChanges(world.sandbox).volume(world.ids()["volume"])["status"] == "in-use"


@pytest.mark.parametrize("train", [False, True])
def test_a_foreign_boot_volume_outlives_a_replacement(world, train):
    world.up(hot({"volume": VOLUME}), name="other")
    id = world.ids("other")["volume"]
    first, second = (hot({"server": booted_from(id, user_data=text)}) for text in "12")
    world.up(first)
    if train:
        becomes_train(world)
        with pytest.raises(TemplateError, match=f"Nova would delete volume {id}"):
            world.plan(second)
    else:
        world.up(second, allow_data_loss=True)
    assert ManualChanges(world.sandbox).volume(id)["status"] == "in-use"


def test_a_data_volume_is_detached_before_its_server_is_deleted(world):
    disk = {"volume_id": ref("volume"), "boot_index": -1, "delete_on_termination": True}
    world.up(hot({"volume": VOLUME, "server": server(block_device_mapping_v2=[disk])}))
    becomes_train(world)
    world.up(hot({"volume": VOLUME}), allow_data_loss=True)
    assert ManualChanges(world.sandbox).volume(world.ids()["volume"])["status"] == "available"
