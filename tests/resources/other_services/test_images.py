"""Failed imports and refused deletions, on the kinds of Glance that clouds run."""

import pytest

from stoker.sandbox import Fault
from tests.support.world import hot, ref, resource

IMAGE = resource(
    "OS::Glance::WebImage", location="http://a.invalid/", disk_format="raw", container_format="bare"
)
TEMPLATE = hot({"image": IMAGE})


@pytest.fixture(params=["named store", "unnamed_store", "train"])
def any_glance(world, request):
    if request.param != "named store":
        world.sandbox.assume("trait", request.param)
    return world


def is_import(sent):
    return sent.is_write and sent.path.endswith("/import")


def clone(world, kind):
    """Make a server or a volume from the image, outside the stack. Returns its service and path."""
    service, path, fields = {
        "server": ("compute", "/v2.1/servers", {"flavorRef": "1", "networks": "none"}),
        "volume": ("block-storage", "/v3/volumes", {"size": 1}),
    }[kind]
    body = {kind: {"name": "clone", "imageRef": world.ids()["image"], **fields}}
    headers = {"openstack-api-version": "compute 2.46"}
    made = world.sandbox.call(service, "POST", path, body, headers=headers)[kind]
    world.sleep(60)
    return service, f"{path}/{made['id']}"


def test_a_failed_download_is_reported_early_and_the_next_run_recovers(any_glance):
    world, started = any_glance, any_glance.now()
    world.sandbox.faults.inject(Fault.ERROR_STATE, when=is_import)
    outcome = world.try_up(TEMPLATE)
    assert "could not download" in str(outcome.failures)
    assert world.now() - started < 90
    world.up(TEMPLATE)
    images = {image["id"]: image for image in world.sandbox.inventory()["image"]}
    assert images[world.ids()["image"]]["status"] == "active"


@pytest.mark.parametrize("fault", [None, Fault.LOST_REPLY])
def test_an_import_that_has_yet_to_start_is_not_a_failure(any_glance, fault):
    if fault:
        any_glance.sandbox.faults.inject(fault, when=is_import)
    any_glance.up(TEMPLATE)
    assert any_glance.drift() == []


def test_a_failed_copy_to_another_store_does_not_break_an_image(world):
    world.up(TEMPLATE)
    patch = [{"op": "add", "path": "/os_glance_failed_import", "value": "second"}]
    world.sandbox.call("image", "PATCH", f"/v2/images/{world.ids()['image']}", patch)
    assert world.drift() == []


@pytest.mark.parametrize("kind", ["server", "volume"])
def test_a_clone_that_blocks_the_deletion_is_named_at_once(world, kind):
    world.sandbox.assume("trait", "image_clones")
    world.up(TEMPLATE)
    service, path = clone(world, kind)
    started = world.now()
    assert f"blocked by {kind} {path.rpartition('/')[2]} (clone)" in str(world.try_down().failures)
    assert world.now() - started < 30
    world.sandbox.call(service, "DELETE", path)
    world.down()


def test_a_store_that_copies_images_has_no_such_blockers(world):
    world.up(TEMPLATE)
    clone(world, "volume")
    world.down()


def test_the_stacks_own_clone_does_not_block(world):
    world.sandbox.assume("trait", "image_clones")
    volume = resource("OS::Cinder::Volume", image=ref("image"), size=1)
    world.up(hot({"image": IMAGE, "volume": volume}))
    world.down()
