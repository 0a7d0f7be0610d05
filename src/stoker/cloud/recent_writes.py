"""Remembers a client's latest writes, which a listing from a lagging replica may not show yet."""

import asyncio
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

from stoker.model.cloud import Collection, Json, Reply

_LAG_SECONDS = 3.0
_REVISION = "revision_number"


@dataclass(frozen=True, slots=True)
class _Write:
    expires_at: float
    path: str
    collection: str
    """The path of the collection that has the written object. Empty if no object is known."""
    id: str = ""
    result: Json | None = None


class RecentWrites:
    def __init__(self) -> None:
        self._writes: deque[_Write] = deque()
        self._by_collection: dict[str, deque[_Write]] = {}

    def add(self, method: str, path: str, reply: Reply | None) -> None:
        """`reply` is None if the request failed, which may still have changed something."""
        self._drop_expired()
        expires_at, (parent, _, last) = _now() + _LAG_SECONDS, path.rpartition("/")
        if method == "DELETE":
            write = _Write(expires_at, path, parent, last)
        elif result := _object_in(reply):
            collection = path if method == "POST" else parent
            write = _Write(expires_at, path, collection, result["id"], result)
        else:
            write = _Write(expires_at, path, "")
        self._writes.append(write)
        self._by_collection.setdefault(write.collection, deque()).append(write)

    def results(self, collection: Collection) -> dict[str, Json | None]:
        """By ID, the object in the latest reply. None stands for a request to delete it."""
        self._drop_expired()
        return {write.id: write.result for write in self._by_collection.get(collection.path, ())}

    async def wait(self, path: str) -> bool:
        self._drop_expired()
        matching = (write for write in reversed(self._writes) if write.path.startswith(path))
        if latest := next(matching, None):
            await asyncio.sleep(latest.expires_at - _now())
        return latest is not None

    def _drop_expired(self) -> None:
        while self._writes and self._writes[0].expires_at <= _now():
            collection = self._writes.popleft().collection
            self._by_collection[collection].popleft()
            if not self._by_collection[collection]:
                del self._by_collection[collection]


def may_be_outdated(
    listed: Json | None, written: Json | None, wanted: Callable[[Json], bool]
) -> bool:
    """Whether a listing may be older than a write to an object that the caller may want."""
    if listed and written and listed.get(_REVISION, -1) >= written.get(_REVISION, 0):
        return False
    return bool((listed and wanted(listed)) or (written and wanted(written)))


def _object_in(reply: Reply | None) -> Json | None:
    """Most services wrap the object in a map with one key."""
    body = reply.json if reply else None
    if isinstance(body, dict) and len(body) == 1:
        (body,) = body.values()
    return body if isinstance(body, dict) and isinstance(body.get("id"), str) else None


def _now() -> float:
    return asyncio.get_running_loop().time()
