"""Finds the stack that owns an object: in this state, in another state or in the cloud's Heat."""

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
from stoker.sweep.inventory import parse_time
from stoker.sweep.kinds import Item

HEAT = "orchestration"
HEAT_STACK = "Heat stack"
MARKED_STACK = "another state's stack"

_STACKS = Collection(HEAT, "/stacks", "stack", "stacks")
_MAX_NESTED_DEPTH = 100
_STALE_STATUS_SECONDS = 3.0
_RANDOM_SUFFIX_LENGTH = 12
# These types have no object of their own, or break when an object that they join is deleted.
_LINK_TYPES = re.compile("(Attachment|Association|RouteSet|RouterGateway|FloatingIP|EIP)$")


@dataclass(slots=True, eq=False)
class OwningStack:
    kind: str
    id: str
    name: str
    created: float | None
    ids: set[str] = field(default_factory=set)
    marks: set[str] = field(default_factory=set)
    """Names and descriptions, which identify an object whose ID is not stored yet."""
    container_prefixes: set[str] = field(default_factory=set)
    """The names of the containers that Heat creates for guests, without the random suffix."""
    links: dict[str, set[str]] = field(default_factory=dict)
    """For each link resource, the IDs of the objects that it joins."""
    mark: stack_marks.StackMark | None = None
    """Set for a stack in another state, which is known only by its mark."""

    def __str__(self) -> str:
        return f"{self.kind} {self.name}"


class OwnerIndex:
    def __init__(self, stacks: Iterable[OwningStack] = ()) -> None:
        """Stoker's own service may be the cloud's Heat, so a stack can be listed twice."""
        self.stacks = list({stack.id: stack for stack in reversed(list(stacks))}.values())[::-1]
        self._by_id = {id: stack for stack in self.stacks for id in stack.ids}
        self._by_mark = {mark: stack for stack in self.stacks for mark in stack.marks}
        self._by_container_prefix = {
            prefix: stack for stack in self.stacks for prefix in stack.container_prefixes
        }
        self._marked = [(stack, stack.mark) for stack in self.stacks if stack.mark]
        self._claimed: dict[Item, OwningStack] = {}

    def claim(self, item: Item, owner: OwningStack) -> None:
        self._claimed[item] = owner

    def of_item_or_parent(self, graph: DependencyGraph, item: Item | None) -> OwningStack | None:
        """The owner of the item, or else of its parent, such as a port's server."""
        while item and not self.of(item):
            item = graph.parents.get(item)
        return self.of(item) if item else None

    def of_id(self, id: str) -> OwningStack | None:
        listing = (owner for owner, mark in self._marked if mark.lists(id))
        return self._by_id.get(id) or next(listing, None)

    def of(self, item: Item) -> OwningStack | None:
        if item.is_link:
            return None
        if item in self._claimed:
            return self._claimed[item]
        if item.kind == "container" and (
            owner := self._by_container_prefix.get(item.name[:-_RANDOM_SUFFIX_LENGTH])
        ):
            return owner
        marked = map(self._by_mark.get, (item.name, item.description))
        known = (*map(self.of_id, item.ids), *marked)
        return next(filter(None, known), None) or self._of_name(item)

    def _of_name(self, item: Item) -> OwningStack | None:
        """A mark lists the objects of a run only when the run ends, so names count as well."""
        for owner, mark in self._marked:
            if item.kind in ("image", "backup") and mark.lists(item.name):  # A snapshot's copy.
                return owner
            is_newer = (item.created or math.inf) >= (owner.created or 0)
            generated = rf"{re.escape(owner.name)}-.+-[a-z2-7]{{11}}{MARKED}"
            if is_newer and re.fullmatch(generated, item.name):
                return owner
        return None


def stoker_stack(
    stack: Stack, instances: Iterable[Instance], copies: Iterable[str] = ()
) -> OwningStack:
    """`copies` are the names of the images and backups that its snapshots keep."""
    owner = OwningStack("stack", stack.id, stack.name, stack.created_at, marks=set(copies))
    for instance in instances:
        if instance.external:
            continue
        if _LINK_TYPES.search(instance.kind):
            ends = (end for end in leaves(reveal(instance.properties)) if isinstance(end, str))
            owner.links.setdefault(instance.path, set()).update(ends)
        if BORROWS_ITS_ID.search(instance.kind):
            continue
        owner.ids.update(owned_ids(instance))
        if any(not intent.id for intent in instance.intents.values()):
            owner.marks.update(filter(None, (instance.label, f"stoker:{instance.mark}")))
    return owner


async def marked_stacks(cloud: Cloud) -> list[OwningStack]:
    """The stacks that have a mark in the cloud, including the stacks of this state."""
    return [
        OwningStack(
            MARKED_STACK, mark.stack_id, mark.stack_name, parse_time(mark.created_at), mark=mark
        )
        for mark in await stack_marks.find(cloud)
    ]


async def heat_stacks(cloud: Cloud) -> list[OwningStack]:
    """The project's Heat stacks. For an admin, Heat lists the stacks of every project."""
    listed = await cloud.list(_STACKS, {"show_hidden": True})
    own = [stack for stack in listed if stack.get("project", cloud.project_id) == cloud.project_id]
    return await asyncio.gather(*(_heat_stack(cloud, stack) for stack in own))


async def _heat_stack(cloud: Cloud, stack: Json) -> OwningStack:
    owner = OwningStack(
        HEAT_STACK, stack["id"], stack["stack_name"], parse_time(stack.get("creation_time"))
    )
    resources = Collection(HEAT, f"{_path(owner)}/resources", "resource", "resources")
    with suppress(Gone):
        for resource in await cloud.list(resources, {"nested_depth": _MAX_NESTED_DEPTH}):
            _note_heat_resource(owner, resource)
        for snapshot in await cloud.list(
            Collection(HEAT, f"{_path(owner)}/snapshots", None, "snapshots")
        ):
            owner.ids.update(_copies_in(snapshot.get("data")))
    return owner


def _copies_in(data: Json | None) -> Iterator[str]:
    """The IDs of the backups and images that a Heat snapshot keeps, in nested stacks too."""
    for resource in ((data or {}).get("resources") or {}).values():
        stored = (resource or {}).get("resource_data") or {}
        yield from filter(None, map(stored.get, ("backup_id", "snapshot_image_id")))
        yield from _copies_in(resource)


def _note_heat_resource(owner: OwningStack, resource: Json) -> None:
    name, id, type = (
        resource[k] for k in ("resource_name", "physical_resource_id", "resource_type")
    )
    url = next((link["href"] for link in resource["links"] if link["rel"] == "stack"), _path(owner))
    stack_name, stack_id = url.split("/")[-2:]
    owner.ids.add(stack_id)  # The container for its Swift signals has this name.
    owner.container_prefixes.add(f"{unquote(stack_name)}-{name}-")
    if id and BORROWS_ITS_ID.search(type):
        owner.links[f"{stack_name}/{name}".removeprefix(f"{owner.name}/")] = set(id.split(":"))
    elif id:
        owner.ids.add(id)


async def delete_heat_stack(cloud: Cloud, stack: OwningStack) -> None:
    with suppress(Gone):
        await cloud.request(HEAT, "DELETE", _path(stack))
        asked_at = now()
        for pause in backoff(longest=5):
            await asyncio.sleep(pause)
            body = (await cloud.request(HEAT, "GET", _path(stack))).json["stack"]
            if body["stack_status"] == "DELETE_COMPLETE":
                return
            is_current = now() - asked_at > _STALE_STATUS_SECONDS
            if body["stack_status"] == "DELETE_FAILED" and is_current:
                raise ResourceFailed(body["stack_status_reason"][:500])


def _path(stack: OwningStack) -> str:
    return f"/stacks/{quote(stack.name, safe='')}/{quote(stack.id, safe='')}"
