"""Resizes a group as a scaling policy says."""

from dataclasses import replace

from stoker.engine.apply.operation import FailureLog
from stoker.engine.plan.planner import PlanRequest
from stoker.engine.session import Session
from stoker.guests import scaling
from stoker.model.clock import now
from stoker.model.errors import Refused
from stoker.model.instance import Action, Instance, Phase, Status
from stoker.model.stack import Event
from stoker.model.values import Value
from stoker.operations.apply import prepare_apply
from stoker.operations.policy import Policy
from stoker.operations.run import Work


def resized(scaling_policy: Instance, group: Instance) -> dict[str, Value]:
    """The group's new data. A failed group counts as idle, since a resize may repair it."""
    idle = replace(group, status=Status.COMPLETE) if group.status is Status.FAILED else group
    return scaling.adjust(scaling_policy, idle)


async def prepare_scale(
    session: Session, scaling_policy_id: str, policy: Policy, *, continuing: bool
) -> Work:
    """`continuing` means that an interrupted run has already stored the new size."""
    scaling_policy = _current_instance(session, scaling_policy_id)
    group = _current_instance(session, scaling.group_id(scaling_policy))
    source = session.detail.source
    assert source
    if not continuing:
        # The new size is committed with the start of the operation, so it is applied once.
        group.data = resized(scaling_policy, group)
        session.journal.save(group)
    converge = await prepare_apply(session, PlanRequest(source, only=[group.path]), policy)

    async def scale(failure_log: FailureLog) -> None:
        await converge(failure_log)
        group.data = scaling.with_cooldown(group.data)
        session.journal.save(group)
        # Clients take a new event of the policy as the sign that the resize has ended.
        status = Status.COMPLETE if failure_log.is_clean else Status.FAILED
        reason = f"the group's size is now {group.data['size']}"
        session.emit_event(signal_event(scaling_policy, status, reason))

    return scale


def signal_event(scaling_policy: Instance, status: Status, reason: str) -> Event:
    path, id = scaling_policy.path, scaling_policy.physical_id
    return Event(now(), path, Action.SIGNAL, status, reason, id, scaling_policy.type)


def _current_instance(session: Session, physical_id: str) -> Instance:
    for instance in session.inventory.owners_of(physical_id):
        if instance.phase is Phase.CURRENT:
            return instance
    raise Refused(f"the stack no longer has the resource {physical_id}")
