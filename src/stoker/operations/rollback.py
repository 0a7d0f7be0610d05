"""Returns a stack to its last good template, or empties a stack that never had one."""

from collections.abc import Sequence, Set

from stoker.engine.plan.planner import PlanRequest, PreparedPlan
from stoker.engine.session import Session
from stoker.model.plan import Plan
from stoker.model.stack import Source
from stoker.operations.apply import convergence
from stoker.operations.delete import StackDeletion
from stoker.operations.plan import make_plan
from stoker.operations.policy import Policy
from stoker.operations.run import Work


async def plan_rollback(session: Session, last_good: Source, policy: Policy) -> PreparedPlan:
    return await make_plan(session, PlanRequest(last_good, rolling_back=True), policy)


async def prepare_undo(
    session: Session, policy: Policy, earlier_ids: Set[str | None], retain: Sequence[str] = ()
) -> Work:
    """The work that undoes a failed or cancelled run. Snapshots always stay.

    `earlier_ids` are the objects that existed before that run. Users may have put data in them,
    even if the stack was never complete. `retain` applies to a stack with no good template.
    """
    if last_good := session.detail.last_good:
        prepared = await plan_rollback(session, last_good, policy)
        policy.consent.require_for_rollback(prepared.plan.changes, earlier_ids)
        return convergence(session, prepared, policy)
    deletion = StackDeletion(session, policy, retain)
    deletion.refuse_if_protected(include_retained=True)
    session.plan = Plan(session.stack.name, False, deletion.changes())
    policy.consent.require_for_rollback(session.plan.changes, earlier_ids)
    return deletion.delete_resources
