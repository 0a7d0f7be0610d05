"""The interface through which a connection sends requests, to the network or to a sandbox."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol

REPLY_TIMEOUT = 120.0
"""The default number of seconds to wait for one reply."""
READY_TIMEOUT = 120.0
"""The default number of seconds for which a request is retried."""


class Transport(Protocol):
    async def send(
        self, method: str, url: str, headers: Mapping[str, str], body: bytes | None
    ) -> tuple[int, Mapping[str, str], bytes]:
        """Send a request at most once, and return the status, headers and body of its reply.

        Raises ConnectionRefusedError if the request never left. Any other OSError, including
        TimeoutError, means that the reply was lost.
        """


class ClosableTransport(Transport, Protocol):
    async def close(self) -> None: ...


@dataclass(frozen=True, slots=True)
class Tls:
    """Server verification and the client certificate. The strings are file paths."""

    verify: bool = True
    ca_bundle: str | None = None
    certificate: str | None = None
    key: str | None = None
