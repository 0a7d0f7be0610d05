"""Dates a container, zone or load balancer by the newest thing in it, which would go with it."""

import asyncio
from collections.abc import Iterable
from contextlib import suppress

from stoker.model.cloud import Cloud, Collection, Json
from stoker.model.errors import CloudError, Gone
from stoker.resources.designate.zone import recordsets_of
from stoker.resources.octavia import api as octavia
from stoker.resources.swift import api as swift
from stoker.sweep.inventory import ProjectInventory, moment
from stoker.sweep.kinds import Item


async def date_by_contents(
    cloud: Cloud, survey: ProjectInventory, items: Iterable[Item], newest: float
) -> None:
    """Looks only into the items that were made by the time `newest`."""

    async def date(item: Item, created: float) -> None:
        try:
            with suppress(Gone):
                parts = await _contents(cloud, item)
                times = (moment(e.get("created_at") or e.get("last_modified")) for e in parts)
                item.created = max([created, *filter(None, times)])
        except CloudError as error:
            item.created = None
            survey.unread[f"{item.kind} content"] = error.message

    await asyncio.gather(*(date(e, e.created) for e in items if e.created and e.created <= newest))


async def _contents(cloud: Cloud, item: Item) -> list[Json]:
    match item.kind:
        case "container":
            objects = Collection(swift.SWIFT, swift.path_of(item.id), None, None)
            return await cloud.list(objects, {"format": "json"})
        case "zone":
            return await cloud.list(recordsets_of(item.id))
        case "load balancer":
            parts = [await cloud.get(octavia.LISTENERS, e["id"]) for e in item.body["listeners"]]
            for pool in item.body["pools"]:
                with suppress(Gone):
                    parts.append(await cloud.get(octavia.POOLS, pool["id"]))
                    parts += await cloud.list(octavia.members_of(pool["id"]))
            return [each for each in parts if each]
    return []
