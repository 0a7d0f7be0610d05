"""`down`: delete a stack from what the state holds, with no template."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from functools import partial

from stoker.cloud import Connection
from stoker.engine.changes import describe_deletion, loses_data
from stoker.engine.cleanup import retained_among
from stoker.engine.guard import Guard
from stoker.engine.identity import is_under
from stoker.engine.session import Session
from stoker.engine.stored_order import StoredOrder
from stoker.engine.upkeep import delete_stack
from stoker.model.errors import NotFound, Refused
from stoker.model.instance import Action
from stoker.model.ledger import Ledger
from stoker.model.plan import Plan
from stoker.model.progress import Observer, Outcome
from stoker.model.resource import Harm
from stoker.stacks.pending import DEFAULT_TIMEOUT, Pending
from stoker.stacks.running import run, target_of
from stoker.stacks.workspace import Workspace


@asynccontextmanager
async def prepare_down(
    workspace: Workspace, name: str, retain: Sequence[str]
) -> AsyncIterator["PendingDown"]:
    """A stack that is already deleted is still looked at, for requests that landed late."""
    cloud = await workspace.connect()
    name = workspace.find_bound(cloud, name, deleted=True).name
    with workspace.store.hold(cloud.project_id, cloud.region, name) as ledger:
        session = workspace.session(workspace.find_bound(cloud, name, deleted=True), cloud)
        yield PendingDown(workspace, cloud, ledger, session, retain)


class PendingDown(Pending):
    def __init__(
        self,
        workspace: Workspace,
        cloud: Connection,
        ledger: Ledger,
        session: Session,
        retain: Sequence[str],
    ) -> None:
        self.plan, self.target = _plan(session, retain), target_of(cloud)
        self.session = session
        self._workspace = workspace
        self._ledger = ledger
        self._retain = retain

    async def apply(
        self,
        *,
        allow_data_loss: bool = False,
        timeout: float | None = DEFAULT_TIMEOUT,
        observer: Observer | None = None,
        stop: asyncio.Event | None = None,
    ) -> Outcome:
        """Asking to delete a stack is consent to lose its data."""
        work = partial(delete_stack, self.session, self._retain)
        return await run(
            self._workspace,
            self.session,
            self._ledger,
            Action.DELETE,
            work,
            timeout=timeout,
            observer=observer,
            stop=stop,
        )


def _plan(session: Session, retain: Sequence[str]) -> Plan:
    inventory, stack = session.inventory, session.stack
    for path in retain:
        if not inventory.at(path):
            raise NotFound(
                f"Stack {stack.name} has no resource {path!r} to retain.",
                hint="`stoker resources` lists them.",
            )
    doomed, guard = list(inventory), Guard(session)
    retained = retained_among(inventory, doomed)
    retained |= {each.uid for each in doomed if any(is_under(each.path, path) for path in retain)}
    plan = Plan(stack.name, new=False)
    for instance in StoredOrder(inventory, doomed).deletion_order():
        type, stays = inventory.type_of(instance), instance.uid in retained
        change = describe_deletion(instance, type, retained=stays)
        if not stays:
            try:
                guard.check_deletion(instance)
            except Refused as error:
                raise Refused(f"{instance.path}: {error.message}", hint=error.hint) from None
            change.harms = [str(Harm.DATA_LOSS)] if loses_data(instance, type) else []
        plan.changes.append(change)
    return plan
