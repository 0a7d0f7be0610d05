"""Gives resources other paths, or lets them go, with no word to the cloud."""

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
    with workspace.editing(name) as (stack, writer):
        contents = _Contents(workspace, stack)
        moved = contents.under(old)
        if any(is_under(path, new) for path in contents.living):
            raise Refused(f"Stack {name} already has {new}.", hint="Move or forget that one first.")
        subject = contents.living[old]
        contents.unlist(old)
        for instance in moved:
            instance.path = new + instance.path.removeprefix(old)
        contents.enlist(new, subject.type)
        subject.definition = ""
        detail = contents.detail
        carried = {new + p.removeprefix(old) if is_under(p, old) else p for p in detail.protected}
        # Leaving a protected nested stack must not end a resource's protection.
        if any(is_under(old, each) and not is_under(new, each) for each in carried):
            carried.add(new)
        detail.protected = sorted(carried)
        event = _event(subject, subject.action, subject.status, f"moved from {old}")
        changed = [*moved, *contents.changed_scopes]
        writer.commit(JournalEntry(stack, True, detail, instances=changed, events=[event]))


def forget(workspace: Workspace, name: str, path: str | None) -> list[str]:
    if path == "":
        raise Refused("The resource's path is empty.", hint="To forget the whole stack, give none.")
    with workspace.editing(name) as (stack, writer):
        contents = _Contents(workspace, stack)
        gone, detail = contents.under(path or ""), contents.detail
        if path:
            contents.unlist(path)
            detail.protected = [each for each in detail.protected if not is_under(each, path)]
            event = _event(contents.living[path], Action.DELETE, Status.COMPLETE, "forgotten")
        else:
            stack.action, stack.status, stack.deleted_at = Action.DELETE, Status.COMPLETE, now()
            stack.reason, detail = "Stack forgotten, and its objects left", StackDetail()
            event = Event(now(), "", stack.action, stack.status, stack.reason, about_stack=True)
        removed = [each.uid for each in gone]
        writer.commit(
            JournalEntry(stack, True, detail, None, contents.changed_scopes, removed, [event])
        )
    left = (each for each in gone if each.intents and each.phase is not Phase.TOMBSTONE)
    return [id for id in map(shown_id, left) if id]


class _Contents:
    """A stack's instances, and the lists of what each of its scopes holds."""

    def __init__(self, workspace: Workspace, stack: Stack) -> None:
        self.detail = workspace.store.detail(stack.id)
        self.living: dict[str, Instance] = {}
        self.changed_scopes: list[Instance] = []
        self._name = stack.name
        self._instances = workspace.store.instances(stack.id)
        for phase in (Phase.RETIRED, Phase.CURRENT):
            self.living |= {e.path: e for e in self._instances if e.phase is phase}

    def under(self, path: str) -> list[Instance]:
        if path and path not in self.living:
            raise NotFound(
                f"Stack {self._name} has no resource {path!r}.",
                hint=f"`stoker resources {self._name} --nested` lists them.",
            )
        return [each for each in self._instances if is_under(each.path, path)]

    def unlist(self, path: str) -> None:
        self._holds_around(path).pop(path.rpartition("/")[2], None)

    def enlist(self, path: str, type: str) -> None:
        self._holds_around(path)[path.rpartition("/")[2]] = type

    def _holds_around(self, path: str) -> dict[str, str]:
        if not (scope := path.rpartition("/")[0]):
            return self.detail.resource_types
        holder = self.living.get(scope) or self._begin_scope(scope)
        if not holder.is_scope:
            raise Refused(f"{scope} is not a nested stack or a group, so it can hold nothing.")
        if holder not in self.changed_scopes:
            self.changed_scopes.append(holder)
        return holder.resource_types

    def _begin_scope(self, path: str) -> Instance:
        """The next `up` makes it, and gives it its real type."""
        self.enlist(path, PROVIDER_TEMPLATE)
        kind = PROVIDER_TEMPLATE
        self.living[path] = Instance(new_id(), path, kind, kind, outputs={}, created_at=now())
        return self.living[path]


def _event(instance: Instance, action: Action, status: Status, reason: str) -> Event:
    return Event(now(), instance.path, action, status, reason, shown_id(instance), instance.type)
