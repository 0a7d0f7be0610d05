"""The stacks that objects belong to: those in this state, in others, and in the cloud's Heat."""

import asyncio
import math
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import quote, unquote

from stoker.cloud import stack_marks
from stoker.engine.identity import MARKED
from stoker.model.clock import backoff, now
from stoker.model.cloud import Cloud, Collection, Json
from stoker.model.errors import Gone, ResourceFailed
from stoker.model.instance import Instance
from stoker.model.stack import Stack
from stoker.model.values import leaves, reveal
from stoker.resources.owned_ids import BORROWS_ITS_ID, owned_ids
from stoker.sweep.graph import DependencyGraph
from stoker.sweep.inventory import moment
from stoker.sweep.kinds import Item

HEAT = "orchestration"
HEAT_STACK = "Heat stack"
MARKED_STACK = "another state's stack"

_STACKS = Collection(HEAT, "/stacks", "stack", "stacks")
_EVERY_LEVEL = 100
_OLD_FAILURE_SHOWS_FOR = 3.0
_RANDOM_END = 12
# These have no object of their own to be found by, or are undone by the loss of another's.
_JOINS = re.compile("(Attachment|Association|RouteSet|RouterGateway|FloatingIP|EIP)$")


@dataclass(slots=True, eq=False)
class Owner:
    kind: str
    id: str
    name: str
    created: float | None
    ids: set[str] = field(default_factory=set)
    marks: set[str] = field(default_factory=set)
    """Names and descriptions, which know an object whose ID is not on record yet."""
    stems: set[str] = field(default_factory=set)
    """The names of the containers that Heat makes for guests, but for their random ends."""
    links: dict[str, set[str]] = field(default_factory=dict)
    """By resource, the IDs of what it joins."""
    mark: stack_marks.StackMark | None = None
    """All that is known of a stack of another state."""

    def __str__(self) -> str:
        return f"{self.kind} {self.name}"


class Owners:
    def __init__(self, stacks: Iterable[Owner] = ()) -> None:
        """Stoker's own service may be the cloud's Heat, so a stack can come twice."""
        self.stacks = list({each.id: each for each in reversed(list(stacks))}.values())[::-1]
        self._by_id = {id: each for each in self.stacks for id in each.ids}
        self._by_mark = {mark: each for each in self.stacks for mark in each.marks}
        self._by_stem = {stem: each for each in self.stacks for stem in each.stems}
        self._marked = [(each, each.mark) for each in self.stacks if each.mark]
        self._claimed: dict[Item, Owner] = {}

    def claim(self, item: Item, owner: Owner) -> None:
        self._claimed[item] = owner

    def behind(self, web: DependencyGraph, item: Item | None) -> Owner | None:
        """The owner of the item, or else of what it goes with, as a port does with its server."""
        while item and not self.of(item):
            item = web.makers.get(item)
        return self.of(item) if item else None

    def of_id(self, id: str) -> Owner | None:
        listing = (owner for owner, mark in self._marked if mark.lists(id))
        return self._by_id.get(id) or next(listing, None)

    def of(self, item: Item) -> Owner | None:
        if item.is_link:
            return None
        if item in self._claimed:
            return self._claimed[item]
        if item.kind == "container" and (owner := self._by_stem.get(item.name[:-_RANDOM_END])):
            return owner
        marked = map(self._by_mark.get, (item.name, item.description))
        known = (*map(self.of_id, item.ids), *marked)
        return next(filter(None, known), None) or self._of_name(item)

    def _of_name(self, item: Item) -> Owner | None:
        """A mark lists the objects of a run only when the run ends, so names count as well."""
        for owner, mark in self._marked:
            if item.kind in ("image", "backup") and mark.lists(item.name):  # A snapshot's copy.
                return owner
            is_newer = (item.created or math.inf) >= (owner.created or 0)
            generated = rf"{re.escape(owner.name)}-.+-[a-z2-7]{{11}}{MARKED}"
            if is_newer and re.fullmatch(generated, item.name):
                return owner
        return None


def stoker_stack(stack: Stack, instances: Iterable[Instance], copies: Iterable[str] = ()) -> Owner:
    """`copies` are the names of the images and backups that its snapshots keep."""
    owner = Owner("stack", stack.id, stack.name, stack.created_at, marks=set(copies))
    for each in instances:
        if each.external:
            continue
        if _JOINS.search(each.kind):
            ends = (end for end in leaves(reveal(each.properties)) if isinstance(end, str))
            owner.links.setdefault(each.path, set()).update(ends)
        if BORROWS_ITS_ID.search(each.kind):
            continue
        owner.ids.update(owned_ids(each))
        if any(not intent.id for intent in each.intents.values()):
            owner.marks.update(filter(None, (each.label, f"stoker:{each.mark}")))
    return owner


async def marked_stacks(cloud: Cloud) -> list[Owner]:
    """Those of this state are among them."""
    return [
        Owner(MARKED_STACK, mark.stack_id, mark.stack_name, moment(mark.created_at), mark=mark)
        for mark in await stack_marks.find(cloud)
    ]


async def heat_stacks(cloud: Cloud) -> list[Owner]:
    """An admin is shown the stacks of every project."""
    listed = await cloud.list(_STACKS, {"show_hidden": True})
    own = [each for each in listed if each.get("project", cloud.project_id) == cloud.project_id]
    return await asyncio.gather(*(_heat_stack(cloud, each) for each in own))


async def _heat_stack(cloud: Cloud, stack: Json) -> Owner:
    owner = Owner(HEAT_STACK, stack["id"], stack["stack_name"], moment(stack.get("creation_time")))
    resources = Collection(HEAT, f"{_path(owner)}/resources", "resource", "resources")
    with suppress(Gone):
        for each in await cloud.list(resources, {"nested_depth": _EVERY_LEVEL}):
            _note_heat_resource(owner, each)
        for each in await cloud.list(
            Collection(HEAT, f"{_path(owner)}/snapshots", None, "snapshots")
        ):
            owner.ids.update(_copies_in(each.get("data")))
    return owner


def _copies_in(data: Json | None) -> Iterator[str]:
    """The IDs of the backups and images that a Heat snapshot keeps, in nested stacks too."""
    for resource in ((data or {}).get("resources") or {}).values():
        stored = (resource or {}).get("resource_data") or {}
        yield from filter(None, map(stored.get, ("backup_id", "snapshot_image_id")))
        yield from _copies_in(resource)


def _note_heat_resource(owner: Owner, resource: Json) -> None:
    name, id, type = (
        resource[k] for k in ("resource_name", "physical_resource_id", "resource_type")
    )
    url = next((e["href"] for e in resource["links"] if e["rel"] == "stack"), _path(owner))
    stack_name, stack_id = url.split("/")[-2:]
    owner.ids.add(stack_id)  # The container for its Swift signals has this name.
    owner.stems.add(f"{unquote(stack_name)}-{name}-")
    if id and BORROWS_ITS_ID.search(type):
        owner.links[f"{stack_name}/{name}".removeprefix(f"{owner.name}/")] = set(id.split(":"))
    elif id:
        owner.ids.add(id)


async def delete_heat_stack(cloud: Cloud, stack: Owner) -> None:
    with suppress(Gone):
        await cloud.request(HEAT, "DELETE", _path(stack))
        asked_at = now()
        for pause in backoff(longest=5):
            await asyncio.sleep(pause)
            found = (await cloud.request(HEAT, "GET", _path(stack))).json["stack"]
            if found["stack_status"] == "DELETE_COMPLETE":
                return
            is_news = now() - asked_at > _OLD_FAILURE_SHOWS_FOR
            if found["stack_status"] == "DELETE_FAILED" and is_news:
                raise ResourceFailed(found["stack_status_reason"][:500])


def _path(stack: Owner) -> str:
    return f"/stacks/{quote(stack.name, safe='')}/{quote(stack.id, safe='')}"
