"""The answers that a type gives about an object's condition, and about the effect of a change."""

from collections.abc import Mapping, Set
from dataclasses import dataclass
from enum import Enum, StrEnum

from stoker.model.diagnostics import PropertyIssue
from stoker.model.facts import Peers
from stoker.model.shell import shell_option
from stoker.model.values import Properties, Value


class Health(Enum):
    HEALTHY = "sound"
    """The object exists, and is usable or about to become usable."""
    BROKEN = "broken"
    MISSING = "missing"


class Harm(StrEnum):
    """An effect of a change that the user should know about before approving it."""

    DOWNTIME = "downtime"
    NEW_ADDRESS = "new_address"
    DATA_LOSS = "data_loss"


class DataKind(Enum):
    """The kinds of data that a deletion can destroy."""

    ROOT_DISK = "root disk"
    OTHER = "other"


@dataclass(frozen=True, slots=True)
class Deletion:
    """An object that a plan would delete, as it is stored."""

    properties: Properties
    data: Mapping[str, Value]
    """The type's private data."""
    peers: Peers
    finished: bool
    """Its creation was completed, so it may have been used."""
    backed_up: bool
    """`back_up` is called first."""


@dataclass(frozen=True, slots=True)
class Impact:
    """The effect of changing from one set of properties to another."""

    replace: Set[str] = frozenset()
    """The properties that force a replacement."""
    rebuild: Set[str] = frozenset()
    """The properties that are changed in place, but by wiping the object."""
    harms: Set[Harm] = frozenset()
    """The harms of the update in place. A replacement has the type's `harms`."""
    attributes: Set[str] = frozenset()
    """The attributes that the change in place may alter, besides those named like a property."""
    forced: Set[str] = frozenset()
    """Properties that count as changed although they are equal."""
    scales_in: bool = False
    """The only data lost is on the root disks of servers that a lower size removes."""


@dataclass(frozen=True, slots=True)
class Difference:
    """One property whose value in the cloud differs from the stack's value."""

    property: str
    expected: Value
    actual: Value
    obstacle: PropertyIssue | None = None
    """Why `update` cannot repair the difference, if it cannot."""
    partial: bool = False
    """`expected` has only the items that a list lacks, and `actual` only its extra items."""
    missing: bool = False
    """A part of the resource is gone. A plan creates that part again, even without a repair."""


def cannot_update(name: str, path: str) -> PropertyIssue:
    return PropertyIssue(
        f"the object has another {name}, which no update can change",
        name,
        "put the object's value in the template, "
        f"or get a new object with {shell_option('--replace', path)}",
    )
