"""One difference in who can reach what, before it is put into words."""

from dataclasses import dataclass, field
from typing import NamedTuple

from stoker.preview.reach.addresses import ALL_PORTS


class Ports(NamedTuple):
    protocol: str | None
    """None means every protocol."""
    first: int = ALL_PORTS[0]
    last: int = ALL_PORTS[1]


@dataclass(frozen=True, slots=True)
class Difference:
    opens: bool
    sources: tuple[str, ...]
    targets: tuple[str, ...]
    ports: Ports
    is_from_outside: bool = False
    through: str = ""
    doubt: str = ""
    causes: tuple[str, ...] = field(default=(), compare=False)
    """The paths of the resources that may have caused it, the likeliest first."""
