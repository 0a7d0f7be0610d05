"""The log of clients' requests and their replies."""

from dataclasses import dataclass

READS = frozenset({"GET", "HEAD"})


@dataclass
class Exchange:
    """One request and its result. `status` is None while there is no reply."""

    number: int  # From 1.
    service: str
    method: str
    path: str  # From the service's root, without the query.
    time: float
    query: str = ""
    body: bytes = b""
    status: int | None = None
    refusal: bytes = b""  # The body of the service's error reply. Empty for an injected fault.
    fault: str | None = None

    @property
    def is_write(self) -> bool:
        """Whether the request changes the cloud. A request for a token does not count."""
        return self.method not in READS and not self.path.endswith("/auth/tokens")


class RequestLog(list[Exchange]):
    @property
    def writes(self) -> list[Exchange]:
        return [exchange for exchange in self if exchange.is_write]

    @property
    def refused_writes(self) -> list[Exchange]:
        """The writes that a service refused, leaving out injected faults."""
        return [w for w in self.writes if (w.status or 0) >= 400 and w.fault is None]
