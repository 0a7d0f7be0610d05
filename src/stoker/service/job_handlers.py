"""What each kind of order has the engine do."""

import logging
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial
from typing import TypeAlias

from stoker.engine.apply.actions import delete_stack, run_action
from stoker.engine.apply.converge import Convergence
from stoker.engine.apply.operation import FailureLog
from stoker.engine.data_loss import data_lost
from stoker.engine.guard import Guard
from stoker.engine.plan.planner import PlanRequest, PreparedPlan, prepare_plan
from stoker.engine.session import Session
from stoker.guests import scaling
from stoker.model.errors import Refused
from stoker.model.instance import Action, Instance, Phase, Status
from stoker.model.stack import Source
from stoker.model.values import Value
from stoker.operations import cascade, restore
from stoker.operations.up import load_zones
from stoker.service import abandon_data, snapshots, stack_users
from stoker.service.app import ServiceApp
from stoker.service.jobs import Job

log = logging.getLogger(__name__)

Work: TypeAlias = Callable[[FailureLog], Awaitable[None]]

_MOST_WARNINGS = 20


async def prepare(app: ServiceApp, session: Session, job: Job, *, continuing: bool) -> Work:
    """Plan, writing nothing. `continuing` means that an earlier runner began this order."""
    if job.policy_id:
        return await _scaling(session, job.policy_id, continuing)
    match job.action:
        case Action.SUSPEND | Action.RESUME | Action.CHECK:
            return partial(run_action, session, job.action)
        case Action.SNAPSHOT:
            return partial(snapshots.take, session, job)
        case Action.ROLLBACK:
            return await _rolling_back(app, session, job)
        case Action.DELETE:
            _refuse_if_protected(session)
            return partial(_delete, app, session, job)
    payload = app.jobs.payload(job)
    assert payload.source
    session.stack.tags = session.stack.tags if payload.tags is None else payload.tags
    session.detail.extras |= payload.settings
    if payload.adopted is not None and not continuing:
        await abandon_data.adopt(app, session, payload.source, payload.adopted)
    if job.action is Action.RESTORE:
        return await _restoring(session, payload.source, continuing)
    return _converging(session, await plan(session, PlanRequest(payload.source, repair=job.repair)))


async def _delete(app: ServiceApp, session: Session, job: Job, failure_log: FailureLog) -> None:
    if not job.abandon:
        await stack_users.wait_for_users(app, session)
    await cascade.delete_stack_and_snapshots(session, job.retained, failure_log)


async def plan(session: Session, request: PlanRequest) -> PreparedPlan:
    await load_zones(session, request.source)
    return await prepare_plan(session, request, new=session.stack.revision == 0)


def resized(policy: Instance, group: Instance) -> dict[str, Value]:
    """The group's new data. One that failed is idle too, and may be scaled out of its trouble."""
    idle = replace(group, status=Status.COMPLETE) if group.status is Status.FAILED else group
    return scaling.adjust(policy, idle)


def _converging(session: Session, drafted: PreparedPlan) -> Work:
    """What Heat would do goes ahead, but Heat would never take a bystander's data."""
    for warning in drafted.plan.diagnostics[:_MOST_WARNINGS]:
        log.info("the plan warns: %s", warning, extra={"facts": {"stack_id": session.stack.id}})
    for change in drafted.plan.changes:
        if change.collateral and change.loses_data:
            raise Refused(
                f"{change.resource} would be deleted and made again, losing its data, only to make "
                f"way for {', '.join(change.because_of)}. Nothing was changed. To go ahead, "
                "take it out of the template first, or use `stoker up --allow-data-loss`."
            )
    return Convergence(session, drafted, Guard(session)).run


async def _restoring(session: Session, source: Source, continuing: bool) -> Work:
    if not continuing:
        restore.begin(session, source)
    converge = _converging(session, await plan(session, PlanRequest(source)))

    async def run_restore(failure_log: FailureLog) -> None:
        await converge(failure_log)
        if failure_log.is_clean and source.overrides:
            await restore.finish(session, source)

    return run_restore


async def _rolling_back(app: ServiceApp, session: Session, job: Job) -> Work:
    """Snapshots stay, since nobody asked for the stack to be deleted."""
    if last_good := session.detail.last_good:
        drafted = await plan(session, PlanRequest(last_good, rolling_back=True))
        changes = drafted.plan.changes
        ids = {
            each.physical_id for each in changes if each.action == "delete" and not each.retained
        }
        _refuse_to_delete_earlier_data(app, session, job, ids)
        return _converging(session, drafted)
    _refuse_if_protected(session)
    if not job.abandon:
        ids = {each.physical_id for each in session.inventory}
        _refuse_to_delete_earlier_data(app, session, job, ids)
    return partial(delete_stack, session, job.retained)


def _refuse_to_delete_earlier_data(
    app: ServiceApp, session: Session, job: Job, deleted_ids: set[str | None]
) -> None:
    """Heat goes back by one request only, so it keeps what an earlier failed request made."""
    inventory, started_at = session.inventory, app.jobs.started_at(job)
    paths = sorted(
        each.path
        for each in inventory
        if each.physical_id in deleted_ids
        and each.created_at < started_at
        and data_lost(inventory, each)
    )
    if paths:
        raise Refused(
            f"Not rolled back: that would lose the data of {', '.join(paths)}, which an earlier "
            "request made. Update the stack again, or delete it."
        )


def _refuse_if_protected(session: Session) -> None:
    guard = Guard(session)
    for instance in session.inventory:
        try:
            guard.check_deletion(instance)
        except Refused as error:
            raise Refused(f"{instance.path}: {error.message}. {error.hint}") from None


async def _scaling(session: Session, policy_id: str, continuing: bool) -> Work:
    policy = _current(session, policy_id)
    group = _current(session, scaling.group_id(policy))
    source = session.detail.source
    assert isinstance(source, Source)
    if not continuing:
        # The new size is committed with the start of the operation, so it is applied once.
        group.data = resized(policy, group)
        session.journal.save(group)
    converge = _converging(session, await plan(session, PlanRequest(source, only=[group.path])))

    async def scale(failure_log: FailureLog) -> None:
        await converge(failure_log)
        group.data = scaling.with_cooldown(group.data)
        session.journal.save(group)

    return scale


def _current(session: Session, physical_id: str) -> Instance:
    for instance in session.inventory.owners_of(physical_id):
        if instance.phase is Phase.CURRENT:
            return instance
    raise Refused(f"the stack no longer has the resource {physical_id}")
