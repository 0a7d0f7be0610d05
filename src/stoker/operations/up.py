"""`up` and `rollback`: plan a template, then run exactly that."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from functools import partial

from stoker.cloud import Connection
from stoker.engine.apply.actions import delete_stack
from stoker.engine.apply.converge import Convergence
from stoker.engine.guard import Guard
from stoker.engine.plan.changes import describe_deletion
from stoker.engine.plan.planner import PlanRequest, PreparedPlan
from stoker.engine.retained import retained_among
from stoker.engine.session import Session
from stoker.model.cloud import Cloud
from stoker.model.errors import Refused, StateError, StokerError
from stoker.model.instance import Action, Status
from stoker.model.plan import Plan
from stoker.model.progress import Failure, Observer, Outcome
from stoker.model.stack import Source, Stack
from stoker.model.stack_writer import StackWriter
from stoker.operations.absent_inputs import draft_noting_absent_inputs, refuse_absent_inputs
from stoker.operations.consent import Consent
from stoker.operations.name_collisions import check_name
from stoker.operations.pending import DEFAULT_TIMEOUT, Options, Pending
from stoker.operations.run import new_stack, run, target_of
from stoker.operations.workspace import Workspace
from stoker.template import needs_zones


async def plan(workspace: Workspace, name: str, source: Source, options: Options) -> Plan:
    cloud = await workspace.connect()
    session = workspace.session(find_or_new_stack(workspace, cloud, name), cloud)
    return (await make_draft(workspace, session, source, options)).plan


@asynccontextmanager
async def prepare_up(
    workspace: Workspace, name: str, source: Source, options: Options
) -> AsyncIterator["PendingUp"]:
    cloud = await workspace.connect()
    with workspace.store.lock(cloud.project_id, cloud.region, name) as writer:
        session = workspace.session(find_or_new_stack(workspace, cloud, name), cloud)
        action = Action.UPDATE if session.detail.last_good else Action.CREATE
        drafted = await make_draft(workspace, session, source, options)
        yield PendingUp(workspace, cloud, writer, session, drafted, options, action)


@asynccontextmanager
async def prepare_rollback(workspace: Workspace, name: str) -> AsyncIterator["PendingUp"]:
    cloud = await workspace.connect()
    name = workspace.find_in_project(cloud, name).name
    with workspace.store.lock(cloud.project_id, cloud.region, name) as writer:
        session = workspace.session(workspace.find_in_project(cloud, name), cloud)
        if session.detail.last_good is None:
            raise Refused(
                f"Stack {name} has never been complete, so there is nothing to go back to.",
                hint=f"Continue with `stoker up`, or delete it with `stoker down {name}`.",
            )
        drafted = await _draft_rollback(session, session.detail.last_good)
        if not (drafted.plan.changes or _has_unfinished_change(session)):
            raise Refused(
                f"Stack {name} has nothing to roll back: its last change was applied in full.",
                hint="To return to an earlier template, give that template to `stoker up`.",
            )
        yield PendingUp(workspace, cloud, writer, session, drafted, Options(), Action.ROLLBACK)


def _has_unfinished_change(session: Session) -> bool:
    stack, detail = session.stack, session.detail
    only_looked = stack.action in (Action.CHECK, Action.SNAPSHOT)
    failed = stack.status is not Status.COMPLETE and not only_looked
    return failed or detail.source != detail.last_good


async def make_draft(
    workspace: Workspace, session: Session, source: Source, options: Options
) -> PreparedPlan:
    request = PlanRequest(source, options.only, options.replace, options.repair, options.strict)
    request = replace(request, reset_inputs=options.reset_inputs, upholds_retention=True)
    drafted = await _prepared(session, request)
    await check_name(workspace.store, session, drafted)
    return drafted


async def _draft_rollback(session: Session, last_good: Source) -> PreparedPlan:
    return await _prepared(session, PlanRequest(last_good, rolling_back=True))


async def _prepared(session: Session, request: PlanRequest) -> PreparedPlan:
    stack = session.stack
    if stack.action is Action.SUSPEND:
        raise Refused(f"Stack {stack.name} is suspended.", hint="Resume it, or delete it.")
    await load_zones(session, request.source)
    return await draft_noting_absent_inputs(session, request, new=stack.revision == 0)


async def load_zones(session: Session, source: Source) -> None:
    if needs_zones(source):
        session.zones = await _zones(session.cloud()) or session.zones


async def _zones(cloud: Cloud) -> list[str]:
    if not cloud.endpoint("compute"):
        return []
    reply = await cloud.request("compute", "GET", "/os-availability-zone")
    return [zone["zoneName"] for zone in reply.json["availabilityZoneInfo"]]


def find_or_new_stack(workspace: Workspace, cloud: Connection, name: str) -> Stack:
    living = [each for each in workspace.stacks_named(cloud, name) if not each.deleted_at]
    return living[-1] if living else new_stack(cloud, name)


class PendingUp(Pending):
    def __init__(
        self,
        workspace: Workspace,
        cloud: Connection,
        writer: StackWriter,
        session: Session,
        drafted: PreparedPlan,
        options: Options,
        action: Action,
    ) -> None:
        self.plan, self.target = drafted.plan, target_of(cloud)
        self.session = session
        self.guard = Guard(session, drafted.plan.changes)
        self._workspace = workspace
        self._cloud = cloud
        self._writer = writer
        self._prepared = drafted
        self._options = options
        self._action = action

    async def apply(
        self,
        *,
        allow_data_loss: bool = False,
        allow_data_loss_of: Sequence[str] = (),
        timeout: float | None = DEFAULT_TIMEOUT,
        observer: Observer | None = None,
        stop: asyncio.Event | None = None,
    ) -> Outcome:
        if not self._inputs_reset:
            refuse_absent_inputs(self.plan.absent_inputs)
        consent = Consent(allow_data_loss, allow_data_loss_of)
        consent.require(self.plan.changes)
        self._mark_applied()
        session = self.session
        existing = {each.physical_id for each in session.inventory}
        if self._options.tags is not None:
            session.stack.tags = list(self._options.tags)
        convergence = Convergence(session, self._prepared, self.guard)
        running = partial(run, self._workspace, timeout=timeout, observer=observer, stop=stop)
        outcome = await running(session, self._writer, self._action, convergence.run)
        cancel = session.controls.cancel
        wanted = cancel.body.get("rollback") if cancel else self._options.rollback
        if outcome.ok or not wanted or (stop and stop.is_set()):
            return outcome

        session = self._workspace.session(session.stack, self._cloud)
        try:
            if last_good := session.detail.last_good:
                drafted = await _draft_rollback(session, last_good)
                changes = drafted.plan.changes
                consent.require(each for each in changes if each.physical_id in existing)
                work = Convergence(session, drafted, Guard(session, changes)).run
            else:
                _refuse_to_delete_earlier_work(session, existing, consent)
                work = partial(delete_stack, session, ())
        except StateError:
            raise
        except StokerError as error:
            outcome.failures.append(Failure("", f"not rolled back: {error.message}", error.hint))
            return outcome
        undone = await running(session, self._writer, Action.ROLLBACK, work)
        return replace(
            undone,
            failures=outcome.failures + undone.failures,
            cancelled=outcome.cancelled or undone.cancelled,
            seconds=outcome.seconds + undone.seconds,
        )


def _refuse_to_delete_earlier_work(
    session: Session, existing: set[str | None], consent: Consent
) -> None:
    """A stack that was never complete may still hold what an earlier run made, and users used."""
    guard, inventory = Guard(session), session.inventory
    for instance in inventory:
        guard.check_deletion(instance)
    retained = retained_among(inventory, list(inventory))
    consent.require(
        describe_deletion(inventory, instance, retained=instance.uid in retained)
        for instance in inventory
        if instance.physical_id in existing
    )
