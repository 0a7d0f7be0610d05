"""One stack's use of an object that belongs to another stack."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from stoker.model.errors import Refused
from stoker.model.stack import Stack

_MOST_NAMED = 10


@dataclass(frozen=True, slots=True)
class Reference:
    """A value in a resource's properties that may be the ID of an object outside its stack."""

    id: str
    kind: str | None
    """The property's lookup kind, such as `network`."""
    path: str
    """Of the resource that has the property. So are `region` and `service`."""
    region: str | None = None
    service: str | None = None


@dataclass(frozen=True, slots=True)
class Use:
    stack: Stack
    reference: Reference
    may_be_named: bool = True
    """False where the stack is in a project that the caller may not look into."""
    used_path: str = ""
    """The resource that is used, once that is known."""

    def of(self, path: str) -> Self:
        return replace(self, used_path=path)

    @property
    def user(self) -> str:
        if not self.may_be_named:
            return "a stack of another project"
        return f"stack {self.stack.name} (resource {self.reference.path})"


class OtherStacks:
    """The other living stacks in the state. By default there are none."""

    def exist(self) -> bool:
        return False

    def uses(self) -> Sequence[Use]:
        """Their references to objects outside themselves."""
        return ()

    def owner_of(self, *ids: str) -> Use | None:
        """The resource that owns the first of these objects that has an owner."""
        return None


def users_in(uses: Sequence[Use]) -> str:
    """Names each stack once."""
    first_uses = {use.stack.id: use for use in reversed(uses)}
    users = sorted({use.user for use in first_uses.values()})
    more = f" and {len(users) - _MOST_NAMED} more" if users[_MOST_NAMED:] else ""
    return " and ".join(users[:_MOST_NAMED]) + more


class UsedByAnotherStack(Refused):
    def __init__(self, uses: Sequence[Use]) -> None:
        self.uses = list(uses)
        by_path: dict[str, list[Use]] = {}
        for use in uses:
            by_path.setdefault(use.used_path, []).append(use)
        lines = [f"{path} is used by {users_in(each)}" for path, each in sorted(by_path.items())]
        more = f"; and {len(lines) - _MOST_NAMED} more are used" if lines[_MOST_NAMED:] else ""
        super().__init__(
            f"{'; '.join(lines[:_MOST_NAMED])}{more}, so nothing is deleted.",
            hint="Change or delete the other stack first, or retain the resources that it uses.",
        )
