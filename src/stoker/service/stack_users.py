"""Keeps the service from deleting a stack that another stack uses, or against a rule."""

from collections.abc import Sequence
from functools import partial

from stoker.engine.session import Session
from stoker.model.instance import Action
from stoker.operations.delete import StackDeletion
from stoker.operations.policy import SERVICE
from stoker.service.app import ServiceApp


def new_deletion(app: ServiceApp, session: Session, retain: Sequence[str] = ()) -> StackDeletion:
    """A deletion that waits for the stacks which the service is also deleting."""
    return StackDeletion(session, SERVICE, retain, partial(_is_being_deleted, app))


async def check_deletion(app: ServiceApp, session: Session) -> None:
    """Raises `UsedByAnotherStack` if a stack that is not being deleted uses this stack."""
    deletion = new_deletion(app, session)
    await deletion.refuse_if_against_rules()
    await deletion.refuse_if_used()


def _is_being_deleted(app: ServiceApp, stack_id: str) -> bool:
    if any(job.action is Action.DELETE for job in app.jobs.unfinished(stack_id)):
        return True
    stack = app.store.stack(stack_id)
    return stack is None or stack.deleted_at is not None
