"""Turns a prepared plan into the work that applies it."""

import logging

from stoker.engine.apply.converge import Convergence
from stoker.engine.guard import Guard
from stoker.engine.plan.planner import PlanRequest, PreparedPlan
from stoker.engine.session import Session
from stoker.operations.plan import make_plan
from stoker.operations.policy import Policy
from stoker.operations.run import Work

log = logging.getLogger(__name__)

_MAX_WARNINGS_LOGGED = 20


async def prepare_apply(session: Session, request: PlanRequest, policy: Policy) -> Work:
    """Plan and approve in one step, for a caller that shows the plan to nobody."""
    prepared = await make_plan(session, request, policy)
    for warning in prepared.plan.diagnostics[:_MAX_WARNINGS_LOGGED]:
        log.info("the plan warns: %s", warning, extra={"facts": {"stack_id": session.stack.id}})
    return approve(session, prepared, policy)


def approve(session: Session, prepared: PreparedPlan, policy: Policy) -> Work:
    """Raises `Refused` if the plan loses data without consent."""
    policy.consent.require(prepared.plan.changes)
    return convergence(session, prepared, policy)


def convergence(session: Session, prepared: PreparedPlan, policy: Policy) -> Work:
    """The work for a plan whose consent has been checked."""
    session.plan = prepared.plan
    guard = Guard(session, prepared.plan.changes if policy.limits_run_to_plan else None)
    return Convergence(session, prepared, guard).run
