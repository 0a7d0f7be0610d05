"""Writes and reads the document of Heat's abandon and adopt, which lists a stack's resources."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager

from stoker.engine.identity import nested_identity
from stoker.engine.session import Session
from stoker.engine.tree import Node
from stoker.model.clock import now
from stoker.model.errors import NotFound
from stoker.model.instance import Action, Instance, Phase
from stoker.model.stack import Source, Stack
from stoker.model.values import Value, reveal
from stoker.operations.adopt import Adoption, ExistingObject, ExistingStack, IdSource, adoption_lock
from stoker.operations.plan import load_zones
from stoker.service import request_inputs
from stoker.service.app import ServiceApp
from stoker.service.errors import bad_request
from stoker.service.jobs import Job
from stoker.service.stack_refs import StackRef
from stoker.template import outline

_SHAPE = {"resource_id": str, "resource_data": dict, "resources": dict, "parts": dict}
_ABANDON_SECONDS = 30


def export(app: ServiceApp, ref: StackRef) -> dict[str, Value]:
    """Secrets are in clear, because the next owner gets only this document."""
    stack, source = ref.stack, app.store.detail(ref.stack.id).source
    scopes: dict[str, list[Instance]] = defaultdict(list)
    for instance in app.store.instances(stack.id):
        if instance.phase is Phase.CURRENT:
            scopes[instance.scope].append(instance)

    def describe(instance: Instance) -> dict[str, Value]:
        parts = {
            key: [intent.id, intent.hint, intent.natural]
            for key, intent in instance.intents.items()
            if intent.id
        }
        own = {
            "name": instance.name,
            "resource_id": instance.physical_id,
            "type": instance.type,
            "action": instance.action.value,
            "status": instance.status.value,
            "metadata": reveal(instance.metadata),
            "resource_data": reveal(instance.data),
        }
        if instance.is_scope:
            return {**own, "id": instance.physical_id, "resources": inside(instance.path)}
        return {**own, "parts": reveal(parts)} if parts else own

    def inside(scope: str) -> dict[str, Value]:
        return {instance.name: describe(instance) for instance in scopes[scope]}

    root = outline(source) if source else None
    return {
        "name": stack.name,
        "id": stack.id,
        "action": stack.action.value,
        "status": stack.status.value,
        "environment": reveal(root.environment) if root else {},
        "files": request_inputs.own_files(source) if source else {},
        "template": root.template if root else {},
        "resources": inside(""),
        "project_id": stack.project_id,
        "stack_user_project_id": None,
        "tags": stack.tags,
    }


def check_shape(resources: Value) -> None:
    if not isinstance(resources, dict):
        raise bad_request("Invalid adopt data: its resources must be a map.")
    for name, entry in resources.items():
        if not isinstance(entry, dict) or not all(
            isinstance(entry.get(key), kind | None) for key, kind in _SHAPE.items()
        ):
            raise bad_request(f"Invalid adopt data: the entry for {name} is malformed.")
        for part in (entry.get("parts") or {}).values():
            if not isinstance(part, list) or list(map(type, part)) != [str, dict, bool]:
                raise bad_request(f"Invalid adopt data: the parts of {name} are malformed.")
        check_shape(entry.get("resources") or {})


@asynccontextmanager
async def wait_to_adopt(app: ServiceApp, stack: Stack) -> AsyncIterator[None]:
    """Take the adoption lock, after waiting for any accepted abandon to release its objects."""

    def is_abandoning(job: Job) -> bool:
        in_project = job.project_id == stack.project_id
        return in_project and job.action is Action.DELETE and job.abandon

    deadline = now() + _ABANDON_SECONDS
    while now() < deadline and any(map(is_abandoning, app.jobs.unfinished())):
        await asyncio.sleep(0.2)
    async with adoption_lock(app.store, stack.project_id, stack.region):
        yield


async def adopt(
    app: ServiceApp, session: Session, source: Source, resources: Mapping[str, Value]
) -> None:
    """Give each resource of the template its existing object. Nothing is written to the cloud."""
    await load_zones(session, source)
    await Adoption(app.store, session, source, _AdoptData(resources)).run()


class _AdoptData(IdSource):
    def __init__(self, resources: Mapping[str, Value]) -> None:
        self._resources = resources

    async def object_of(self, node: Node) -> ExistingObject | None:
        assert node.resolved
        if node.resolved.external_id is not None:
            return None
        entry = self._entry(node.path)
        if not (id := entry.get("resource_id")) and node.type.service:
            raise _no_id(node.path)
        return ExistingObject(id, entry.get("resource_data") or {}, entry.get("parts") or {})

    async def stack_of(self, node: Node) -> ExistingStack:
        entry = self._entry(node.path)
        identity = nested_identity(node.scope.identity, node.definition.name)
        inside = entry.get("resources") or {}
        members = {name: member.get("resource_id") for name, member in inside.items()}
        # Heat keeps no such data for a scaling group.
        data = {"members": [*members], "size": len(members), **(entry.get("resource_data") or {})}
        return ExistingStack(identity.id, identity.name, members, data)

    def _entry(self, path: str) -> Mapping[str, Value]:
        entry: Mapping[str, Value] = {"resources": self._resources}
        for name in path.split("/"):
            if name not in (entry.get("resources") or ()):
                raise _no_id(path)
            entry = entry["resources"][name]
        return entry


def _no_id(path: str) -> NotFound:
    return NotFound(f"{path}: Resource ID was not provided.")
