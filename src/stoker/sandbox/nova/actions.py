"""Server actions: resize, rebuild, stop, suspend, lock, snapshot and others."""

import re
from collections.abc import Callable

from stoker.sandbox.core import Json, Reply, Request, World
from stoker.sandbox.nova import boot, flavors, quotas, servers, shelving
from stoker.sandbox.nova.api import (
    SERVER,
    begin,
    change,
    ready_for,
    require_unlocked,
    server_of,
    service,
)
from stoker.sandbox.nova_style import (
    action_of,
    fault,
    read_body,
    require_admin,
    require_version,
    since,
    text,
)
from stoker.sandbox.traits import has_trait

# For each action: the allowed start states, the task state, and the end state.
_POWER = {
    "os-stop": (("active", "error"), "powering-off", "stopped"),
    "os-start": (("stopped",), "powering-on", "active"),
    "suspend": (("active",), "suspending", "suspended"),
    "resume": (("suspended",), "resuming", "active"),
    "pause": (("active",), "pausing", "paused"),
    "unpause": (("paused",), "unpausing", "active"),
    "reboot": (("active", "stopped", "paused", "suspended", "error"), "rebooting", "active"),
    "restore": (("soft-delete",), "restoring", "active"),
}


def _resize(request: Request, id: str) -> None:
    server = ready_for(request, id, "resize", ("active", "stopped"))
    old = server["flavor"]
    body = read_body(request, "resize", ["flavorRef"], ["OS-DCF:diskConfig"])
    new = flavors.flavor_of(request, body["flavorRef"], 400)
    if new["id"] == old["id"]:
        raise fault(400, "When resizing, instances must change flavor!")
    more = {"cores": new["vcpus"] - old["vcpus"], "ram": new["ram"] - old["ram"]}
    quotas.reserve(request.world, server["project_id"], **more)
    change(request.world, id, **{"OS-DCF:diskConfig": body.get("OS-DCF:diskConfig", "MANUAL")})
    before = {"flavor": old, "vm_state": server["vm_state"]}
    begin(request.world, id, "resize_migrating", 20, vm_state="resized", flavor=new, before=before)


def _confirm_resize(request: Request, id: str) -> Reply:
    server = ready_for(request, id, "confirmResize", ("resized",))
    if server["before"].get("confirmed"):
        raise fault(400, "Instance has not been resized.")
    change(request.world, id, before={**server["before"], "confirmed": True})
    begin(request.world, id, None, 2, vm_state=server["before"]["vm_state"])
    return Reply(204)


def _revert_resize(request: Request, id: str) -> None:
    before = ready_for(request, id, "revertResize", ("resized",))["before"]
    begin(request.world, id, "resize_reverting", 10, **before)


def _rebuild(request: Request, id: str) -> Reply:
    known = ["name", "metadata", "adminPass", "preserve_ephemeral", "OS-DCF:diskConfig"]
    known += [
        "user_data" if since(request, 57) else "personality",
        *(["key_name"] * since(request, 54)),
    ]
    body = read_body(request, "rebuild", ["imageRef"], known)
    server = ready_for(request, id, "rebuild", ("active", "stopped", "error"))
    if not server["launched_at"]:
        raise fault(409, f"Cannot 'rebuild' instance {id} while it has never been launched")
    image = boot.usable_image(request, body["imageRef"], server["flavor"])
    if not server["image"] and not since(request, 93):
        raise fault(400, "Unable to rebuild with a different image for a volume-backed server.")
    fields: Json = {name: body[name] for name in ("name", "key_name", "user_data") if name in body}
    fields["OS-DCF:diskConfig"] = body.get("OS-DCF:diskConfig", "MANUAL")
    if fields.get("user_data") is not None:
        boot.check_user_data(fields["user_data"])
    metadata = boot.check_metadata(request, body.get("metadata", server["metadata"]))
    change(request.world, id, image=server["image"] and image, metadata=metadata, **fields)
    state = "stopped" if server["vm_state"] == "stopped" else "active"
    server = begin(request.world, id, "rebuilding", 15, vm_state=state)
    return Reply(202, {"server": servers.view(request, server)})


def _change_password(request: Request, id: str) -> None:
    text("adminPass", read_body(request, "changePassword", ["adminPass"])["adminPass"])
    ready_for(request, id, "changePassword", ("active",))


def _set_lock(request: Request, id: str) -> None:
    server_of(request, id)
    change(request.world, id, locked="lock" in request.json)


def _force_delete(request: Request, id: str) -> None:
    require_unlocked(request, server_of(request, id))
    servers.destroy(request.world, id)


def _reset_state(request: Request, id: str) -> None:
    require_admin(request, "os_compute_api:os-admin-actions:reset_state")
    state = read_body(request, "os-resetState", ["state"])["state"]
    change(request.world, server_of(request, id)["id"], vm_state=state, task_state=None)


def _create_image(request: Request, id: str) -> Reply:
    world, body = request.world, read_body(request, "createImage", ["name"], ["metadata"])
    ready_for(request, id, "createImage", ("active", "stopped", "paused", "suspended"))
    fields = {"name": body["name"], "instance_uuid": id, "image_type": "snapshot"}
    formats = {"disk_format": "raw", "container_format": "bare", "visibility": "private"}
    fields |= formats | body.get("metadata", {})
    image_id = world.call(request.caller, "image", "POST", "/v2/images", fields)["id"]
    world.later(20, finish_snapshot, image_id=image_id, failed=world.should_fail)
    world.should_fail = False
    begin(world, id, "image_uploading", 20)
    if since(request, 45):
        return Reply(202, {"image_id": image_id})
    return Reply(202, None, {"location": f"{world.url('image')}/images/{image_id}"})


@service.transition
def finish_snapshot(world: World, image_id: str, failed: bool) -> None:
    if failed:
        world["image"].delete(image_id)
    elif image_id in world["image"]:
        world["image"].update(image_id, status="active", size=1024)


def _get_console_output(request: Request, id: str) -> Reply:
    """No guest runs, so the log has only the text that `Sandbox.write_console` has added."""
    body = read_body(request, "os-getConsoleOutput", [], ["length"])
    server_of(request, id)
    if "member" not in request.caller.roles:
        raise fault(403, "Policy doesn't allow os_compute_api:os-console-output to be performed.")
    lines = request.world["server"][id].get("console", "").split("\n")
    length = int(body.get("length", -1))
    text = "\n".join(lines if length < 0 else lines[max(len(lines) - length, 0) :])
    in_ascii = text.encode().decode("ascii", "replace")
    return Reply(200, {"output": re.sub("[\x00-\x08\x0b-\x1f]", "", in_ascii)})


_ACTIONS: dict[str, Callable[[Request, str], Reply | None]] = {
    "resize": _resize,
    "confirmResize": _confirm_resize,
    "revertResize": _revert_resize,
    "rebuild": _rebuild,
    "changePassword": _change_password,
    "lock": _set_lock,
    "unlock": _set_lock,
    "forceDelete": _force_delete,
    "os-resetState": _reset_state,
    "createImage": _create_image,
    "os-getConsoleOutput": _get_console_output,
    "shelve": shelving.shelve,
    "unshelve": shelving.unshelve,
}


@service.route("POST", SERVER + "/action", status=202)
def act(request: Request, id: str) -> Reply | None:
    name, _ = action_of(request, (*_ACTIONS, *_POWER))
    if name in _ACTIONS:
        return _ACTIONS[name](request, id)
    starts, task, end = _POWER[name]
    ready_for(request, id, name.removeprefix("os-"), starts)
    begin(request.world, id, task, 4, vm_state=end)
    return None


@service.route("POST", SERVER + "/remote-consoles")
def open_console(request: Request, id: str) -> Json:
    require_version(request, 6)
    world, console = request.world, read_body(request, "remote_console", ["protocol", "type"], [])
    server_of(request, id)
    if console["type"] != "novnc" or not has_trait(world, "consoles"):
        raise fault(400, f"Unavailable console type {console['type']}.")
    return {
        "remote_console": console | {"url": f"{request.root}/vnc_auto.html?token={world.new_id()}"}
    }
