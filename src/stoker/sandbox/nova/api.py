"""Nova's version documents, and the states in which a server accepts a request."""

from collections.abc import Collection
from typing import Any

from stoker.sandbox.core import Identity, Json, Request, Row, Service, World
from stoker.sandbox.nova_style import fault, find_owned, negotiate, offered_version, route_error
from stoker.sandbox.traits import TRAITS, has_trait

OFFLOADED = "shelved_offloaded"
SERVER = "/v2.1/servers/{id}"


def _newest(world: World) -> str:
    return offered_version(world, "compute", "2.79" if has_trait(world, "train") else "2.104")


service = Service("compute", error=route_error)
negotiate(service, "compute", "2.1", _newest)


@service.route("GET", "/v2.1", public=True)
def show_version(request: Request) -> Json:
    newest = _newest(request.world)
    version = {"id": "v2.1", "status": "CURRENT", "version": newest, "min_version": "2.1"}
    return {"version": version | {"links": [{"rel": "self", "href": f"{request.root}/v2.1/"}]}}


@service.route("GET", "/", public=True)
def list_versions(request: Request) -> Json:
    return {"versions": [show_version(request)["version"]]}


@service.seed
def seed_dependencies(world: World) -> None:
    """Seed the services whose tables Nova reads."""
    for other in ("network", "image", "block-storage"):
        world.service(other)


@service.assumes("trait")
def assume_trait(world: World, _caller: Identity, name: str, **_hints: Any) -> str:
    if name not in TRAITS:
        raise LookupError(f"The sandbox has no trait {name!r}. It has {', '.join(TRAITS)}.")
    world["_trait"].put({"id": name})
    return name


def server_of(request: Request, id: str) -> Row:
    return find_owned(request, "server", id, "Instance")


def require_unlocked(request: Request, server: Row) -> None:
    if server["locked"] and not request.caller.is_admin:
        raise fault(409, f"Instance {server['id']} is locked")


def ready_for(
    request: Request,
    id: str,
    action: str,
    states: Collection[str] = ("active", "paused", "stopped"),
) -> Row:
    """Return the server. Refuse unless it is unlocked, idle and in one of these states."""
    server = server_of(request, id)
    require_unlocked(request, server)
    refusal = f"Cannot '{action}' instance {id} while it is in"
    if server["vm_state"] not in states:
        raise fault(409, f"{refusal} vm_state {server['vm_state']}")
    if server["task_state"]:
        raise fault(409, f"{refusal} task_state {server['task_state']}")
    return server


def change(world: World, id: str, **fields: Any) -> Row:
    return world["server"].update(id, fields, updated=world.timestamp())


def failure(world: World, message: str) -> Json:
    details = {"code": 500, "message": message, "created": world.timestamp()}
    return {"vm_state": "error", "task_state": None, "fault": details}


def begin(world: World, id: str, task: str | None, seconds: float, **then: Any) -> Row:
    """Set a task state for `seconds`, and then set the fields in `then`."""
    outcome = failure(world, "The hypervisor failed.") if world.should_fail else then
    world.later(seconds, finish_task, id=id, task=task, outcome=outcome)
    return change(world, id, task_state=task)


@service.transition
def finish_task(world: World, id: str, task: str | None, outcome: Json) -> None:
    server = world["server"].get(id)
    if server and server["task_state"] == task:
        change(world, id, **{"task_state": None, **outcome})
