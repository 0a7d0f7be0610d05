"""Deletes a stack together with its snapshots and its trust, which are not resources."""

import asyncio
from collections.abc import Sequence
from typing import TYPE_CHECKING

from stoker.engine.apply.actions import delete_stack
from stoker.engine.apply.operation import FailureLog
from stoker.engine.graph import Graph
from stoker.engine.session import Session
from stoker.engine.walker import Walker
from stoker.model.cloud import Cloud
from stoker.model.diagnostics import Diagnostic
from stoker.model.errors import CloudError, Gone
from stoker.model.sweep import Swept
from stoker.operations import snapshots
from stoker.operations.trust_intents import TrustIntents

if TYPE_CHECKING:
    from stoker.store import Store

_WHY = "it goes with the stack"


def planned(session: Session) -> list[Swept]:
    return [
        Swept("stack snapshot", e.id, e.body["name"] or "", _WHY, loses_data=bool(e.body["copied"]))
        for e in session.documents.list(snapshots.SNAPSHOT, session.stack.id)
    ]


async def delete_stack_and_snapshots(
    session: Session, retain: Sequence[str], failure_log: FailureLog
) -> None:
    """The work of every delete. Snapshots go last, so a failed delete keeps its backups."""
    await delete_stack(session, retain, failure_log)
    if failure_log.is_clean:
        await _delete_snapshots(session, retain, failure_log)


async def _delete_snapshots(
    session: Session, retain: Sequence[str], failure_log: FailureLog
) -> None:
    """As a walk, so that a cancel or the deadline ends its waits."""
    graph: Graph[str] = Graph()
    graph.add("snapshots")
    walker = Walker(graph, lambda _: snapshots.delete_all(session, retain))
    await session.controls.walk(walker)
    for error in walker.errors.values():
        if not isinstance(error, asyncio.CancelledError):
            failure_log.add("", error)


async def delete_trust(session: Session, cloud: Cloud, store: "Store") -> None:
    """Only its trustor or an admin may. After anyone else's `down`, the service deletes it."""
    if not (trust := session.detail.extras.get("trust")):
        return
    try:
        await cloud.request("identity", "DELETE", f"/OS-TRUST/trusts/{trust['id']}")
    except Gone:
        pass
    except CloudError as error:
        TrustIntents(store).add(session.stack, trust["user_id"], trust["id"])
        message = f"the stack's trust {trust['id']} is left for `stoker serve`: {error.message}"
        advice = (
            f"if no service runs on this state, then as user {trust['user_id']} or an admin: "
            f"openstack trust delete {trust['id']}"
        )
        session.observer.warning(Diagnostic("warning", message, suggestion=advice))
        return
    session.detail.extras["trust"] = None
