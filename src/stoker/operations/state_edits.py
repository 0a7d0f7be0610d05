"""`state move` and `state forget`: edits to the state that send nothing to the cloud."""

from stoker.engine.identity import is_under, new_id
from stoker.model.clock import now
from stoker.model.errors import NotFound, Refused
from stoker.model.instance import Action, Instance, Phase, Status
from stoker.model.masking import shown_id
from stoker.model.scope import PROVIDER_TEMPLATE
from stoker.model.stack import Event, Stack, StackDetail
from stoker.model.stack_writer import JournalEntry
from stoker.operations.workspace import Workspace


def move(workspace: Workspace, name: str, old: str, new: str) -> None:
    if not (all(old.split("/")) and all(new.split("/"))):
        raise Refused("A path has an empty part.", hint="Write it as `port` or `web/0/port`.")
    if is_under(new, old):
        raise Refused(f"{old} cannot be moved onto or into itself.")
    with workspace.editing(name, "state move", f"{old} to {new}") as (stack, writer):
        contents = _Contents(workspace, stack)
        moved = contents.under(old)
        if any(is_under(path, new) for path in contents.by_path):
            raise Refused(f"Stack {name} already has {new}.", hint="Move or forget that one first.")
        target = contents.by_path[old]
        contents.remove_from_scope(old)
        for instance in moved:
            instance.path = new + instance.path.removeprefix(old)
        contents.add_to_scope(new, target.type)
        target.definition = ""
        detail = contents.detail
        carried = {new + p.removeprefix(old) if is_under(p, old) else p for p in detail.protected}
        # Leaving a protected nested stack must not end a resource's protection.
        if any(is_under(old, protected) and not is_under(new, protected) for protected in carried):
            carried.add(new)
        detail.protected = sorted(carried)
        event = _event(target, target.action, target.status, f"moved from {old}")
        changed = [*moved, *contents.changed_scopes]
        writer.commit(JournalEntry(stack, True, detail, instances=changed, events=[event]))


def forget(workspace: Workspace, name: str, path: str | None) -> list[str]:
    if path == "":
        raise Refused("The resource's path is empty.", hint="To forget the whole stack, give none.")
    with workspace.editing(name, "state forget", path or "") as (stack, writer):
        contents = _Contents(workspace, stack)
        forgotten, detail = contents.under(path or ""), contents.detail
        if path:
            contents.remove_from_scope(path)
            detail.protected = [
                protected for protected in detail.protected if not is_under(protected, path)
            ]
            event = _event(contents.by_path[path], Action.DELETE, Status.COMPLETE, "forgotten")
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


class _Contents:
    """A stack's instances, and each scope's list of resources."""

    def __init__(self, workspace: Workspace, stack: Stack) -> None:
        self.detail = workspace.store.detail(stack.id)
        self.by_path: dict[str, Instance] = {}
        self.changed_scopes: list[Instance] = []
        self._name = stack.name
        self._instances = workspace.store.instances(stack.id)
        for phase in (Phase.RETIRED, Phase.CURRENT):
            self.by_path |= {
                instance.path: instance for instance in self._instances if instance.phase is phase
            }

    def under(self, path: str) -> list[Instance]:
        if path and path not in self.by_path:
            raise NotFound(
                f"Stack {self._name} has no resource {path!r}.",
                hint=f"`stoker resources {self._name} --nested` lists them.",
            )
        return [instance for instance in self._instances if is_under(instance.path, path)]

    def remove_from_scope(self, path: str) -> None:
        self._resources_beside(path).pop(path.rpartition("/")[2], None)

    def add_to_scope(self, path: str, type: str) -> None:
        self._resources_beside(path)[path.rpartition("/")[2]] = type

    def _resources_beside(self, path: str) -> dict[str, str]:
        if not (scope := path.rpartition("/")[0]):
            return self.detail.resource_types
        parent = self.by_path.get(scope) or self._begin_scope(scope)
        if not parent.is_scope:
            raise Refused(f"{scope} is not a nested stack or a group, so it can hold nothing.")
        if parent not in self.changed_scopes:
            self.changed_scopes.append(parent)
        return parent.resource_types

    def _begin_scope(self, path: str) -> Instance:
        """Add a placeholder scope. The next `up` gives the scope its real type."""
        self.add_to_scope(path, PROVIDER_TEMPLATE)
        kind = PROVIDER_TEMPLATE
        self.by_path[path] = Instance(new_id(), path, kind, kind, outputs={}, created_at=now())
        return self.by_path[path]


def _event(instance: Instance, action: Action, status: Status, reason: str) -> Event:
    return Event(now(), instance.path, action, status, reason, shown_id(instance), instance.type)
