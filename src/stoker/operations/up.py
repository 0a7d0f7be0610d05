"""`up` and `rollback` for the command line: lock the stack, plan, and apply exactly that plan."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from functools import partial

from stoker.cloud import Connection
from stoker.engine.plan.planner import PlanRequest, PreparedPlan
from stoker.engine.session import Session
from stoker.model.diagnostics import Diagnostic
from stoker.model.errors import Refused, StateError, StokerError
from stoker.model.instance import Action, Status
from stoker.model.plan import Plan
from stoker.model.progress import Failure, Observer, Outcome
from stoker.model.stack import Source, Stack
from stoker.model.stack_writer import StackWriter
from stoker.operations.absent_inputs import refuse_absent_inputs
from stoker.operations.apply import approve
from stoker.operations.consent import ExplicitConsent
from stoker.operations.history.commits import with_commit
from stoker.operations.history.recording import Draft
from stoker.operations.links import refuse_deleted_links, refuse_unknown_outputs
from stoker.operations.name_collisions import check_name
from stoker.operations.pending import DEFAULT_TIMEOUT, Options, Pending
from stoker.operations.plan import make_plan
from stoker.operations.policy import COMMAND_LINE
from stoker.operations.protect_patterns import refuse_misspelt_protections
from stoker.operations.rollback import plan_rollback, prepare_undo
from stoker.operations.run import new_stack, run, target_of
from stoker.operations.run_control import cancel_asks_for_rollback
from stoker.operations.workspace import Workspace


async def plan(workspace: Workspace, name: str, source: Source, options: Options) -> Plan:
    cloud = await workspace.connect()
    await wait_for_runner(workspace, cloud, name)
    session = workspace.session(find_or_new_stack(workspace, cloud, name), cloud)
    return await plan_without_lock(workspace, session, source, options)


async def wait_for_runner(workspace: Workspace, cloud: Connection, name: str) -> None:
    """A plan takes no lock, but with a lock timeout it waits for the stack to be free."""
    if workspace.lock_wait.timeout and workspace.store.runner(cloud.project_id, cloud.region, name):
        async with workspace.lock(cloud, name):
            return


async def plan_without_lock(
    workspace: Workspace, session: Session, source: Source, options: Options
) -> Plan:
    """Another run may be changing the stack, and the plan then has a warning that says so."""
    stack = session.stack
    find_runner = partial(workspace.store.runner, stack.project_id, stack.region, stack.name)
    runner = find_runner()
    plan = (await plan_up(workspace, session, source, options)).plan
    if runner := runner or find_runner():
        message = f"another run is in progress on this stack ({runner}), so the plan may be wrong"
        advice = "plan again when that run has ended"
        plan.diagnostics.append(Diagnostic("warning", message, suggestion=advice))
    return plan


@asynccontextmanager
async def prepare_up(
    workspace: Workspace,
    name: str,
    source: Source,
    options: Options,
    read_again: Callable[[], Awaitable[Source]] | None = None,
) -> AsyncIterator["PendingUp"]:
    """`read_again` renews a source that came from the state, which may change during a wait."""
    refuse_unknown_outputs(name, source)
    cloud = await workspace.connect()
    async with workspace.lock(cloud, name) as writer:
        if read_again and workspace.lock_wait.timeout:
            source = await read_again()
            refuse_unknown_outputs(name, source)
        session = workspace.session(find_or_new_stack(workspace, cloud, name), cloud)
        action = Action.UPDATE if session.detail.last_good else Action.CREATE
        source = with_commit(source, session.detail.source)
        prepared = await plan_up(workspace, session, source, options)
        yield PendingUp(workspace, cloud, writer, session, prepared, options, action)


@asynccontextmanager
async def prepare_rollback(workspace: Workspace, name: str) -> AsyncIterator["PendingUp"]:
    cloud = await workspace.connect()
    name = workspace.find_in_project(cloud, name).name
    async with workspace.lock(cloud, name) as writer:
        session = workspace.session(workspace.find_in_project(cloud, name), cloud)
        if session.detail.last_good is None:
            raise Refused(
                f"Stack {name} has never been complete, so there is nothing to go back to.",
                hint=f"Continue with `stoker up`, or delete it with `stoker down {name}`.",
            )
        prepared = await plan_rollback(session, session.detail.last_good, COMMAND_LINE)
        if not (prepared.plan.changes or _has_unfinished_change(session)):
            raise Refused(
                f"Stack {name} has nothing to roll back: its last change was applied in full.",
                hint=f"To return to an earlier revision, add --to N. `stoker history {name}` "
                "lists them.",
            )
        yield PendingUp(workspace, cloud, writer, session, prepared, Options(), Action.ROLLBACK)


async def plan_up(
    workspace: Workspace, session: Session, source: Source, options: Options
) -> PreparedPlan:
    if options.repair and not options.refresh:
        raise Refused(
            "A repair has to read the cloud.", hint="Leave out --no-refresh, or --repair."
        )
    request = PlanRequest(source, options.only, options.replace, options.repair, options.strict)
    request = replace(request, reset_inputs=options.reset_inputs, refresh=options.refresh)
    prepared = await make_plan(session, request, COMMAND_LINE)
    prepared.plan.refresh_skipped = not options.refresh
    refuse_misspelt_protections(workspace.declared_protections, session, prepared)
    await check_name(workspace.store, session, prepared)
    return prepared


def find_or_new_stack(workspace: Workspace, cloud: Connection, name: str) -> Stack:
    """The stack of this name, or a new stack that is not stored yet."""
    live = [stack for stack in workspace.stacks_named(cloud, name) if not stack.deleted_at]
    return live[-1] if live else new_stack(cloud, name)


def _has_unfinished_change(session: Session) -> bool:
    stack, detail = session.stack, session.detail
    changed_nothing = stack.action in (Action.CHECK, Action.SNAPSHOT)
    failed = stack.status is not Status.COMPLETE and not changed_nothing
    return failed or detail.source != detail.last_good


class PendingUp(Pending):
    def __init__(
        self,
        workspace: Workspace,
        cloud: Connection,
        writer: StackWriter,
        session: Session,
        prepared: PreparedPlan,
        options: Options,
        action: Action,
        draft: Draft | None = None,
    ) -> None:
        self.plan, self.target = prepared.plan, target_of(cloud)
        self.session = session
        self._workspace = workspace
        self._cloud = cloud
        self._writer = writer
        self._prepared = prepared
        self._options = options
        self._action = action
        only = f"only {', '.join(options.only)}" if options.only else ""
        self._draft = draft or Draft(action.lower(), only)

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
        session = self.session
        refuse_deleted_links(self._workspace.store, session, self._prepared.request.source)
        allow_data_loss_of = self._workspace.with_allowed_data_loss(allow_data_loss_of)
        policy = replace(COMMAND_LINE, consent=ExplicitConsent(allow_data_loss, allow_data_loss_of))
        work = approve(session, self._prepared, policy)
        self._mark_applied()
        earlier_ids = {instance.physical_id for instance in session.inventory}
        if self._options.tags is not None:
            session.stack.tags = list(self._options.tags)
        run_work = partial(run, self._workspace, timeout=timeout, observer=observer, stop=stop)
        outcome = await run_work(session, self._writer, self._action, work, draft=self._draft)
        asked = cancel_asks_for_rollback(session)
        roll_back = self._options.rollback if asked is None else asked
        if outcome.ok or not roll_back or (stop and stop.is_set()):
            return outcome

        session = self._workspace.session(session.stack, self._cloud)
        try:
            undo = await prepare_undo(session, policy, earlier_ids)
        except StateError:
            raise
        except StokerError as error:
            outcome.failures.append(Failure("", f"not rolled back: {error.message}", error.hint))
            return outcome
        undone = await run_work(session, self._writer, Action.ROLLBACK, undo)
        return replace(
            undone,
            failures=outcome.failures + undone.failures,
            cancelled=outcome.cancelled or undone.cancelled,
            seconds=outcome.seconds + undone.seconds,
        )
