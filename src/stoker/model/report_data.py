"""The data that a report draws for a stack. All text in it is safe to show."""

from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from stoker.model.diagnostics import Diagnostic
from stoker.model.errors import Blocker
from stoker.model.plan import Link, Plan
from stoker.model.sweep import Sweep

DeviceKind: TypeAlias = Literal["external", "network", "router", "balancer", "server", "port"]


@dataclass(frozen=True, slots=True)
class LinkGroup:
    """Inferred links from each of many resources to each of many others, stated once."""

    resources: list[str]
    waits_for: list[str]
    reason: str


@dataclass(frozen=True, slots=True)
class Address:
    address: str
    network: str = ""
    """The path of the stack's own network, or the name of another. Empty if it is not known."""


@dataclass(frozen=True, slots=True)
class Resource:
    path: str
    type: str
    nested: bool = False
    """It is a nested stack or a group."""
    position: str = ""
    state: str = ""
    """Empty if work on the resource has not begun."""
    reason: str = ""
    physical_id: str = ""
    name: str = ""
    """Its name in the cloud."""
    addresses: tuple[Address, ...] = ()


@dataclass(slots=True)
class Device:
    """Something that an operator would draw in a network diagram."""

    kind: DeviceKind
    name: str
    resource: str | None = None
    """Its path, or None if it is not the stack's own."""
    details: list[str] = field(default_factory=list)
    floating_ips: list[str] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class NetworkLink:
    """Joins two devices, given by index. `upper` is the one nearer to the outside world."""

    upper: int
    lower: int
    balanced: bool = False
    """From a load balancer to a member."""


@dataclass(slots=True)
class Span:
    """One action on one resource. Times are seconds since the run began."""

    resource: str
    state: str
    start: float
    end: float
    after: str = ""
    """The last resource that this action waited for before it could start."""
    why: str = ""
    waits: list[tuple[float, str]] = field(default_factory=list)
    """The start time and description of each wait during the action."""
    retries: list[tuple[float, str]] = field(default_factory=list)
    whole: str = ""
    """The nested stack around `after`, if the wait was for all of that stack."""
    via: str = ""
    """The resource or nested stack that `why` is about, if the action's own resource is not."""
    pauses: list[tuple[float, float]] = field(default_factory=list)
    """The start and end of each `pause_time` that the action waited for."""


@dataclass(frozen=True, slots=True)
class Cause:
    """A root cause of a failure."""

    diagnostic: Diagnostic
    blockers: tuple[Blocker, ...] = ()


@dataclass(slots=True)
class RunTimeline:
    state: str
    reason: str
    started_at: float | None
    """None in a rehearsal, whose clock is not the real one."""
    seconds: float
    spans: list[Span] = field(default_factory=list)
    """In the order in which they ended."""
    causes: list[Cause] = field(default_factory=list)
    interrupted: bool = False
    """The run has not ended, and no process is running it."""


@dataclass(slots=True)
class ReportData:
    name: str
    place: str = ""
    """Its cloud, project and region."""
    description: str = ""
    resources: list[Resource] = field(default_factory=list)
    """In an order in which they could be made."""
    outgoing: list[Resource] = field(default_factory=list)
    """For a plan, the stored resources that it deletes or replaces."""
    links: list[Link] = field(default_factory=list)
    link_groups: list[LinkGroup] = field(default_factory=list)
    devices: list[Device] = field(default_factory=list)
    wires: list[NetworkLink] = field(default_factory=list)
    diagnostics: list[Diagnostic] = field(default_factory=list)
    plan: Plan | None = None
    sweep: Sweep | None = None
    runs: list[RunTimeline] = field(default_factory=list)
    """Oldest first."""
