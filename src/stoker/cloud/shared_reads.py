"""Answers many concurrent reads with a few filtered listings, and remembers the answers.

A listing only ever shows that an object exists. A service may ignore a filter, hide objects or
forbid the listing, so whatever a listing does not show is read with a request of its own.
"""

import asyncio
import copy
from collections.abc import Awaitable, Callable, Coroutine, Hashable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any, TypeAlias, TypeVar

from stoker.cloud import listings
from stoker.cloud.client import ServiceClient
from stoker.model.cloud import Collection, Json, Query, Reply
from stoker.model.errors import CloudError, NotReady

_COLLECTING_SECONDS = 0.002
"""How long a batch waits for more reads."""

T = TypeVar("T")
_ReadMany: TypeAlias = Callable[[Sequence[str]], Awaitable[Mapping[str, Any]]]
_ReadOne: TypeAlias = Callable[[str], Awaitable[Any]]


class SharedReads:
    """The reads of one region. Answers are never renewed, so use it only while nothing writes."""

    def __init__(self) -> None:
        self._batchers: dict[Hashable, _Batcher] = {}
        self._listed: dict[tuple[Collection, str], Json] = {}
        self._groups: dict[tuple[Collection, str, str], Sequence[Json]] = {}
        self._results: dict[Hashable, asyncio.Task[Any]] = {}

    def remember(self, collection: Collection, objects: Iterable[Json]) -> None:
        """Answer `get` from a listing that the caller has made."""
        self._listed |= {(collection, each[collection.id_key]): each for each in objects}

    def remember_groups(
        self, collection: Collection, field: str, groups: Mapping[str, Sequence[Json]]
    ) -> None:
        """Answer `list` for these values of one ID filter. Each group must be complete."""
        self._groups |= {(collection, field, value): group for value, group in groups.items()}

    async def head(self, client: ServiceClient, path: str) -> Reply:
        """Swift shows a container's settings only in the reply to a HEAD request."""

        async def read_many(_paths: Sequence[str]) -> Mapping[str, Any]:
            return {}

        batcher = self._batcher((client, "HEAD"), read_many, partial(client.request, "HEAD"))
        reply: Reply = await batcher.read(path)
        return reply

    async def get(self, client: ServiceClient, collection: Collection, id: str) -> Json | None:
        if (listed := self._listed.get((collection, id))) is not None:
            return copy.deepcopy(listed)
        read_many = partial(listings.by_id, client, collection)
        batcher = self._batcher(collection, read_many, partial(client.get, collection))
        found: Json | None = await batcher.read(id)
        return found

    async def list(self, client: ServiceClient, collection: Collection, query: Query) -> list[Json]:
        """Listings that differ only in the value of one ID filter share a request."""
        field = listings.combinable_filter(collection, query)
        others = {name: value for name, value in query.items() if name != field}
        if field and not others and (collection, field, query[field]) in self._groups:
            return copy.deepcopy([*self._groups[collection, field, query[field]]])

        async def read_many(values: Sequence[str]) -> Mapping[str, Any]:
            assert field
            return await listings.by_field(client, collection, field, values, others)

        async def read_one(value: str) -> list[Json]:
            return await client.list_all(collection, {**others, field: value} if field else others)

        batcher = self._batcher((collection, field, repr(others)), read_many, read_one)
        listed: list[Json] = await batcher.read(query[field] if field else "")
        return listed

    async def read_once(self, key: Hashable, read: Callable[[], Coroutine[Any, Any, T]]) -> T:
        if key not in self._results:
            self._results[key] = _start(read())
        result: T = await asyncio.shield(self._results[key])
        return result

    def close(self) -> None:
        for task in self._results.values():
            task.cancel()
        for batcher in self._batchers.values():
            batcher.close()

    def _batcher(self, key: Hashable, read_many: _ReadMany, read_one: _ReadOne) -> "_Batcher":
        if key not in self._batchers:
            self._batchers[key] = _Batcher(read_many, read_one)
        return self._batchers[key]


class _Batcher:
    """Reads each key once. Keys that are asked for at about the same time are read together."""

    def __init__(self, read_many: _ReadMany, read_one: _ReadOne) -> None:
        self._read_many = read_many
        self._read_one = read_one
        self._answers: dict[str, asyncio.Task[Any]] = {}
        self._batches: list[asyncio.Task[Mapping[str, Any]]] = []
        self._collected: list[str] = []

    async def read(self, key: str) -> Any:
        if key not in self._answers:
            if not self._collected:
                self._batches.append(_start(self._read_batch()))
            self._collected.append(key)
            self._answers[key] = _start(self._answer(key, self._batches[-1]))
        # Each caller gets a copy, which it may change.
        return copy.deepcopy(await asyncio.shield(self._answers[key]))

    def close(self) -> None:
        for task in (*self._answers.values(), *self._batches):
            task.cancel()

    async def _read_batch(self) -> Mapping[str, Any]:
        await asyncio.sleep(_COLLECTING_SECONDS)
        keys, self._collected = self._collected, []
        try:
            return await self._read_many(keys) if len(keys) > 1 else {}
        except NotReady:  # The service is down, and each read would wait for it again.
            raise
        except CloudError:
            return {}

    async def _answer(self, key: str, batch: Awaitable[Mapping[str, Any]]) -> Any:
        found = await batch
        return found[key] if key in found else await self._read_one(key)


def _start(work: Coroutine[Any, Any, Any]) -> asyncio.Task[Any]:
    task = asyncio.create_task(work)
    # Retrieve the exception, or asyncio logs it when no caller is left.
    task.add_done_callback(lambda done: done.cancelled() or done.exception())
    return task
