"""The outputs that no run has stored: those of a group, and of a stack that is not complete.

Clients read them to find the servers of a cluster that has failed, or that is still growing.
"""

from stoker.cloud import Connection
from stoker.model.errors import StateError, StokerError
from stoker.model.instance import Action, Status
from stoker.model.masking import mark_outputs
from stoker.service.app import ServiceApp
from stoker.service.credentials import Caller
from stoker.service.stack_refs import StackRef, is_group
from stoker.service.stored_tree import Outputs, StoredTree


def current_outputs(app: ServiceApp, caller: Caller, ref: StackRef, stored: Outputs) -> Outputs:
    """A root stack that is in progress keeps its stored outputs, so polling it stays cheap."""
    subject = ref.subject
    is_unfinished = subject.status is Status.FAILED or (
        ref.holder is not None and subject.status is Status.IN_PROGRESS
    )
    if not (is_group(app, ref) or is_unfinished) or ref.stack.action is Action.DELETE:
        return stored

    async def read(cloud: Connection) -> Outputs | None:
        session = app.workspace(cloud).session(ref.stack, cloud)
        outputs = await StoredTree(session).outputs(ref.path) if session.detail.source else None
        return outputs and mark_outputs(outputs, session.detail.parameters)

    try:
        return app.with_cloud(caller, read) or stored
    except StateError:
        raise
    except StokerError:
        return stored  # The stack's status must stay readable.
