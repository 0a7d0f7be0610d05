"""`state move` and `state forget`: edits to the state that send nothing to the cloud."""

from stoker.engine.identity import is_under
from stoker.model.clock import now
from stoker.model.errors import Refused
from stoker.model.instance import Action, Phase, Status
from stoker.model.masking import shown_id
from stoker.model.stack import Event, Stack, StackDetail
from stoker.model.stack_writer import JournalEntry
from stoker.operations.stack_contents import StackContents, edit_event
from stoker.operations.workspace import Workspace


def move(workspace: Workspace, name: str, old: str, new: str) -> None:
    if not (all(old.split("/")) and all(new.split("/"))):
        raise Refused("A path has an empty part.", hint="Write it as `port` or `web/0/port`.")
    if is_under(new, old):
        raise Refused(f"{old} cannot be moved onto or into itself.")
    with workspace.editing(name, "state move", f"{old} to {new}") as (stack, writer):
        contents = _stored_contents(workspace, stack)
        changed, event = contents.move(old, new)
        writer.commit(JournalEntry(stack, True, contents.detail, instances=changed, events=[event]))


def forget(workspace: Workspace, name: str, path: str | None) -> list[str]:
    if path == "":
        raise Refused("The resource's path is empty.", hint="To forget the whole stack, give none.")
    with workspace.editing(name, "state forget", path or "") as (stack, writer):
        contents = _stored_contents(workspace, stack)
        forgotten, detail = contents.under(path or ""), contents.detail
        if path:
            contents.remove_from_scope(path)
            detail.protected = [
                protected for protected in detail.protected if not is_under(protected, path)
            ]
            event = edit_event(contents.by_path[path], Action.DELETE, Status.COMPLETE, "forgotten")
        else:
            stack.action, stack.status, stack.deleted_at = Action.DELETE, Status.COMPLETE, now()
            stack.reason, detail = "Stack forgotten, and its objects left", StackDetail()
            event = Event(now(), "", stack.action, stack.status, stack.reason, about_stack=True)
        removed = [instance.uid for instance in forgotten]
        writer.commit(
            JournalEntry(stack, True, detail, None, contents.changed_scopes, removed, [event])
        )
    left = (
        instance
        for instance in forgotten
        if instance.intents and instance.phase is not Phase.TOMBSTONE
    )
    return [id for id in map(shown_id, left) if id]


def _stored_contents(workspace: Workspace, stack: Stack) -> StackContents:
    store = workspace.store
    return StackContents(stack.name, store.detail(stack.id), store.instances(stack.id))
