"""`rollback --to`: applies an earlier revision's inputs, as `up` would."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from stoker.model.diagnostics import Diagnostic
from stoker.model.errors import Refused
from stoker.model.instance import Action
from stoker.operations.history.reading import History
from stoker.operations.history.recording import Draft
from stoker.operations.links import refuse_changed_outputs
from stoker.operations.pending import Options
from stoker.operations.up import PendingUp, plan_up
from stoker.operations.workspace import Workspace


@asynccontextmanager
async def prepare(workspace: Workspace, name: str, number: int) -> AsyncIterator[PendingUp]:
    cloud = await workspace.connect()
    name = workspace.find_in_project(cloud, name, deleted=True).name
    async with workspace.lock(cloud, name) as writer:
        stack = workspace.find_in_project(cloud, name, deleted=True)
        if stack.deleted_at:
            raise Refused(
                f"Stack {name} has been deleted, so it cannot be rolled back.",
                hint="Create it again with `stoker up`.",
            )
        history = History(workspace.store, stack, running=False)
        revision = history.find(number)
        if (source := history.inputs(revision).source) is None:
            raise Refused(
                f"Revision {number} of {name} has no template.",
                hint=f"Choose another from `stoker history {name}`.",
            )
        session = workspace.session(stack, cloud)
        # The revision has every input that it needs, so none has been forgotten.
        options = Options(reset_inputs=True)
        prepared = await plan_up(workspace, session, source, options)
        if not revision.applied:
            message = f"the inputs of revision {number} were not applied in full at the time"
            prepared.plan.diagnostics.append(Diagnostic("warning", message))
        try:
            refuse_changed_outputs(workspace.store, source, "")
        except Refused:
            message = f"revision {number} has values of other stacks' outputs that have changed"
            advice = "to use the current ones, revert the files and run `stoker up`"
            prepared.plan.diagnostics.append(Diagnostic("warning", message, suggestion=advice))
        draft = Draft("rollback", f"to revision {number}")
        yield PendingUp(
            workspace, cloud, writer, session, prepared, options, Action.ROLLBACK, draft
        )
