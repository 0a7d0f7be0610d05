"""Keeps the service from deleting a stack that another stack uses."""

import asyncio

from stoker.engine.plan import other_stacks
from stoker.engine.retained import retained_among
from stoker.engine.session import Session
from stoker.model.clock import backoff
from stoker.model.instance import Action
from stoker.model.usage import Use, UsedByAnotherStack
from stoker.service.app import ServiceApp


async def refuse_if_used(app: ServiceApp, session: Session) -> list[Use]:
    """Raises `UsedByAnotherStack`, unless the service is deleting every stack that uses this one.

    Clients delete several stacks in one command, with no wait between them.
    """
    instances = list(session.inventory)
    retained = retained_among(session.inventory, instances)
    uses = await other_stacks.find_all_uses(
        session, [e for e in instances if e.uid not in retained]
    )
    leaving = {id for id in {use.stack.id for use in uses} if _is_being_deleted(app, id)}
    if lasting := [use for use in uses if use.stack.id not in leaving]:
        raise UsedByAnotherStack(lasting)
    return uses


async def wait_for_users(app: ServiceApp, session: Session) -> None:
    """Returns once no other stack uses this one."""
    pauses = backoff(first=0.25, longest=2)
    while await refuse_if_used(app, session):
        await asyncio.sleep(next(pauses))
        session.controls.check()


def _is_being_deleted(app: ServiceApp, stack_id: str) -> bool:
    if any(job.action is Action.DELETE for job in app.jobs.of(stack_id)):
        return True
    stack = app.store.stack(stack_id)
    return stack is None or stack.deleted_at is not None
