"""Shelving. A shelved server is offloaded from its host at once, which is Nova's default."""

from stoker.sandbox.cinder import attachments
from stoker.sandbox.core import Request, World
from stoker.sandbox.nova import disks
from stoker.sandbox.nova.api import OFFLOADED, change, ready_for, service


def shelve(request: Request, id: str) -> None:
    ready_for(request, id, "shelve", ("active", "stopped", "paused", "suspended"))
    change(request.world, id, task_state="shelving")
    request.world.later(10, finish_shelving, id=id)


def unshelve(request: Request, id: str) -> None:
    ready_for(request, id, "unshelve", (OFFLOADED,))
    change(request.world, id, task_state="unshelving")
    request.world.later(10, finish_unshelving, id=id)


def _is_doing(world: World, id: str, task: str) -> bool:
    return id in world["server"] and world["server"][id]["task_state"] == task


@service.transition
def finish_shelving(world: World, id: str) -> None:
    if _is_doing(world, id, "shelving"):
        for link in disks.volumes_of(world, id):
            attachments.disconnect(world, link["volume_id"], id)
        change(world, id, vm_state=OFFLOADED, task_state=None)


@service.transition
def finish_unshelving(world: World, id: str) -> None:
    """The server stays shelved if Cinder has lost the attachment of one of its volumes."""
    if not _is_doing(world, id, "unshelving"):
        return
    volume_ids = [link["volume_id"] for link in disks.volumes_of(world, id)]
    if all(
        world["volume_attachment"].first(volume_id=volume, instance=id) for volume in volume_ids
    ):
        for volume_id in volume_ids:
            attachments.complete(world, volume_id, id)
        change(world, id, vm_state="active")
    change(world, id, task_state=None)
