"""Maps each kind of job to the operation that carries it out, under the service's policy."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from stoker.engine.plan.planner import PlanRequest, PreparedPlan
from stoker.engine.session import Session
from stoker.model.errors import Refused
from stoker.model.instance import Action
from stoker.model.plan import Plan
from stoker.operations import snapshots
from stoker.operations.actions import prepare_action
from stoker.operations.apply import prepare_apply
from stoker.operations.plan import make_plan
from stoker.operations.policy import SERVICE
from stoker.operations.restore import prepare_restore
from stoker.operations.rollback import prepare_undo
from stoker.operations.run import Work
from stoker.operations.scale import prepare_scale
from stoker.service import abandon_data, stack_users
from stoker.service.app import ServiceApp
from stoker.service.jobs import Job


async def plan(session: Session, request: PlanRequest) -> PreparedPlan:
    """The plan that a job would make, for previews and for checking a request."""
    return await make_plan(session, request, SERVICE)


async def prepare(app: ServiceApp, session: Session, job: Job, *, continuing: bool) -> Work:
    """Plan the job, writing nothing. `continuing` means that an earlier runner began the job."""
    if job.policy_id:
        return await prepare_scale(session, job.policy_id, SERVICE, continuing=continuing)
    match job.action:
        case Action.SUSPEND | Action.RESUME | Action.CHECK:
            return prepare_action(session, job.action)
        case Action.SNAPSHOT:
            return partial(snapshots.create, session, job.snapshot_id or "")
        case Action.ROLLBACK:
            started_at = app.jobs.started_at(job)
            earlier_ids = {
                instance.physical_id
                for instance in session.inventory
                if instance.created_at < started_at
            }
            with _hint_in_message():
                return await prepare_undo(session, SERVICE, earlier_ids, job.retained)
        case Action.DELETE:
            deletion = stack_users.new_deletion(app, session, job.retained)
            with _hint_in_message():
                deletion.refuse_if_protected()
            session.plan = Plan(session.stack.name, False, deletion.changes())
            return deletion.run
    payload = app.jobs.payload(job)
    assert payload.source
    session.stack.tags = session.stack.tags if payload.tags is None else payload.tags
    session.detail.extras |= payload.settings
    if payload.adopted is not None and not continuing:
        await abandon_data.adopt(app, session, payload.source, payload.adopted)
    if job.action is Action.RESTORE:
        return await prepare_restore(session, payload.source, SERVICE, continuing=continuing)
    return await prepare_apply(session, PlanRequest(payload.source, repair=job.repair), SERVICE)


@contextmanager
def _hint_in_message() -> Iterator[None]:
    """A stack's status reason is one text, with no separate place for a hint."""
    try:
        yield
    except Refused as error:
        if not error.hint:
            raise
        raise Refused(f"{error.message.rstrip('.')}. {error.hint}") from None
