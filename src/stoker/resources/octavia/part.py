"""The base classes of a load balancer and of its parts."""

from collections.abc import Iterable, Set
from contextlib import suppress
from dataclasses import replace
from typing import ClassVar

from stoker.model.cloud import Collection, Json
from stoker.model.errors import Gone, NotFound
from stoker.model.facts import Peer, Peers
from stoker.model.instance import Intent
from stoker.model.resource import LAST_READ, Context, Harm
from stoker.model.values import Properties, Value
from stoker.resources.octavia import api
from stoker.resources.rest import RestType

_PARENTS = {
    "loadbalancer": api.BALANCERS,
    "listener": api.LISTENERS,
    "pool": api.POOLS,
    "pool_id": api.POOLS,
    "l7policy": api.POLICIES,
}


def lock_above(properties: Properties, peers: Peers) -> str | None:
    """The load balancer's ID, or else the highest ancestor that the stack's resources name."""
    top = None
    for _ in _PARENTS:
        parent = next((properties[name] for name in _PARENTS if properties.get(name)), None)
        if not isinstance(parent, str):
            break
        top, peer = parent, peers.get(parent)
        properties = peer.properties if peer else {}
    return top


async def balancer_above(ctx: Context) -> str:
    """The ID of the resource's load balancer. It is recorded for use during deletion."""
    if "balancer" not in ctx.data:
        name = next(name for name in _PARENTS if ctx.properties.get(name))
        collection, parent = _PARENTS[name], ctx.properties[name]
        peer = ctx.peer(parent)
        found = peer.data.get("balancer") if peer else None
        found = found or await api.balancer_of(ctx.cloud, collection, parent)
        if found is None:
            raise NotFound(f"{collection.item_key} {parent} does not exist")
        ctx.data["balancer"] = found
        if collection == api.POOLS and peer and "balancer" in peer.intents:
            # An LBaaS v1 pool, whose load balancer is not a separate resource.
            ctx.data["pool"] = parent
    return str(ctx.data["balancer"])


def unless_held(properties: Properties, other: Peer, held: Iterable[Value]) -> Properties | None:
    """For `let_go`: None if the resource depends on `other`, or else the unchanged properties."""
    return None if other.reference in held else properties


class Provisioned(RestType):
    """The mark is a tag that is never removed, because removing it would cost one more change."""

    status_field = api.STATUS
    ready = {"ACTIVE"}
    harms: ClassVar[Set[Harm]] = {Harm.DOWNTIME}

    def with_mark(self, body: Json, mark: str) -> Json:
        return body | {"tags": [mark]}

    def mark_query(self, mark: str) -> Json:
        return {"tags": mark}

    def has_mark(self, found: Json, mark: str) -> bool:
        return mark in (found.get("tags") or ())

    async def remove_mark(self, ctx: Context, body: Json) -> None:
        return None

    def fault(self, found: Json) -> str:
        return ", and only Octavia's logs say why"


class Part(Provisioned):
    """A listener, a pool or anything below them."""

    built_on: ClassVar[tuple[str, ...]] = ()
    """The properties, besides the parent, that name objects which must outlive this part."""

    def lock(self, properties: Properties, peers: Peers) -> str | None:
        return lock_above(properties, peers)

    def let_go(self, properties: Properties, other: Peer) -> Properties | None:
        return unless_held(properties, other, map(properties.get, (*_PARENTS, *self.built_on)))

    async def observe(self, ctx: Context) -> Properties:
        """Octavia shows a part's parents as lists."""
        live, found = await super().observe(ctx), await self.current(ctx)
        for name in _PARENTS.keys() & self.schema.properties.keys():
            if ids := [parent["id"] for parent in found.get(f"{name}s") or ()]:
                live[name] = ctx.properties[name] if ctx.properties[name] in ids else ids[0]
        return live

    async def find(self, ctx: Context, intent: Intent) -> list[str]:
        # A part is in its load balancer's project, which need not be ours.
        project = ctx.data.get("project", intent.hint["project"])
        with suppress(Gone):
            return await super().find(ctx, replace(intent, hint=intent.hint | {"project": project}))
        return []

    async def create(self, ctx: Context) -> None:
        ctx.data["project"] = (await api.mutable(ctx, await balancer_above(ctx)))["project_id"]
        await super().create(ctx)

    async def put(self, ctx: Context, body: Json) -> Json:
        await api.mutable(ctx, await balancer_above(ctx))
        return await super().put(ctx, body)

    async def settle(self, ctx: Context) -> Json:
        await api.finished(ctx, await balancer_above(ctx))
        ctx.memo.pop(LAST_READ, None)
        return await super().settle(ctx)

    async def remove(self, ctx: Context, collection: Collection, id: str) -> None:
        with suppress(NotFound):
            await api.delete_part(ctx, await balancer_above(ctx), collection, id)
