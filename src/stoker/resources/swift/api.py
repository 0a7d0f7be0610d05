"""Reads and empties Swift containers."""

import asyncio
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from urllib.parse import quote

from stoker.model.cloud import Cloud, Collection, Json
from stoker.model.errors import Gone

SWIFT = "object-store"

_BATCH = 500
"""Well within the default limits of Swift and Ceph's gateway. A batch is deleted sequentially."""
_BATCHES_AT_ONCE = 4
_LIMIT = re.compile(r"Maximum Bulk Deletes: (\d+)")
_VERSIONING = ("x-versions-location", "x-history-location")


def path_of(container: str, name: str = "") -> str:
    return f"/{quote(container, safe='')}" + (f"/{quote(name)}" if name else "")


async def headers_of(cloud: Cloud, container: str) -> Mapping[str, str] | None:
    """None if there is no such container."""
    with suppress(Gone):
        return (await cloud.request(SWIFT, "HEAD", path_of(container))).headers
    return None


async def names_in(cloud: Cloud, container: str, *, most: int | None = None) -> list[str]:
    path, query = path_of(container), {"format": "json", "limit": most}
    if most is None:
        listed = await cloud.list(Collection(SWIFT, path, None, None), query)
    else:
        listed = (await cloud.request(SWIFT, "GET", path, query=query)).json or []
    return [each["name"] for each in listed]


async def empty(cloud: Cloud, container: str) -> None:
    """Delete every object. Versioning is turned off first, or older versions would come back."""
    headers = await headers_of(cloud, container) or {}
    if versioning := {f"x-remove-{name[2:]}": "x" for name in _VERSIONING if name in headers}:
        await cloud.request(SWIFT, "POST", path_of(container), headers=versioning, repeatable=True)
    paths = [path_of(container, name) for name in await names_in(cloud, container)]
    batches = _split(paths, _BATCH)

    async def work() -> None:
        for batch in batches:
            await _delete_all(cloud, batch)

    await asyncio.gather(*(work() for _ in range(_BATCHES_AT_ONCE)))


async def delete(cloud: Cloud, path: str) -> None:
    with suppress(Gone):
        await cloud.request(SWIFT, "DELETE", path)


def _split(paths: list[str], size: int) -> Iterator[list[str]]:
    return (paths[start : start + size] for start in range(0, len(paths), size))


async def _delete_all(cloud: Cloud, paths: list[str]) -> None:
    """A cloud may have a lower limit, silently stop part of the way, or lack bulk deletion."""
    while paths:
        outcome = await _delete_in_bulk(cloud, paths)
        done = outcome.get("Number Deleted", 0) + outcome.get("Number Not Found", 0)
        limit = _LIMIT.search(outcome.get("Response Body") or "")
        if limit and 0 < int(limit[1]) < len(paths):
            for batch in _split(paths, int(limit[1])):
                await _delete_all(cloud, batch)
            return
        if not done or outcome.get("Errors"):
            await asyncio.gather(*(delete(cloud, path) for path in paths))
            return
        paths = paths[done:]


async def _delete_in_bulk(cloud: Cloud, paths: list[str]) -> Json:
    reply = await cloud.request(
        SWIFT,
        "POST",
        "",
        query={"bulk-delete": True},
        data="\n".join(paths).encode(),
        headers={"content-type": "text/plain"},
        repeatable=True,
    )
    return reply.json if isinstance(reply.json, dict) else {}
