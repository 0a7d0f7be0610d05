"""Before a stack creates its first object, looks for a stack of the same name in another state.

That stack is recognised by its mark. A stack that Heat or an older Stoker created has no mark, and
is recognised only by the generated names of its objects.
"""

import asyncio
import re
from collections.abc import Set
from dataclasses import dataclass, replace

from stoker.cloud import stack_marks
from stoker.engine.identity import MARKED
from stoker.engine.plan.planner import PreparedPlan
from stoker.engine.session import Session
from stoker.model.cloud import Cloud, Collection, Query
from stoker.model.diagnostics import Diagnostic
from stoker.model.errors import CloudError, Forbidden, StackExists, TemplateError
from stoker.model.instance import Action
from stoker.model.values import Value, is_known, reveal
from stoker.operations.stack_marks import has_objects, reserve_mark, second_copy_error
from stoker.resources.lookup import owner_of
from stoker.resources.rest import RestType
from stoker.store import Store

# Collections that most stacks use, and that every cloud can list.
_COLLECTIONS = ("/servers", "/volumes", "/networks", "/routers", "/security-groups", "/ports")
_MAX_LISTINGS = 3
_MARK = re.compile(r"-[a-z0-9]{12}(?=-|$)")


@dataclass(frozen=True, slots=True)
class _NamedObject:
    noun: str
    name: str
    id: str

    def __str__(self) -> str:
        return f"{self.noun} {self.name} ({self.id})"


async def check_name(store: Store, session: Session, prepared: PreparedPlan) -> None:
    """Raise `StackExists` if the plan builds a second copy, and otherwise reserve a mark."""
    if prepared.cloud_nodes and not has_objects(session) and session.stack.mark_digest is None:
        try:
            await refuse_if_marked(session)
        except CloudError as error:
            if not await _is_free_by_names(session, prepared):
                error.hint = (
                    f"The project may hold another stack named {session.stack.name}, and only its "
                    "mark in Glance can tell. Try again when Glance works."
                )
                raise
            message = f"the stack starts without a mark: {error.message}"
            prepared.plan.diagnostics.append(Diagnostic("warning", message))
            return
        await _check_generated_names(store, session, prepared)
        reserve_mark(session)


async def refuse_if_marked(session: Session) -> None:
    for mark in await stack_marks.find(session.cloud(), session.stack.name):
        if mark.stack_id != session.stack.id:
            raise second_copy_error(mark)


async def _is_free_by_names(session: Session, prepared: PreparedPlan) -> bool:
    """Whether the objects' names, without the marks, show that there is no earlier copy."""
    cloud = session.cloud()
    names: dict[Collection, set[Value]] = {}
    for node in prepared.cloud_nodes:
        if isinstance(node.type, RestType) and node.type.collection.path in _COLLECTIONS:
            name = reveal((node.properties or {}).get("name"))
            if is_known(name) and cloud.endpoint(node.type.collection.service):
                names.setdefault(node.type.collection, set()).add(name)
    for collection, given in names.items():
        for name in filter(None, given):
            listed = await cloud.list(collection, {"name": name})
            if any(body.get("name") == name for body in listed):
                return False
    return bool(names) and not await _find_named_objects(session, prepared)


async def _check_generated_names(store: Store, session: Session, prepared: PreparedPlan) -> None:
    stack = session.stack.name
    if not (objects := await _find_named_objects(session, prepared)):
        return
    retained = {
        f"{stack}-{node.path.replace('/', '-')}"
        for node in prepared.cloud_nodes
        if node.resolved and node.resolved.deletion_policy == "Retain"
    }
    # An object is a leftover if its stack's mark is gone. A retained object may be a leftover too.
    live = [
        existing
        for existing in objects
        if not existing.name.endswith(MARKED) and _MARK.sub("", existing.name) not in retained
    ]
    if live and not _was_deleted_here(store, session):
        raise StackExists(
            f"The project holds objects of another stack named {stack}, which this state does not "
            f"know: {_summarize(live)}. A new stack would be a second copy.",
            hint="Set STOKER_STATE to that stack's state, or choose another name. If the state is "
            "lost, use `stoker state restore` or `stoker state adopt`, and if the stack is Heat's, "
            "`stoker import`. If the objects were left behind, rename or delete them.",
        )
    warning = Diagnostic(
        "warning",
        f"the project holds objects that another stack named {stack} left: {_summarize(objects)}",
        suggestion="to use them, run `stoker state adopt`; otherwise each is made a second time",
    )
    if prepared.request.strict:
        raise TemplateError([replace(warning, severity="error")])
    prepared.plan.diagnostics.append(warning)


def _was_deleted_here(store: Store, session: Session) -> bool:
    """Whether this state deleted the last stack of this name. `state forget` does not count."""
    new = session.stack
    stacks = store.stacks(name=new.name, project_id=new.project_id, region=new.region, deleted=True)
    last = [stack for stack in stacks if stack.id != new.id][-1:]
    operations = (operation for stack in last for operation in store.operations(stack.id, limit=1))
    return any(operation.action is Action.DELETE for operation in operations)


def _summarize(objects: list[_NamedObject]) -> str:
    return ", ".join(map(str, objects[:3])) + (
        f" and {len(objects) - 3} more" if objects[3:] else ""
    )


async def _find_named_objects(session: Session, prepared: PreparedPlan) -> list[_NamedObject]:
    stack, nodes = session.stack.name, prepared.cloud_nodes
    types = {
        node.type.collection.path: node.type
        for node in nodes
        if isinstance(node.type, RestType) and not (node.properties or {}).get("name")
    }
    chosen = [types[path] for path in _COLLECTIONS if path in types][:_MAX_LISTINGS]
    prefixes = {f"{stack}-{node.path.partition('/')[0]}" for node in nodes}
    listings = (_list_named_objects(session.cloud(), type, stack, prefixes) for type in chosen)
    return [existing for listing in await asyncio.gather(*listings) for existing in listing]


async def _list_named_objects(
    cloud: Cloud, type: RestType, stack: str, prefixes: Set[str]
) -> list[_NamedObject]:
    queries: dict[str, Query] = {
        "compute": {"name": f"^{stack}-"},
        "network": {"project_id": cloud.project_id, "fields": ["id", "name"]},
    }
    if not cloud.endpoint(type.collection.service):
        return []  # The resources are in another region.
    try:
        listed = await cloud.list(type.collection, queries.get(type.collection.service))
    except Forbidden:
        return []
    return [
        _NamedObject(type.noun, name, body["id"])
        for body in listed
        if (name := body.get("name")) and owner_of(body) in (None, cloud.project_id)
        if any(name[: mark.start()] in prefixes for mark in _MARK.finditer(name))
    ]
