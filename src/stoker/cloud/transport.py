"""The seam between a connection and the network, or a sandbox."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from stoker.cloud.http import HttpTransport


class Transport(Protocol):
    async def send(
        self, method: str, url: str, headers: Mapping[str, str], body: bytes | None
    ) -> tuple[int, Mapping[str, str], bytes]:
        """Send a request at most once, and return the status, headers and body of its reply.

        Raises ConnectionRefusedError if the request never left. Any other OSError, including
        TimeoutError, means that the reply was lost.
        """


@dataclass(frozen=True, slots=True)
class Tls:
    """Whom to trust, and the client's own certificate. The strings are paths."""

    verify: bool = True
    ca_bundle: str | None = None
    certificate: str | None = None
    key: str | None = None


def http_transport(
    tls: Tls | None = None, timeout: float | None = None, may_send: Callable[[], bool] | None = None
) -> "HttpTransport":
    """A transport over the network, which connections can share. Its maker closes it.

    `may_send` is asked just before any bytes leave. If it says no, the connection is dropped.
    """
    from stoker.cloud.http import HttpTransport  # aiohttp is slow to import.

    return HttpTransport(tls or Tls(), timeout, may_send)
