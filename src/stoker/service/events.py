"""A stack's events as Heat tells them: each belongs to one stack, nested or not."""

import uuid
from collections.abc import Iterator
from dataclasses import dataclass, replace

from stoker.engine.identity import is_under, nested_identity, root_identity
from stoker.model.masking import mask_events
from stoker.model.resource import StackIdentity
from stoker.model.stack import Event
from stoker.service.app import ServiceApp
from stoker.service.stack_refs import StackRef, is_nested_stack, stack_reason

_STACK_TYPE = "OS::Heat::Stack"
_NUMBER_BITS = 48


@dataclass(frozen=True, slots=True)
class StackEvent:
    id: str
    event: Event
    stack: StackIdentity
    resource_name: str


def list_events(
    app: ServiceApp, ref: StackRef, *, depth: int = 0, since: str | None = None
) -> list[StackEvent]:
    """Oldest first. `since` is an event's ID, and spares reading those before that one."""
    store, stack_id = app.store, ref.stack.id
    after = max(_sequence_in(since) - 1, 0) if since else 0
    events = store.events(stack_id, after=after, scope=None if depth else ref.path)
    if ref.holder and not depth:
        events += store.events(stack_id, after=after, path=ref.path)
        events.sort(key=lambda event: event.sequence)
    events = events and mask_events(events, store.detail(stack_id).parameters)
    teller = _Teller(app, ref, depth)
    return [each for event in events for each in teller.tell(event)]


class _Teller:
    def __init__(self, app: ServiceApp, ref: StackRef, depth: int) -> None:
        self._app = app
        self._ref = ref
        self._deepest = _level(ref.path) + depth
        root = root_identity(ref.stack)
        self._identities = {"": root, ref.path: replace(root, name=ref.name, id=ref.id)}
        self._prefix = uuid.uuid5(uuid.NAMESPACE_URL, root.id).int >> _NUMBER_BITS << _NUMBER_BITS

    def tell(self, event: Event) -> Iterator[StackEvent]:
        """What happens to a resource that holds a stack also happens to that stack."""
        scope, _, name = event.path.rpartition("/")
        if not event.about_stack and self._reaches(scope):
            yield StackEvent(self._id(event, 0), event, self._identity(scope), name)
        if self._reaches(event.path) and (event.about_stack or self._is_about_holder(event)):
            stack = self._identity(event.path)
            reason = stack_reason(event.action, event.status, event.reason)
            told = replace(event, type=_STACK_TYPE, physical_id=stack.id, about_stack=True)
            told = told if event.about_stack else replace(told, reason=reason)
            yield StackEvent(self._id(event, 1), told, stack, stack.name)

    def _reaches(self, scope: str) -> bool:
        return is_under(scope, self._ref.path) and _level(scope) <= self._deepest

    def _is_about_holder(self, event: Event) -> bool:
        scope, _, name = event.path.rpartition("/")
        known = self._identities.get(event.path) or nested_identity(self._identity(scope), name)
        return event.physical_id == known.id and "Hook " not in event.reason

    def _identity(self, path: str) -> StackIdentity:
        """One that has been deleted is worked out again."""
        if path not in self._identities:
            scope, _, name = path.rpartition("/")
            found = nested_identity(self._identity(scope), name)
            for each in self._app.store.instances(self._ref.stack.id, path=path):
                if is_nested_stack(each):
                    found = replace(found, name=each.label, id=each.physical_id or "")
            self._identities[path] = found
        return self._identities[path]

    def _id(self, event: Event, telling: int) -> str:
        return str(uuid.UUID(int=self._prefix | event.sequence << 1 | telling))


def _level(path: str) -> int:
    return path.count("/") + 1 if path else 0


def _sequence_in(id: str) -> int:
    try:
        return uuid.UUID(id).int % (1 << _NUMBER_BITS) >> 1
    except ValueError:
        return 0
