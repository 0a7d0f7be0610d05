"""Gives a container, zone or load balancer the age of its newest content, for `--older-than`."""

import asyncio
from collections.abc import Iterable
from contextlib import suppress

from stoker.model.cloud import Cloud, Collection, Json
from stoker.model.errors import CloudError, Gone
from stoker.resources.designate.zone import recordsets_of
from stoker.resources.octavia import api as octavia
from stoker.resources.swift import api as swift
from stoker.sweep.inventory import ProjectInventory, parse_time
from stoker.sweep.kinds import Item


async def date_by_contents(
    cloud: Cloud, inventory: ProjectInventory, items: Iterable[Item], cutoff: float
) -> None:
    """Skips items that were created after `cutoff`, since they are too new already."""

    async def date(item: Item, created: float) -> None:
        try:
            with suppress(Gone):
                parts = await _contents(cloud, item)
                times = (
                    parse_time(part.get("created_at") or part.get("last_modified"))
                    for part in parts
                )
                item.created = max([created, *filter(None, times)])
        except CloudError as error:
            item.created = None
            inventory.unread[f"{item.kind} content"] = error.message

    await asyncio.gather(
        *(date(item, item.created) for item in items if item.created and item.created <= cutoff)
    )


async def _contents(cloud: Cloud, item: Item) -> list[Json]:
    match item.kind:
        case "container":
            objects = Collection(swift.SWIFT, swift.path_of(item.id), None, None)
            return await cloud.list(objects, {"format": "json"})
        case "zone":
            return await cloud.list(recordsets_of(item.id))
        case "load balancer":
            parts = [
                await cloud.get(octavia.LISTENERS, listener["id"])
                for listener in item.body["listeners"]
            ]
            for pool in item.body["pools"]:
                with suppress(Gone):
                    parts.append(await cloud.get(octavia.POOLS, pool["id"]))
                    parts += await cloud.list(octavia.members_of(pool["id"]))
            return [part for part in parts if part]
    return []
