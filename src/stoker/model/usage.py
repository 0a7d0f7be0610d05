"""One stack's use of an object that belongs to another stack."""

from collections.abc import Sequence, Set
from dataclasses import dataclass, replace
from typing import Self

from stoker.model.errors import Refused
from stoker.model.stack import Stack

_MAX_NAMED = 10


@dataclass(frozen=True, slots=True)
class Reference:
    """A value in a resource's properties that may be the ID of an object outside its stack."""

    id: str
    kind: str | None
    """The property's lookup kind, such as `network`."""
    path: str
    """The path of the resource that has the property. `region` and `service` are also its own."""
    region: str | None = None
    service: str | None = None


@dataclass(frozen=True, slots=True)
class Use:
    stack: Stack
    reference: Reference
    may_be_named: bool = True
    """False if the stack is in a project that the caller may not see."""
    used_path: str = ""
    """The resource that is used, once that is known."""
    output: str | None = None
    """The output that is read. The reference's path is then the name of a parameter."""

    def of(self, path: str) -> Self:
        return replace(self, used_path=path)

    @property
    def user(self) -> str:
        if not self.may_be_named:
            return "a stack of another project"
        noun = "parameter" if self.output else "resource"
        return f"stack {self.stack.name} ({noun} {self.reference.path})"


class OutsideReferences:
    """The references of other stacks to objects outside themselves. This base class has none."""

    def kinds(self) -> Set[str]:
        """The lookup kinds of the references in this stack's project."""
        return frozenset()

    def to(self, ids: Set[str]) -> Sequence[Use]:
        """Oldest stack first. Other projects are searched only for IDs too long to be names."""
        return ()


class OtherStacks:
    """The other undeleted stacks in the state. This base class has none."""

    def exist(self) -> bool:
        return False

    def references(self) -> OutsideReferences:
        return OutsideReferences()

    def readers(self) -> Sequence[Use]:
        """Their parameters that take a value from an output of this stack."""
        return ()

    def owner_of(self, *ids: str) -> Use | None:
        """The resource that owns the first of these objects that has an owner."""
        return None


def users_in(uses: Sequence[Use]) -> str:
    """The stacks of these uses as text, with each stack named once."""
    first_uses = {use.stack.id: use for use in reversed(uses)}
    users = sorted({use.user for use in first_uses.values()})
    more = f" and {len(users) - _MAX_NAMED} more" if users[_MAX_NAMED:] else ""
    return " and ".join(users[:_MAX_NAMED]) + more


class UsedByAnotherStack(Refused):
    def __init__(self, uses: Sequence[Use]) -> None:
        self.uses = list(uses)
        by_path: dict[str, list[Use]] = {}
        for use in uses:
            by_path.setdefault(use.used_path or f"the output {use.output}", []).append(use)
        lines = [f"{path} is used by {users_in(used)}" for path, used in sorted(by_path.items())]
        more = f"; and {len(lines) - _MAX_NAMED} more are used" if lines[_MAX_NAMED:] else ""
        can_retain = not any(use.output for use in uses)
        alternative = ", or retain the resources that it uses" if can_retain else ""
        super().__init__(
            f"{'; '.join(lines[:_MAX_NAMED])}{more}, so nothing is deleted.",
            hint=f"Change or delete the other stack first{alternative}.",
        )
