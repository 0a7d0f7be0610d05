"""Facts, needs and claims: how a type describes order and conflicts without naming resources."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from typing import Protocol

from stoker.model.values import Properties, Value

ITSELF: Hashable = object()
"""As a claim's `within`: the ID of the resource that makes the claim."""


@dataclass(frozen=True, slots=True)
class Fact:
    """Something that is true of the cloud once a resource exists: `Fact("route", subnet)`.

    The subject is an ID, or a reference to a resource that is not yet created. None, or any other
    Unknown, means that the subject is not known. Such a fact may match any fact of its kind.
    """

    kind: str
    subject: Hashable = None


@dataclass(frozen=True, slots=True)
class JointFact(Fact):
    """Several facts that are needed together, such as one for each subnet of a network.

    `parts` is called once for all the needs with this kind and subject, and they share a barrier.
    """

    parts: Callable[[], Iterable[Fact]] = field(compare=False, kw_only=True)


@dataclass(frozen=True, slots=True)
class Need:
    """A fact that a resource depends on.

    Its providers in the stack, if there are any, are created before the resource and deleted after
    it.
    """

    fact: Fact
    reason: str
    """Shown to users, as in "a floating IP needs a route to its port's subnet"."""
    enforced: bool = True
    """The cloud refuses the wrong order. Otherwise the need is advisory, and dropped in a cycle."""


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
    """Several resources may make this claim, but a departing instance must give it up first."""
    passive: bool = False
    """The shared claim displaces nothing. It matters only to another type's `claims_to_free`."""
    pooled: bool = False
    """The shared claim is one of several equal places, so only one departing instance makes way."""


@dataclass(frozen=True, slots=True)
class Peer:
    """Another resource under the same root stack. Its properties may hold Unknowns."""

    path: str
    kind: str
    reference: Value
    properties: Properties
    versions: tuple[Properties, ...] = ()
    """After unfinished work, every set of properties that its object may have."""


class Peers(Protocol):
    """The whole stack, nested stacks included, for following references."""

    def get(self, reference: Value) -> Peer | None:
        """The resource with this ID or Unknown reference, or None if the stack has none."""

    def having(self, kind: str, name: str, value: Value) -> list[Peer]:
        """The resources of a type whose property `name` equals `value`. This is indexed."""
