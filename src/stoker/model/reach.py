"""The answers to questions about who can reach what."""

from dataclasses import dataclass, field
from ipaddress import ip_network

from stoker.model.errors import Refused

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


def parse_target(text: str, option: str | None = None) -> tuple[str, str, int | None]:
    """The end, protocol and port in a text such as `db:5432`, `dns:53/udp` or `web:icmp`."""
    target, colon, service = text.rpartition(":")
    if not colon or text.endswith("]") or _is_address(text):
        target, service = text, ""
    words = service.lower().split("/") if service else []
    named = {word for word in (*words, option) if word in PROTOCOLS}
    numbers = [word for word in words if word not in PROTOCOLS]
    if len(named) > 1:
        raise Refused(f"Give one protocol, not {' and '.join(sorted(named))}.")
    protocol, target = named.pop() if named else "tcp", target.removeprefix("[").removesuffix("]")
    if protocol == "icmp":
        if numbers:
            raise Refused(f"icmp has no ports. Give just {target}.")
        return target, protocol, None
    if len(numbers) != 1 or not numbers[0].isdecimal() or not 0 < int(numbers[0][:6]) < 65536:
        example = f"[{target}]:443" if ":" in target else f"{target or 'db'}:443"
        raise Refused(f"TO:PORT needs a port from 1 to 65535, as in {example}.")
    return target, protocol, int(numbers[0])


def _is_address(text: str) -> bool:
    try:
        ip_network(text, strict=False)
    except ValueError:
        return False
    return True
