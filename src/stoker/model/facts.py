"""What a resource type tells the engine about order, without naming any other resource."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Protocol

from stoker.model.values import Properties, Value


@dataclass(frozen=True, slots=True)
class Fact:
    """Something that is true of the cloud once a resource exists: `Fact("route", subnet)`.

    The subject is an ID or a reference to an unborn resource. None, or any other Unknown, means
    that it cannot be known, and such a fact may match any other of its kind.
    """

    kind: str
    subject: Hashable = None


@dataclass(frozen=True, slots=True)
class Need:
    """A fact that comes before a resource and outlasts it, if anything in the stack provides it."""

    fact: Fact
    reason: str
    """Shown to users, as in "a floating IP needs a route to its port's subnet"."""
    enforced: bool = True
    """The cloud refuses the wrong order. Otherwise the need is advice, and yields in a cycle."""


@dataclass(frozen=True, slots=True)
class Claim:
    """Something that only one resource can have: `Claim("address", network, "10.0.0.5")`.

    Two claims collide when `kind` and `within` are equal, and their values are equal or are
    `ipaddress` networks that overlap.
    """

    kind: str
    within: Hashable
    value: Hashable = None
    shared: bool = False
    """Resources that stay may all make it. One that is on its way out must first give it up."""


@dataclass(frozen=True, slots=True)
class Peer:
    """Another resource under the same root stack. Its properties may hold Unknowns."""

    path: str
    kind: str
    reference: Value
    properties: Properties


class Peers(Protocol):
    """The whole stack, nested stacks included, for following references."""

    def get(self, reference: Value) -> Peer | None:
        """The resource with this ID or unborn reference, or None if the stack has none."""

    def having(self, kind: str, name: str, value: Value) -> list[Peer]:
        """The resources of a type whose property `name` equals `value`. This is indexed."""
