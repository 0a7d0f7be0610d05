"""Lists a stack's events as Heat does: each event belongs to one stack, root or nested."""

import re
import uuid
from collections.abc import Iterator
from dataclasses import dataclass, replace

from stoker.engine.identity import is_under, nested_identity, root_identity
from stoker.model.masking import mask_events
from stoker.model.resource import StackIdentity
from stoker.model.stack import Event, Stack
from stoker.service.app import ServiceApp
from stoker.service.stack_refs import StackRef, is_nested_stack, stack_reason

_STACK_TYPE = "OS::Heat::Stack"
_DIGITS = 12
"""The hexadecimal digits at the end of an event's ID that give its order."""


@dataclass(frozen=True, slots=True)
class StackEvent:
    id: str
    event: Event
    stack: StackIdentity
    resource_name: str


def list_events(
    app: ServiceApp, ref: StackRef, *, depth: int = 0, since: str | None = None
) -> list[StackEvent]:
    """Oldest first. `since` is an event's ID, and earlier events are then not read."""
    store, stack_id = app.store, ref.stack.id
    after = max(_sequence_in(since) - 1, 0) if since else 0
    events = store.events(stack_id, after=after, scope=None if depth else ref.path)
    if ref.holder and not depth:
        events += store.events(stack_id, after=after, path=ref.path)
        events.sort(key=lambda event: event.sequence)
    events = events and mask_events(events, store.detail(stack_id).parameters)
    converter = _EventConverter(app, ref, depth)
    return [converted for event in events for converted in converter.convert(event)]


def as_marker(app: ServiceApp, ref: StackRef, id: str) -> str | None:
    """An ID that sorts among this stack's event IDs where the given event, purged or not, belongs.

    Clients poll by name, so the event may be from a deleted stack that had the same name.
    All stacks share one sequence of events.
    """
    root, prefix, number = ref.stack, id[:-_DIGITS], id[-_DIGITS:]
    own = _id_prefix(root)
    if not re.fullmatch("[0-9a-f]" * _DIGITS, number):
        return None
    if prefix == own:
        return id
    same_name = app.store.stacks(
        name=root.name, project_id=root.project_id, region=root.region, deleted=True
    )
    return own + number if prefix in map(_id_prefix, same_name) else None


class _EventConverter:
    def __init__(self, app: ServiceApp, ref: StackRef, depth: int) -> None:
        self._app = app
        self._ref = ref
        self._deepest = _level(ref.path) + depth
        root = root_identity(ref.stack)
        self._identities = {"": root, ref.path: replace(root, name=ref.name, id=ref.id)}
        self._prefix = _id_prefix(ref.stack)

    def convert(self, event: Event) -> Iterator[StackEvent]:
        """An event of a nested stack's resource is also listed as an event of that stack."""
        scope, _, name = event.path.rpartition("/")
        if not event.about_stack and self._is_listed(scope):
            shown = event
            if event.state == "CREATE_IN_PROGRESS" and self._is_about_holder(event):
                # python-heatclient finds a nested stack's place in the tree by this name.
                shown = replace(event, physical_id=self._identity(event.path).name)
            yield StackEvent(self._id(event, 0), shown, self._identity(scope), name)
        if self._is_listed(event.path) and (event.about_stack or self._is_about_holder(event)):
            stack = self._identity(event.path)
            reason = stack_reason(event.action, event.status, event.reason)
            stack_event = replace(event, type=_STACK_TYPE, physical_id=stack.id, about_stack=True)
            stack_event = stack_event if event.about_stack else replace(stack_event, reason=reason)
            yield StackEvent(self._id(event, 1), stack_event, stack, stack.name)

    def _is_listed(self, scope: str) -> bool:
        return is_under(scope, self._ref.path) and _level(scope) <= self._deepest

    def _is_about_holder(self, event: Event) -> bool:
        scope, _, name = event.path.rpartition("/")
        known = self._identities.get(event.path) or nested_identity(self._identity(scope), name)
        # A stored event has no field that marks a hook, only the reason that Heat's clients match.
        return event.physical_id == known.id and "Hook " not in event.reason

    def _identity(self, path: str) -> StackIdentity:
        """The identity of a deleted nested stack is computed again from its name."""
        if path not in self._identities:
            scope, _, name = path.rpartition("/")
            identity = nested_identity(self._identity(scope), name)
            for instance in self._app.store.instances(self._ref.stack.id, path=path):
                if is_nested_stack(instance):
                    identity = replace(identity, name=instance.label, id=instance.physical_id or "")
            self._identities[path] = identity
        return self._identities[path]

    def _id(self, event: Event, index: int) -> str:
        return f"{self._prefix}{event.sequence << 1 | index:0{_DIGITS}x}"


def _id_prefix(root: Stack) -> str:
    """The IDs of a root stack's events differ only in their last digits."""
    return str(uuid.uuid5(uuid.NAMESPACE_URL, root.id))[:-_DIGITS]


def _level(path: str) -> int:
    return path.count("/") + 1 if path else 0


def _sequence_in(id: str) -> int:
    try:
        return int(uuid.UUID(id).hex[-_DIGITS:], 16) >> 1
    except ValueError:
        return 0
