"""Finds given objects through listings, without listing the rest of a large project.

The results may be incomplete, so callers must not read anything into an object's absence.
"""

import asyncio
from collections import defaultdict
from collections.abc import Sequence

from stoker.cloud.client import ServiceClient
from stoker.model.cloud import Collection, Json, Query
from stoker.model.errors import Gone, Invalid

_IDS_IN_A_QUERY = 100
"""Gives a URL of 4 kB, half of the usual limit of web servers."""

_PAGED_BY_MARKER = {
    "compute": ("/servers",),
    "block-storage": ("/volumes",),
    "dns": ("/zones",),
    "load-balancer": ("/lbaas/",),
}
"""The paths that tenants cannot filter by ID, and whose listings show objects as a GET does."""
_MIN_IDS_FOR_PAGING = 3
_MAX_POOR_PAGES = 3
_LARGEST_PAGE = 1000


async def by_id(
    client: ServiceClient, collection: Collection, ids: Sequence[str]
) -> dict[str, Json]:
    """As many of these objects as a few listings can find."""
    paths = _PAGED_BY_MARKER.get(collection.service, ())
    if collection.id_key == "id" and collection.path.startswith(paths):
        return await _by_paging(client, collection, ids)
    chunks = [(chunk, query) for chunk in chunked(ids) if (query := id_filter(collection, chunk))]
    # The limit bounds the reply of a service that ignores the filter. With a limit of exactly the
    # number of IDs, a full page would link to an empty one.
    pages = await asyncio.gather(
        *(_read(client, collection, query, chunk, len(chunk) + 1) for chunk, query in chunks)
    )
    return {id: item for found, _ in pages for id, item in found.items()}


def id_filter(collection: Collection, ids: Sequence[str]) -> Query | None:
    """The query for just these objects, or None if the service has no such filter."""
    if collection.service == "network":
        return {collection.id_key: list(ids)}
    if (collection.service, collection.path) == ("image", "/images"):
        return {"id": "in:" + ",".join(ids)}
    return None


def chunked(ids: Sequence[str]) -> list[Sequence[str]]:
    return [ids[start : start + _IDS_IN_A_QUERY] for start in range(0, len(ids), _IDS_IN_A_QUERY)]


def combinable_filter(collection: Collection, query: Query) -> str | None:
    """A filter of this query that takes several IDs at once. Only Neutron has such filters."""
    if collection.service != "network" or "limit" in query or "fields" in query:
        return None
    names = (name for name, value in query.items() if value and isinstance(value, str))
    return next((name for name in names if name.endswith("_id")), None)


async def by_field(
    client: ServiceClient, collection: Collection, field: str, values: Sequence[str], query: Query
) -> dict[str, list[Json]]:
    """The objects that match `query`, grouped by their value of `field`."""
    groups: dict[str, list[Json]] = defaultdict(list)

    async def read(chunk: Sequence[str]) -> None:
        for item in await client.list_all(collection, {**query, field: list(chunk)}):
            if item.get(field) in chunk:
                groups[item[field]].append(item)

    await asyncio.gather(*map(read, chunked(values)))
    return dict(groups)


async def _by_paging(
    client: ServiceClient, collection: Collection, ids: Sequence[str]
) -> dict[str, Json]:
    """Read the first page, and then the pages that follow objects which are still sought.

    These services list by creation time, so a stack's objects tend to be close together.
    """
    found: dict[str, Json] = {}
    sought = list(ids)
    query: Query = {}
    poor_pages = 0
    while len(sought) >= _MIN_IDS_FOR_PAGING and poor_pages < _MAX_POOR_PAGES:
        try:
            page, is_last = await _read(client, collection, query, sought, 2 * len(sought) + 20)
        except (Gone, Invalid):
            if not query:
                raise
            page, is_last = {}, False  # The marker object has been deleted.
        found |= page
        if is_last and not query:
            break
        poor_pages += len(page) < _MIN_IDS_FOR_PAGING - 1
        sought = [id for id in sought if id not in page]
        if sought:
            # A page omits its marker. The marker goes last, where a later page may still find it.
            query = {"marker": sought[0]}
            sought = [*sought[1:], sought[0]]
    return found


async def _read(
    client: ServiceClient, collection: Collection, query: Query, ids: Sequence[str], budget: int
) -> tuple[dict[str, Json], bool]:
    """Look for `ids` among about `budget` objects. Also returns whether the listing ended."""
    found: dict[str, Json] = {}
    wanted, count = set(ids), 0
    async for page in client.pages(collection, {**query, "limit": min(budget, _LARGEST_PAGE)}):
        found |= {id: item for item in page if (id := item.get(collection.id_key)) in wanted}
        count += len(page)
        if count >= budget or len(found) == len(wanted):
            return found, False
    return found, True
