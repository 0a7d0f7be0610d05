"""Polls one collection on behalf of all the tasks that wait for its objects.

A listing only tells a waiter when to read its object. The listing may be older than the waiter's
own write, or omit objects, so a wait always ends with a GET of the object itself.
"""

import asyncio
import contextvars
import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime

from stoker.cloud.client import ServiceClient
from stoker.cloud.listings import chunked, id_filter
from stoker.model.clock import now
from stoker.model.cloud import Collection, Json, Query
from stoker.model.errors import Forbidden, Gone, Invalid

_FIRST_PAUSE = 0.02
_SHORTEST_PAUSE = 0.25
_LONGEST_PAUSE = 15.0
_SHARE_OF_WAIT = 0.1
_MIN_WAITERS_FOR_LISTING = 3
"""The number of waiters from which one listing replaces their GETs."""
_TRUST_LISTINGS_FOR = 60.0
_ITEMS_FOR_A_WAITER = 20
"""With more listed items than this for each waiter, GETs are cheaper."""
_NEW_SERVERS_WITHIN = 120


@dataclass(eq=False, slots=True)
class _Waiter:
    id: str
    done: Callable[[Json | None], bool]
    started: float
    read_at: float
    """When the waiter last read the object with a GET."""
    pause: float = _FIRST_PAUSE
    due: float = 0.0
    updated: str | None = None
    """When the object last changed, by the service's clock."""

    def reschedule(self, seen: Json | None, moment: float) -> None:
        share = (moment - self.started) * _SHARE_OF_WAIT
        self.pause = min(max(share, _SHORTEST_PAUSE), _LONGEST_PAUSE)
        self.due = moment + self.pause
        self.updated = seen.get("updated") if seen else None

    def may_be_done(self, listed: Json) -> bool:
        try:
            return listed.get("status") == "DELETED" or self.done(listed)
        except Exception:  # A real error is raised again after the GET.
            return True


class Watcher:
    def __init__(self, client: ServiceClient, collection: Collection) -> None:
        self._client = client
        self._collection = collection
        self.waiters = 0
        self._sleeping: dict[_Waiter, asyncio.Future[None]] = {}
        self._arrival = asyncio.Event()
        self._poller: asyncio.Task[None] | None = None
        self._no_listing_until = -math.inf
        self._waiters_at_useless_listing = 0
        """The number of waiters when a listing was last too large. Twice as many justify another
        try.
        """

    async def wait(self, id: str, done: Callable[[Json | None], bool]) -> Json | None:
        loop = asyncio.get_running_loop()
        waiter = _Waiter(id, done, loop.time(), loop.time(), due=loop.time() + _FIRST_PAUSE)
        self.waiters += 1
        try:
            while True:
                await self._wait_until_due(waiter)
                item = await self._client.get(self._collection, id)
                if done(item):
                    return item
                waiter.read_at = loop.time()
                waiter.reschedule(item, loop.time())
        finally:
            self.waiters -= 1
            if not self.waiters:
                self.close()

    def close(self) -> None:
        if self._poller:
            self._poller.cancel()
            self._poller = None
        for wakeup in self._sleeping.values():
            wakeup.cancel()

    async def _wait_until_due(self, waiter: _Waiter) -> None:
        wakeup = self._sleeping[waiter] = asyncio.get_running_loop().create_future()
        self._arrival.set()
        if self._poller is None:
            # The poller serves all waiters, so it runs outside any waiter's activity.
            self._poller = asyncio.create_task(self._poll(), context=contextvars.Context())
        try:
            await wakeup
        finally:
            self._sleeping.pop(waiter, None)

    def _release(self, waiter: _Waiter, error: Exception | None = None) -> None:
        wakeup = self._sleeping.pop(waiter, None)
        if wakeup is None or wakeup.done():
            return
        if error:
            wakeup.set_exception(error)
        else:
            wakeup.set_result(None)

    async def _poll(self) -> None:
        loop = asyncio.get_running_loop()
        while True:
            await self._sleep_until_next_due()
            began = loop.time()
            ready = [waiter for waiter in self._sleeping if waiter.due - waiter.pause / 2 <= began]
            if not self._is_worth_listing(len(ready), began):
                for waiter in ready:
                    if _is_due(waiter, began):
                        self._release(waiter)
                continue
            try:
                await self._share_a_listing(ready)
            except Exception as error:
                for waiter in ready:
                    self._release(waiter, error)
            # Pause, so that a stream of new waiters cannot cause continuous listing.
            await asyncio.sleep(min(max(loop.time() - began, _SHORTEST_PAUSE / 2), 1.0))

    def _is_worth_listing(self, ready: int, moment: float) -> bool:
        if moment < self._no_listing_until:
            return ready >= max(_MIN_WAITERS_FOR_LISTING, 2 * self._waiters_at_useless_listing)
        # Count waiters that are not due too: on a slow service they are never due together.
        return ready > 0 and self.waiters >= _MIN_WAITERS_FOR_LISTING

    async def _sleep_until_next_due(self) -> None:
        loop = asyncio.get_running_loop()
        while True:
            first = min(self._sleeping, key=lambda waiter: waiter.due, default=None)
            if first and _is_due(first, loop.time()):
                return
            self._arrival.clear()
            with suppress(TimeoutError):
                async with asyncio.timeout_at(first.due if first else None):
                    await self._arrival.wait()
            # Let waiters that arrive at about the same time be handled together.
            await asyncio.sleep(_FIRST_PAUSE / 2)

    async def _share_a_listing(self, ready: list[_Waiter]) -> None:
        sleeping = list(self._sleeping)
        try:
            listed, useless = await self._list(ready)
        except (Forbidden, Gone, Invalid):  # Each waiter's own GET may still succeed.
            listed, useless = {}, True
        moment = asyncio.get_running_loop().time()
        if useless:
            self._no_listing_until = moment + _TRUST_LISTINGS_FOR
            self._waiters_at_useless_listing = len(ready)
        sought = set(ready)
        for waiter in sleeping:
            item = listed.get(waiter.id)
            if waiter not in self._sleeping or (item is None and waiter not in sought):
                continue
            overdue = moment - waiter.read_at > _TRUST_LISTINGS_FOR
            if item is None or overdue or waiter.may_be_done(item):
                self._release(waiter)
            else:
                waiter.reschedule(item, moment)

    async def _list(self, waiters: list[_Waiter]) -> tuple[dict[str, Json], bool]:
        """Return the objects by ID, and whether the listing was too large to reach the waiters'
        objects.
        """
        wanted = {waiter.id for waiter in waiters}
        budget = 100 + _ITEMS_FOR_A_WAITER * len(wanted)
        listed: dict[str, Json] = {}

        async def read(query: Query) -> int:
            count = 0
            async for page in self._client.pages(self._collection, query):
                listed.update((str(item.get(self._collection.id_key)), item) for item in page)
                count += len(page)
                if count >= budget or wanted <= listed.keys():
                    break
            return count

        reads = [asyncio.ensure_future(read(query)) for query in self._queries(waiters, budget)]
        try:
            count = max(await asyncio.gather(*reads))
        finally:
            for task in reads:
                task.cancel()
        return listed, count >= budget and len(wanted & listed.keys()) < _MIN_WAITERS_FOR_LISTING

    def _queries(self, waiters: list[_Waiter], budget: int) -> Iterator[Query]:
        """The narrowest listings that should hold the waiters' objects."""
        collection = self._collection
        page = {"limit": min(budget, 1000)}
        chunks = chunked(sorted({waiter.id for waiter in waiters}))
        if filters := [query for chunk in chunks if (query := id_filter(collection, chunk))]:
            # Glance's default page has only 25 images.
            yield from (
                {**query, **page} if collection.service == "image" else query for query in filters
            )
        elif (collection.service, collection.path) == ("compute", "/servers"):
            # Nova has no ID filter for tenants.
            lately = datetime.fromtimestamp(now() - _NEW_SERVERS_WITHIN, UTC)
            changes = [waiter.updated or f"{lately:%Y-%m-%dT%H:%M:%SZ}" for waiter in waiters]
            yield {"changes-since": min(changes), **page}
        else:
            yield page if collection.service in ("block-storage", "dns", "load-balancer") else {}


def _is_due(waiter: _Waiter, moment: float) -> bool:
    return waiter.due <= moment + 1e-3  # Timers may fire a little early.
