"""Decides whether an ambiguous 404 means that the object is gone."""

from collections.abc import Awaitable, Callable
from typing import TypeAlias
from urllib.parse import unquote

from stoker.model.cloud import Query, Reply
from stoker.model.errors import Gone

Read: TypeAlias = Callable[[str, Query], Awaitable[Reply]]


async def is_gone(read: Read, service: str, method: str, path: str) -> bool:
    """True if a read of the parent object confirms the 404, or if the parent is gone too."""
    path = path.partition("?")[0].lstrip("/")
    try:
        if service == "object-store":
            return await _is_unlisted(read, method, path)
        collection, id, *rest = path.split("/")
        if service == "shared-file-system" and not rest:
            return await _is_missing_from_manila(read, collection, unquote(id))
        if method == "GET" and not rest:
            return False
        parent = await read(f"/{collection}/{id}", {})
    except Gone:
        return True
    if service == "image" and isinstance(parent.json, dict):
        return unquote(rest[-1]) not in parent.json.get("tags", ())
    return False


async def _is_missing_from_manila(read: Read, collection: str, id: str) -> bool:
    """Manila's 404 names no object. A listing shows that the route exists, and the object not."""
    body = (await read(f"/{collection}", {})).json
    key = "share_types" if collection == "types" else collection.replace("-", "_")
    listing = body.get(key) if isinstance(body, dict) else None
    return isinstance(listing, list) and all(item.get("id") != id for item in listing)


async def _is_unlisted(read: Read, method: str, path: str) -> bool:
    container, _, name = path.partition("/")
    if not container or (method == "PUT" and not name):
        return False
    # An upload needs only its container.
    parent, wanted = (f"/{container}", name) if name and method != "PUT" else ("", container)
    wanted = unquote(wanted)
    reply = await read(parent, {"format": "json", "prefix": wanted, "limit": 1})
    listing = [] if reply.status == 204 else reply.json
    return isinstance(listing, list) and all(item.get("name") != wanted for item in listing)
