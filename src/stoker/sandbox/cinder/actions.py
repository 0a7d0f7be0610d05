"""Volume actions. Tests use `os-reserve` and `os-reset_status` to leave a volume stuck."""

from stoker.sandbox.cinder import attachments, quotas, types, volumes
from stoker.sandbox.cinder.api import begin, change, require_status, service
from stoker.sandbox.core import Request, Row
from stoker.sandbox.nova_style import (
    action_of,
    fault,
    flag,
    integer,
    read_body,
    require_admin,
    since,
)


def _extend(request: Request, volume: Row) -> None:
    size = integer("new_size", read_body(request, "os-extend", ["new_size"])["new_size"], 1)
    require_status(volume, *(("available", "in-use") if since(request, 42) else ("available",)))
    if size <= volume["size"]:
        raise fault(
            400,
            "Invalid input received: New size for extend must be greater than current size. "
            f"(current: {volume['size']}, extended: {size}).",
        )
    type = request.world["volume_type"][volume["volume_type_id"]]
    quotas.reserve_volume(request.world, volume["project_id"], type, size, volume["size"])
    then = {"status": volume["status"], "size": size}
    begin(request.world, "volume", volume["id"], "extending", 4, then, "error_extending")


def _retype(request: Request, volume: Row) -> None:
    new = types.find(request, read_body(request, "os-retype", ["new_type"])["new_type"])
    if volume["status"] not in ("available", "in-use") or new["id"] == volume["volume_type_id"]:
        raise fault(
            400,
            "Invalid volume: Retype needs volume to be in available or in-use state, and the "
            "requested type has to be different that the one from the volume.",
        )
    # A failed retype shows no error: the volume keeps its old type.
    then = {"status": volume["status"], "volume_type_id": new["id"]}
    begin(request.world, "volume", volume["id"], "retyping", 6, then, volume["status"])


def _set_readonly(request: Request, volume: Row) -> None:
    readonly = flag(read_body(request, "os-update_readonly_flag", ["readonly"])["readonly"])
    require_status(volume, "available")
    change(request.world, "volume", volume["id"], readonly=readonly)


def _set_bootable(request: Request, volume: Row) -> None:
    bootable = flag(read_body(request, "os-set_bootable", ["bootable"])["bootable"])
    change(request.world, "volume", volume["id"], bootable=bootable)


def _reserve(request: Request, volume: Row) -> None:
    require_status(volume, "available")
    change(request.world, "volume", volume["id"], status="attaching")


def _unreserve(request: Request, volume: Row) -> None:
    if volume["status"] == "attaching":
        attached = request.world["volume_attachment"].first(
            volume_id=volume["id"], status="attached"
        )
        change(request.world, "volume", volume["id"], status="in-use" if attached else "available")


def _roll_detaching(request: Request, volume: Row) -> None:
    if volume["status"] == "detaching":
        change(request.world, "volume", volume["id"], status="in-use")


def _detach(request: Request, volume: Row) -> None:
    for attachment in request.world["volume_attachment"].where(volume_id=volume["id"]):
        attachments.delete_attachment(request, attachment["id"])


def _reset_status(request: Request, volume: Row) -> None:
    require_admin(request, "volume_extension:volume_admin_actions:reset_status")
    body = read_body(request, "os-reset_status")
    if body.get("attach_status") == "detached":
        request.world["volume_attachment"].delete_where(volume_id=volume["id"])
    change(request.world, "volume", volume["id"], status=body.get("status", volume["status"]))


def _force_delete(request: Request, volume: Row) -> None:
    require_admin(request, "volume_extension:volume_admin_actions:force_delete")
    volumes.remove(request.world, volume, force=True)


_ACTIONS = {
    "os-extend": _extend,
    "os-retype": _retype,
    "os-update_readonly_flag": _set_readonly,
    "os-set_bootable": _set_bootable,
    "os-reserve": _reserve,
    "os-unreserve": _unreserve,
    "os-roll_detaching": _roll_detaching,
    "os-detach": _detach,
    "os-reset_status": _reset_status,
    "os-force_delete": _force_delete,
}


@service.route("POST", "/v3/volumes/{id}/action", status=202)
def act(request: Request, id: str) -> None:
    name, _ = action_of(request, _ACTIONS)
    _ACTIONS[name](request, volumes.volume_of(request, id))
