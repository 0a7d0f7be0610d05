"""Reads request bodies. A slow upload holds no thread slot, so memory has a limit of its own."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from aiohttp import web
from aiohttp.http import HttpProcessingError

from stoker.service.errors import ApiError, bad_request

_BODY_SECONDS = 120
_MAX_FULL_BODIES = 32


class BodyLimits:
    """Limits the bytes that the unanswered requests of one group, such as a project, hold."""

    def __init__(self) -> None:
        self._held: Counter[str] = Counter()

    @asynccontextmanager
    async def read(self, raw: web.Request, group: str, max_bytes: int) -> AsyncIterator[bytes]:
        """Yield the body. Its bytes count from their arrival until the block ends."""
        limit, received = _MAX_FULL_BODIES * max_bytes, 0

        def reserve(size: int) -> None:
            nonlocal received
            if self._held[group] + size > limit:
                raise ApiError(
                    "TooManyRequests",
                    f"This project's unanswered requests may hold {limit:,} bytes in all. "
                    "Send this request again later.",
                )
            self._held[group] += size
            received += size

        try:
            yield await read_body(raw, max_bytes, reserve)
        finally:
            self._held[group] -= received
            if not self._held[group]:
                del self._held[group]


async def read_body(
    raw: web.Request, max_bytes: int, reserve: Callable[[int], None] = lambda size: None
) -> bytes:
    too_large = ApiError(
        "HTTPRequestEntityTooLarge",
        f"Request limit exceeded: the body exceeds the maximum allowed size ({max_bytes} bytes).",
    )
    if (raw.content_length or 0) > max_bytes:
        raise too_large
    body = bytearray()
    try:
        async with asyncio.timeout(_BODY_SECONDS):
            while chunk := await raw.content.readany():
                body += chunk
                if len(body) > max_bytes:
                    raise too_large
                reserve(len(chunk))
    except TimeoutError:
        raise ApiError(
            "HTTPRequestTimeout", f"The body took more than {_BODY_SECONDS} s."
        ) from None
    except (OSError, HttpProcessingError, web.RequestPayloadError):
        raise bad_request("The request's body could not be read.") from None
    return bytes(body)
