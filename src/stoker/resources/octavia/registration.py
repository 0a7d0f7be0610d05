"""Registers a scaling group's instances with the load balancers in its `LoadBalancerNames`.

The group depends on the load balancer, so the load balancer cannot list the instances in its
properties. Instead, a load balancer writes its pools to the document store, and each instance
writes its ID. The second to write creates the members, so the members follow both a resized group
and a replaced load balancer.

A member is named after its server. Octavia refuses a second member with the same address.
"""

import hashlib
from contextlib import suppress

from stoker.model.cloud import Json
from stoker.model.errors import Duplicate, Gone, ResourceFailed
from stoker.model.resource import Context
from stoker.resources.octavia import api
from stoker.resources.octavia.composite import present_address

BALANCERS = "Stoker::LoadBalancers"
"""The key in an instance's metadata that lists its group's load balancer references."""

_POOLS, _SERVER = "balancer_front", "balanced_server"


def _key(ctx: Context, depth: int, reference: str) -> str:
    """A reference may be a bare name, so the key includes the scope `depth` levels up."""
    scope = ctx.path.split("/")[:-depth]
    return _digest(ctx.stack.root_id, *scope, reference)


def _digest(*parts: str) -> str:
    return hashlib.sha256("/".join(parts).encode()).hexdigest()


async def publish_pools(
    ctx: Context, reference: str, balancer: str, subnet: str | None, pools: dict[str, Json]
) -> None:
    """Publish a load balancer's pools. `pools` maps each pool ID to the fields for its members."""
    key = _key(ctx, 1, reference)
    published = {"mark": ctx.mark, "balancer": balancer, "subnet": subnet, "pools": pools}
    ctx.data["front"] = key
    await ctx.save()
    ctx.documents.put(_POOLS, key, published, ctx.stack.root_id)
    for document in ctx.documents.list(_SERVER, key):
        with suppress(Gone):
            await _join(ctx, published, document.body["server"])


def unpublish_pools(ctx: Context) -> None:
    """Remove a deleted load balancer's pools, unless its replacement has published its own."""
    published = ctx.documents.get(_POOLS, ctx.data["front"]) if "front" in ctx.data else None
    if published and published.body["mark"] == ctx.mark:
        ctx.documents.delete(_POOLS, published.id)


async def register(ctx: Context) -> None:
    """Add an instance to the load balancers that its metadata names, and remove it from others."""
    wanted = [_key(ctx, 2, str(reference)) for reference in ctx.metadata.get(BALANCERS) or ()]
    await deregister(ctx, keep=wanted)
    if not wanted:
        return
    server = str(ctx.physical_id)
    ctx.data["balancers"] = wanted
    await ctx.save()
    for key in wanted:
        ctx.documents.put(_SERVER, _digest(key, server), {"server": server}, key)
        if published := ctx.documents.get(_POOLS, key):
            await _join(ctx, published.body, server)


async def deregister(ctx: Context, keep: list[str] | None = None) -> None:
    server = str(ctx.physical_id)
    for key in ctx.data.get("balancers", ()):
        if key in (keep or ()):
            continue
        ctx.documents.delete(_SERVER, _digest(key, server))
        if published := ctx.documents.get(_POOLS, key):
            for pool in published.body["pools"]:
                with suppress(Gone):
                    for member in await _members(ctx, pool, server):
                        await _remove(ctx, published.body, pool, member)
    if not keep:
        ctx.data.pop("balancers", None)


async def _members(ctx: Context, pool: str, server: str) -> list[Json]:
    members, query = api.members_of(pool), {"name": server}
    return await ctx.cloud.select(members, query, lambda member: member["name"] == server)


async def _remove(ctx: Context, published: Json, pool: str, member: Json) -> None:
    await api.delete_part(ctx, published["balancer"], api.members_of(pool), member["id"])


async def _join(ctx: Context, published: Json, server: str) -> None:
    for pool, ports in published["pools"].items():
        held = await _members(ctx, pool, server)
        for member in held[:]:
            if member[api.STATUS] == "ERROR" or any(member[k] != v for k, v in ports.items()):
                await _remove(ctx, published, pool, member)
                held.remove(member)
        if not held:
            if (address := await present_address(ctx, server, published["subnet"])) is None:
                raise Gone(f"server {server} does not exist, or has no address to balance to")
            fields = address | ports | {"name": server}
            body = {"member": {name: value for name, value in fields.items() if value is not None}}
            await api.mutable(ctx, published["balancer"])
            with suppress(Duplicate):
                await ctx.cloud.request(api.OCTAVIA, "POST", api.members_of(pool).path, json=body)
        await api.idle(ctx, published["balancer"])
        if any(member[api.STATUS] == "ERROR" for member in await _members(ctx, pool, server)):
            raise ResourceFailed(f"the member for server {server} in pool {pool} went to ERROR")
