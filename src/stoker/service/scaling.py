"""Turns a signal to a scaling policy into a job, which runs with the stack's trust."""

import logging

from stoker.guests import scaling
from stoker.model.instance import Action, Instance, Phase, Status
from stoker.model.stack import Stack, StackDetail
from stoker.model.values import Value
from stoker.operations.scale import resized
from stoker.service import accept, trusts
from stoker.service.app import ServiceApp
from stoker.service.credentials import Credentials
from stoker.service.errors import ApiError, missing

log = logging.getLogger(__name__)


def scale(app: ServiceApp, stack_id: str, policy_id: str, details: Value) -> None:
    """If there is nothing to do, the reason is logged. As in Heat, the sender is not told."""
    try:
        _submit_job(app, stack_id, policy_id, details)
    except scaling.NoAction as reason:
        log.info("not scaling: %s", reason.message, extra={"facts": {"stack_id": stack_id}})


def _submit_job(app: ServiceApp, stack_id: str, policy_id: str, details: Value) -> None:
    alarm = details if isinstance(details, dict) else {}
    if (state := str(alarm.get("current", alarm.get("state", "alarm"))).lower()) != "alarm":
        raise scaling.NoAction(f"the alarm's state is {state[:40]!r}")
    stack, _ = _check_policy(app, stack_id, policy_id)  # A repeated signal needs no lock.
    with trusts.locked_queue(app, stack) as jobs:
        # Another request may have added a job while this one waited for the lock.
        stack, detail = _check_policy(app, stack_id, policy_id)
        credentials = Credentials(trusts.stored_trust(detail))
        job = accept.new_job(app, stack, detail, Action.UPDATE, credentials, policy_id=policy_id)
        jobs.add(job)
    app.dispatcher.dispatch(stack_id)


def _check_policy(app: ServiceApp, stack_id: str, policy_id: str) -> tuple[Stack, StackDetail]:
    """Raise unless the policy can resize its group now."""
    jobs, last = app.jobs.unfinished(stack_id), app.jobs.last_operation(stack_id)
    jobs = [job for job in jobs if not (last and job.began(last) and last.ended_at)]
    stack, detail = app.store.stack(stack_id), app.store.detail(stack_id)
    if stack is None or stack.deleted_at or not app.serves(stack):
        raise missing("Stack", stack_id)
    if trusts.stored_trust(detail) is None:
        raise ApiError(
            "MissingCredentialError",
            f"Stack {stack.name} has no trust to scale with. Update it through this service, "
            "signed in with a password.",
        )
    # A signal waits only for another group's resize. Any other job could change its meaning.
    running = stack.status is Status.IN_PROGRESS and not jobs
    if running or not all(job.policy_id for job in jobs):
        raise scaling.NoAction("the stack is being changed")
    if stack.action in (Action.SUSPEND, Action.DELETE) or detail.source != detail.last_good:
        raise scaling.NoAction(f"the stack is {stack.state}")
    policy = _instance(app, stack_id, policy_id)
    group_id = scaling.group_id(policy)
    queued = (_instance(app, stack_id, job.policy_id or "") for job in jobs)
    if group_id in map(scaling.group_id, queued):
        raise scaling.NoAction("the group is being resized")
    resized(policy, _instance(app, stack_id, group_id))
    return stack, detail


def _instance(app: ServiceApp, stack_id: str, physical_id: str) -> Instance:
    for owner, instance in app.store.find_instances(physical_id):
        if owner == stack_id and instance.phase is Phase.CURRENT:
            return instance
    message = f"The resource {physical_id} is not under the same root stack as its scaling policy."
    raise ApiError("NotSupported", message)
