"""Reading a container, and emptying one."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from urllib.parse import quote

from stoker.model.cloud import Cloud, Collection
from stoker.model.errors import Gone

SWIFT = "object-store"

_BATCH = 1000
"""A tenth of Swift's default limit for one bulk deletion, and all that Ceph's gateway takes."""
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
    for start in range(0, len(paths), _BATCH):
        batch = paths[start : start + _BATCH]
        if not await _delete_in_bulk(cloud, batch):
            await asyncio.gather(*(delete(cloud, path) for path in batch))


async def delete(cloud: Cloud, path: str) -> None:
    with suppress(Gone):
        await cloud.request(SWIFT, "DELETE", path)


async def _delete_in_bulk(cloud: Cloud, paths: list[str]) -> bool:
    """False if any is left, as when the cloud has no bulk deletion or a lower limit."""
    reply = await cloud.request(
        SWIFT,
        "POST",
        "",
        query={"bulk-delete": True},
        data="\n".join(paths).encode(),
        headers={"content-type": "text/plain"},
        repeatable=True,
    )
    outcome = reply.json if isinstance(reply.json, dict) else {}
    return bool(outcome.get("Number Deleted", 0) + outcome.get("Number Not Found", 0) == len(paths))
