"""Before a stack makes its first object, looks for a live stack of its name from another state.

Such a stack shows by its mark. One that has no mark, because Heat or an older Stoker made it, shows
only by its generated names.
"""

import asyncio
import re
from collections.abc import Set
from dataclasses import dataclass, replace

from stoker.cloud import stack_marks
from stoker.engine.identity import MARKED
from stoker.engine.plan.planner import PreparedPlan
from stoker.engine.session import Session
from stoker.model.cloud import Cloud, Query
from stoker.model.diagnostics import Diagnostic
from stoker.model.errors import Forbidden, StackExists, TemplateError
from stoker.model.instance import Action
from stoker.operations.stack_marks import has_objects, reserve_mark, second_copy
from stoker.resources.lookup import owner_of
from stoker.resources.rest import RestType
from stoker.store import Store

# What most stacks have, and every cloud can list.
_COLLECTIONS = ("/servers", "/volumes", "/networks", "/routers", "/security-groups", "/ports")
_MOST_LISTINGS = 3
_MARK = re.compile(r"-[a-z0-9]{12}(?=-|$)")


@dataclass(frozen=True, slots=True)
class _Namesake:
    noun: str
    name: str
    id: str

    def __str__(self) -> str:
        return f"{self.noun} {self.name} ({self.id})"


async def check_name(store: Store, session: Session, drafted: PreparedPlan) -> None:
    """Raise `StackExists` if the plan builds a second copy, and otherwise reserve a mark."""
    if drafted.cloud_nodes and not has_objects(session) and session.stack.mark_digest is None:
        await refuse_if_marked(session)
        await _check_generated_names(store, session, drafted)
        reserve_mark(session)


async def refuse_if_marked(session: Session) -> None:
    for mark in await stack_marks.find(session.cloud(), session.stack.name):
        if mark.stack_id != session.stack.id:
            raise second_copy(mark)


async def _check_generated_names(store: Store, session: Session, drafted: PreparedPlan) -> None:
    stack = session.stack.name
    if not (found := await _find_namesakes(session, drafted)):
        return
    retained = {
        f"{stack}-{node.path.replace('/', '-')}"
        for node in drafted.cloud_nodes
        if node.resolved and node.resolved.deletion_policy == "Retain"
    }
    # The object of a stack whose mark is gone was left behind, and a retained one may have been.
    live = [
        each
        for each in found
        if not each.name.endswith(MARKED) and _MARK.sub("", each.name) not in retained
    ]
    if live and not _was_deleted_here(store, session):
        raise StackExists(
            f"The project holds objects of another stack named {stack}, which this state does not "
            f"know: {_some(live)}. A new stack would be a second copy.",
            hint="Set STOKER_STATE to that stack's state, or choose another name. If the state is "
            "lost, use `stoker state restore` or `stoker state adopt`, and if the stack is Heat's, "
            "`stoker import`. If the objects were left behind, rename or delete them.",
        )
    warning = Diagnostic(
        "warning",
        f"the project holds objects that another stack named {stack} left: {_some(found)}",
        suggestion="to use them, run `stoker state adopt`; otherwise each is made a second time",
    )
    if drafted.request.strict:
        raise TemplateError([replace(warning, severity="error")])
    drafted.plan.diagnostics.append(warning)


def _was_deleted_here(store: Store, session: Session) -> bool:
    """Whether this state deleted the last stack of the name. To forget a stack is not enough."""
    new = session.stack
    stacks = store.stacks(name=new.name, project_id=new.project_id, region=new.region, deleted=True)
    last = [stack for stack in stacks if stack.id != new.id][-1:]
    operations = (each for stack in last for each in store.operations(stack.id, limit=1))
    return any(operation.action is Action.DELETE for operation in operations)


def _some(found: list[_Namesake]) -> str:
    return ", ".join(map(str, found[:3])) + (f" and {len(found) - 3} more" if found[3:] else "")


async def _find_namesakes(session: Session, drafted: PreparedPlan) -> list[_Namesake]:
    stack, nodes = session.stack.name, drafted.cloud_nodes
    types = {
        node.type.collection.path: node.type
        for node in nodes
        if isinstance(node.type, RestType) and not (node.properties or {}).get("name")
    }
    chosen = [types[path] for path in _COLLECTIONS if path in types][:_MOST_LISTINGS]
    stems = {f"{stack}-{node.path.partition('/')[0]}" for node in nodes}
    listings = (_named_after(session.cloud(), type, stack, stems) for type in chosen)
    return [each for listing in await asyncio.gather(*listings) for each in listing]


async def _named_after(
    cloud: Cloud, type: RestType, stack: str, stems: Set[str]
) -> list[_Namesake]:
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
        _Namesake(type.noun, name, each["id"])
        for each in listed
        if (name := each.get("name")) and owner_of(each) in (None, cloud.project_id)
        if any(name[: mark.start()] in stems for mark in _MARK.finditer(name))
    ]
