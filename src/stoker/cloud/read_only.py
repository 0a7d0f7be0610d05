"""A transport that lets only reads through."""

from collections.abc import Mapping

from stoker.cloud.transport import Transport
from stoker.model.errors import Refused


class ReadOnlyTransport:
    def __init__(self, transport: Transport) -> None:
        self._transport = transport

    async def send(
        self, method: str, url: str, headers: Mapping[str, str], body: bytes | None
    ) -> tuple[int, Mapping[str, str], bytes]:
        if method not in ("GET", "HEAD"):
            raise Refused(f"This connection only reads, so a {method} request was not sent.")
        return await self._transport.send(method, url, headers, body)
