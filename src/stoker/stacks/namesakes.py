"""Before a stack is first made, looks for objects that a stack of the same name has left.

They are the sign of a lost state, or of a colleague's. Only generated names can be recognised.
"""

import asyncio
import re
from collections.abc import Set

from stoker.engine.session import Session
from stoker.model.cloud import Cloud, Query
from stoker.model.diagnostics import Diagnostic
from stoker.model.errors import CloudError
from stoker.model.plan import Plan
from stoker.resources.lookup import owner_of
from stoker.resources.rest import RestType

# What most stacks have, and every cloud can list. One object is enough to give the warning.
_COLLECTIONS = ("/servers", "/volumes", "/networks", "/routers", "/security-groups", "/ports")
_MOST_LISTINGS = 3
_MARK = re.compile(r"-[a-z0-9]{12}(?=-|$)")


async def find_namesakes(session: Session, plan: Plan) -> list[Diagnostic]:
    unnamed = {
        change.type
        for change in plan.changes
        if not any(each.name == "name" and each.after for each in change.properties)
    }
    types = {
        type.collection.path: type
        for type in map(session.catalogue.get, sorted(unnamed))
        if isinstance(type, RestType)
    }
    chosen = [types[path] for path in _COLLECTIONS if path in types][:_MOST_LISTINGS]
    stems = {f"{plan.stack}-{change.resource.partition('/')[0]}" for change in plan.changes}
    listings = (_named_after(session.cloud(), type, plan.stack, stems) for type in chosen)
    found = [each for listing in await asyncio.gather(*listings) for each in listing]
    if not found:
        return []
    shown = ", ".join(found[:3]) + (f" and {len(found) - 3} more" if found[3:] else "")
    return [
        Diagnostic(
            "warning",
            f"the project holds objects of another stack named {plan.stack}: {shown}",
            suggestion="if that is this stack, set STOKER_STATE to its state, or use `stoker state "
            "restore` or `stoker state adopt`; otherwise each will be made a second time",
        )
    ]


async def _named_after(cloud: Cloud, type: RestType, stack: str, stems: Set[str]) -> list[str]:
    queries: dict[str, Query] = {
        "compute": {"name": f"^{stack}-"},
        "network": {"project_id": cloud.project_id, "fields": ["id", "name"]},
    }
    try:
        listed = await cloud.list(type.collection, queries.get(type.collection.service))
    except CloudError:
        return []  # It is only advice, and the run will report a service that is in trouble.
    return [
        f"{type.noun} {name} ({each['id']})"
        for each in listed
        if (name := each.get("name")) and owner_of(each) in (None, cloud.project_id)
        if any(name[: mark.start()] in stems for mark in _MARK.finditer(name))
    ]
