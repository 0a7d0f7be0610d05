"""The selection that a sweep is asked to delete, and the result for each object."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from stoker.model.errors import Blocker

Fate: TypeAlias = Literal["planned", "deleted", "already_gone", "skipped", "blocked", "failed"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Selection:
    """Exactly one of `tag`, `openshift` and `project` is given."""

    tag: str | None = None
    """`key=value` also selects by metadata, for kinds that have metadata instead of tags."""
    openshift: str | None = None
    """The installer's directory, or its `metadata.json`."""
    project: str | None = None
    """The name or ID of the credentials' own project."""
    keep: Sequence[str] = ()
    """IDs, names or kinds to keep, along with their dependencies."""
    older_than: float | None = None
    """Seconds."""
    stacks: bool = False
    """Delete the stacks that selected objects belong to. Otherwise those objects are kept."""
    remove_blockers: Sequence[str] = ()
    skip_services: Sequence[str] = ()
    """Service types to treat as if the catalog lacked them."""


@dataclass(slots=True)
class Swept:
    """One object, or one link between objects."""

    kind: str
    id: str
    name: str
    why: str
    """Why it was selected."""
    fate: Fate = "planned"
    reason: str = ""
    """Why it was skipped, is blocked, or failed."""
    step: int | None = None
    """Counted from 1. The object waits only for objects with a lower step."""
    loses_data: bool = False
    blockers: list[Blocker] = field(default_factory=list)


@dataclass(slots=True)
class Sweep:
    """Before a sweep, what it would do. Afterwards, what it did."""

    objects: list[Swept] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    unread: dict[str, str] = field(default_factory=dict)
    """By kind, the reason why its objects could not be listed. Nothing is known about them."""
    stopped: str = ""
    """Why it ended early, if it did."""
    seconds: float = 0.0

    def having(self, *fates: Fate) -> list[Swept]:
        return [swept for swept in self.objects if swept.fate in fates]

    @property
    def ok(self) -> bool:
        return not (self.unread or self.stopped or self.having("blocked", "failed"))
