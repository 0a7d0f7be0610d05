"""Edits where a stack's resources are recorded, in memory. The caller stores the result."""

from collections.abc import Callable

from stoker.engine.identity import covers, is_under, new_id
from stoker.model.clock import now
from stoker.model.errors import NotFound, Refused
from stoker.model.instance import Action, Instance, Phase, Status
from stoker.model.masking import shown_id
from stoker.model.scope import PROVIDER_TEMPLATE
from stoker.model.stack import Event, StackDetail


def _set_path(instance: Instance, path: str) -> None:
    instance.path = path


class StackContents:
    """A stack's instances, and each scope's list of resources."""

    def __init__(self, name: str, detail: StackDetail, instances: list[Instance]) -> None:
        self.detail = detail
        self.by_path: dict[str, Instance] = {}
        self.changed_scopes: list[Instance] = []
        self._name = name
        self._instances = instances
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

    def move(
        self, old: str, new: str, set_path: Callable[[Instance, str], None] = _set_path
    ) -> tuple[list[Instance], Event]:
        """Return the changed instances, and the event to record. Call it only once."""
        moved = self.under(old)
        if any(is_under(path, new) for path in self.by_path):
            hint = "Move or forget that one first."
            raise Refused(f"Stack {self._name} already has {new}.", hint=hint)
        target = self.by_path[old]
        self.remove_from_scope(old)
        self._carry_protections(moved, old, new)
        for instance in moved:
            set_path(instance, new + instance.path.removeprefix(old))
        self.add_to_scope(new, target.type)
        target.definition = ""
        event = edit_event(target, target.action, target.status, f"moved from {old}")
        return [*moved, *self.changed_scopes], event

    def _carry_protections(self, moved: list[Instance], old: str, new: str) -> None:
        detail = self.detail
        carried = {new + p.removeprefix(old) if is_under(p, old) else p for p in detail.protected}
        # Leaving a protected nested stack must not end a resource's protection.
        if any(is_under(old, protected) and not is_under(new, protected) for protected in carried):
            carried.add(new)
        detail.protected = sorted(carried)

        def is_covered(path: str) -> bool:
            return any(covers(pattern, path) for pattern in detail.project_protected)

        for path in filter(is_covered, sorted(instance.path for instance in moved)):
            if not is_covered(after := new + path.removeprefix(old)):
                detail.project_protected.append(after)
        detail.project_protected[:] = [p for p in detail.project_protected if not is_under(p, old)]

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


def edit_event(instance: Instance, action: Action, status: Status, reason: str) -> Event:
    return Event(now(), instance.path, action, status, reason, shown_id(instance), instance.type)
