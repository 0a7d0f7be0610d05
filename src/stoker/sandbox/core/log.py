"""The record of what clients asked and were told."""

from dataclasses import dataclass

READS = frozenset({"GET", "HEAD"})


@dataclass
class Exchange:
    """One request. Its status is None until it is answered, and if it never is."""

    number: int  # From 1.
    service: str
    method: str
    path: str  # From the service's root, without the query.
    time: float
    query: str = ""
    body: bytes = b""
    status: int | None = None
    refusal: bytes = b""  # The body of an error that the service itself gave.
    fault: str | None = None

    @property
    def is_write(self) -> bool:
        """Whether it asks for a change. Asking for a token does not."""
        return self.method not in READS and not self.path.endswith("/auth/tokens")


class RequestLog(list[Exchange]):
    @property
    def writes(self) -> list[Exchange]:
        return [exchange for exchange in self if exchange.is_write]

    @property
    def refused_writes(self) -> list[Exchange]:
        """The writes that a service refused, leaving out injected faults."""
        return [w for w in self.writes if (w.status or 0) >= 400 and w.fault is None]
