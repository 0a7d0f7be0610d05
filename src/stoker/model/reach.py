"""The answers to questions about who can reach what."""

from dataclasses import dataclass, field

PROTOCOLS = ("tcp", "udp", "icmp")


@dataclass(frozen=True, slots=True)
class Answer:
    reachable: bool | None
    """None means unknown."""
    path: list[str] = field(default_factory=list)
    """The steps, as far as the traffic gets."""
    reason: str = ""
    """The rule or missing link that stops the traffic, or why the answer is unknown."""


@dataclass(frozen=True, slots=True)
class Opening:
    """Traffic from outside the cloud that gets to a server, port or load balancer."""

    resource: str
    """The path of the resource that is reached. An object outside the stack has its own name."""
    protocol: str | None
    """Such as `tcp`. None means every protocol."""
    ports: tuple[int, int]
    """The first and last port on the resource. All of them, for a protocol with no ports."""
    source: str
    """A CIDR."""
    opened_by: str | None
    """The path of the rule, group, listener or port that admits it. None if not in the stack."""
    through: str = ""
    """The load balancer or port forwarding on the way, if there is one."""
    doubt: str = ""
    """Why the opening is not certain. A value that is not known yet counts as its widest value."""
