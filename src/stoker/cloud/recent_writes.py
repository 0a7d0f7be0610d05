"""Remembers a client's latest writes, which a listing from a lagging replica may not show yet."""

import asyncio
import math
from collections import defaultdict, deque
from dataclasses import dataclass
from itertools import chain

from stoker.model.cloud import Collection, Json, Reply

_LAG_SECONDS = 3.0


@dataclass(frozen=True, slots=True)
class _Write:
    expires_at: float
    path: str
    collection: str = ""
    """The path of the collection that has the written object, if that object is known."""
    id: str = ""
    result: Json | None = None


class RecentWrites:
    def __init__(self) -> None:
        self._by_first_segment: dict[str, deque[_Write]] = defaultdict(deque)

    def add(self, method: str, path: str, reply: Reply | None) -> None:
        """`reply` is None if the request failed, which may still have changed something."""
        expires_at, (parent, _, last) = _now() + _LAG_SECONDS, path.rpartition("/")
        if method == "DELETE":
            write = _Write(expires_at, path, parent, last)
        elif result := _wrapped_object(reply):
            collection = path if method == "POST" else parent
            write = _Write(expires_at, path, collection, result["id"], result)
        else:
            write = _Write(expires_at, path)
        self._near(path).append(write)

    def results(self, collection: Collection) -> dict[str, Json | None]:
        path = collection.path
        return {write.id: write.result for write in self._near(path) if write.collection == path}

    async def wait(self, path: str) -> bool:
        writes = self._near(path) if path else chain(*self._by_first_segment.values())
        expiries = (write.expires_at for write in writes if write.path.startswith(path))
        seconds = max(expiries, default=-math.inf) - _now()
        if seconds > 0:
            await asyncio.sleep(seconds)
        return seconds > 0

    def _near(self, path: str) -> deque[_Write]:
        """The unexpired writes whose paths have the same first segment as this path."""
        writes, now = self._by_first_segment[path.lstrip("/").partition("/")[0]], _now()
        while writes and writes[0].expires_at <= now:
            writes.popleft()
        return writes


def _wrapped_object(reply: Reply | None) -> Json | None:
    if not (reply and isinstance(reply.json, dict) and len(reply.json) == 1):
        return None
    (inner,) = reply.json.values()
    return inner if isinstance(inner, dict) and isinstance(inner.get("id"), str) else None


def _now() -> float:
    return asyncio.get_running_loop().time()
