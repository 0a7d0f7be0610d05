"""Octavia's collections, and its rule that a load balancer takes one change at a time.

While any of its parts is pending, a load balancer refuses every write. So each write here waits for
the load balancer to be idle, both before the request and before the next resource gets the lock.
"""

from collections.abc import Set
from contextlib import suppress
from urllib.parse import quote

from stoker.model.cloud import Cloud, Collection, Json
from stoker.model.errors import Blocked, Blocker, Gone, InUse, ResourceFailed
from stoker.model.resource import Context
from stoker.resources.rest import gone_error, item_path, unchanged_for

OCTAVIA = "load-balancer"
STATUS = "provisioning_status"

_STUCK_AFTER = 1800.0
"""Seconds. Longer than Octavia keeps trying to reach an amphora."""


def _collection(path: str, item: str, plural: str = "", id_key: str = "id") -> Collection:
    return Collection(OCTAVIA, f"/lbaas/{path}", item, plural or f"{item}s", id_key=id_key)


BALANCERS = _collection("loadbalancers", "loadbalancer")
LISTENERS = _collection("listeners", "listener")
POOLS = _collection("pools", "pool")
MONITORS = _collection("healthmonitors", "healthmonitor")
POLICIES = _collection("l7policies", "l7policy", "l7policies")
FLAVORS = _collection("flavors", "flavor")
FLAVOR_PROFILES = _collection("flavorprofiles", "flavorprofile")
ZONES = _collection("availabilityzones", "availability_zone", id_key="name")
ZONE_PROFILES = _collection("availabilityzoneprofiles", "availability_zone_profile")
QUOTAS = _collection("quotas", "quota")


def members_of(pool: str) -> Collection:
    return _collection(f"pools/{quote(pool, safe='')}/members", "member")


def rules_of(policy: str) -> Collection:
    return _collection(f"l7policies/{quote(policy, safe='')}/rules", "rule")


async def balancer_of(cloud: Cloud, collection: Collection, id: str) -> str | None:
    """The load balancer that an object belongs to. None if the object is gone."""
    if collection == BALANCERS:
        return id
    if (found := await cloud.get(collection, id)) is None:
        return None
    if collection == POLICIES:
        return await balancer_of(cloud, LISTENERS, found["listener_id"])
    return str(found["loadbalancers"][0]["id"])


async def tagged(cloud: Cloud, collection: Collection, tag: str) -> list[str]:
    with suppress(Gone):  # Its parent has gone.
        listed = await cloud.list(collection, {"tags": tag})
        return [candidate["id"] for candidate in listed if tag in candidate.get("tags", ())]
    return []


def _is_idle(found: Json | None) -> bool:
    return found is None or not found[STATUS].startswith("PENDING")


async def idle(ctx: Context, balancer: str) -> Json | None:
    """The load balancer, once no change to it is under way. None if it is gone."""
    found = await ctx.cloud.get(BALANCERS, balancer)
    return found if _is_idle(found) else await finished(ctx, balancer)


async def finished(ctx: Context, balancer: str) -> Json | None:
    """Like `idle`, for use just after a change was sent."""
    awaited = f"load balancer {balancer} to finish its change"
    ctx.waiting(awaited)
    return await ctx.cloud.watch(BALANCERS, balancer, _is_idle, awaited)


async def mutable(ctx: Context, balancer: str) -> Json:
    """The load balancer, once it can take a change."""
    found = await idle(ctx, balancer)
    if found is None:
        raise gone_error(f"load balancer {balancer}")
    if found[STATUS] == "ERROR":
        raise ResourceFailed(
            f"load balancer {balancer} is in ERROR, and so takes no changes",
            hint=f"Replace it, or ask an operator for `{_failover(balancer)}`.",
        )
    return found


def stuck(balancer: Json | None) -> list[Blocker]:
    """A load balancer whose worker has died stays pending for ever. No request can change that."""
    if balancer is None or _is_idle(balancer) or unchanged_for(balancer) < _STUCK_AFTER:
        return []
    id, owner = balancer["id"], f"project {balancer['project_id']}"
    command = f"openstack loadbalancer delete --cascade {id}  # once an operator sets it to ERROR"
    kind = f"load balancer stuck in {balancer[STATUS]}"
    return [Blocker(kind, id, balancer["name"], owner, command)]


async def _idle_unless_stuck(ctx: Context, balancer: str) -> Json | None:
    def is_over(found: Json | None) -> bool:
        return _is_idle(found) or bool(stuck(found))

    found = await ctx.cloud.get(BALANCERS, balancer)
    if not is_over(found):
        awaited = f"load balancer {balancer} to finish its change"
        found = await ctx.cloud.watch(BALANCERS, balancer, is_over, awaited)
    if blockers := stuck(found):
        raise Blocked(blockers)
    return found


async def delete_part(ctx: Context, balancer: str, collection: Collection, id: str) -> None:
    """Delete a listener, a pool or anything below them, and return when it is gone."""
    owner = await _idle_unless_stuck(ctx, balancer)
    if owner is None or await ctx.cloud.get(collection, id) is None:
        return
    if owner[STATUS] == "ERROR":
        # Parts cannot be deleted in this state. If the stack deletes the load balancer, they are
        # deleted with it.
        if not _will_be_deleted(ctx, balancer):
            name, command = owner["name"], _failover(balancer)
            raise Blocked([Blocker("load balancer in ERROR", balancer, name, command=command)])
        return
    with suppress(Gone):
        await ctx.cloud.request(OCTAVIA, "DELETE", item_path(collection, id))
    await finished(ctx, balancer)
    await _await_deletion(ctx, collection, id)


async def delete_balancer(ctx: Context, id: str, own_parts: Set[str] | None = frozenset()) -> None:
    """Delete a load balancer with `own_parts`, or with all its parts if that is None.

    A load balancer in ERROR can only be deleted with all its parts.
    """
    if (found := await _idle_unless_stuck(ctx, id)) is None:
        return
    if own_parts is not None and (blockers := foreign_parts(found, own_parts)):
        raise InUse(f"load balancer {id} still has {blockers[0]}")
    cascade = {"cascade": True} if found["listeners"] or found["pools"] else None
    with suppress(Gone):
        await ctx.cloud.request(OCTAVIA, "DELETE", item_path(BALANCERS, id), query=cascade)
    await _await_deletion(ctx, BALANCERS, id)


def foreign_parts(balancer: Json | None, own_parts: Set[str] = frozenset()) -> list[Blocker]:
    if balancer is None or balancer[STATUS] == "ERROR":
        return []
    return [
        Blocker(
            kind,
            part["id"],
            owner=f"project {balancer['project_id']}",
            command=f"openstack loadbalancer {kind} delete {part['id']}",
        )
        for kind in ("listener", "pool")
        for part in balancer[f"{kind}s"]
        if part["id"] not in own_parts
    ]


async def blocking_parts(
    ctx: Context, balancer: Json | None, own_parts: Set[str] = frozenset()
) -> list[Blocker]:
    """The foreign parts, without those that Octavia is already deleting."""
    parts = foreign_parts(balancer, own_parts)
    if _is_idle(balancer):
        return parts
    blocking = []
    for part in parts:
        found = await ctx.cloud.get(LISTENERS if part.kind == "listener" else POOLS, part.id)
        if found and found[STATUS] != "PENDING_DELETE":
            blocking.append(part)
    return blocking


async def _await_deletion(ctx: Context, collection: Collection, id: str) -> None:
    def is_gone(found: Json | None) -> bool:
        if found and found[STATUS] == "ERROR":
            hint = "Run the command again. If that fails too, an operator has to look."
            raise ResourceFailed(f"Octavia failed to delete {collection.item_key} {id}", hint=hint)
        return found is None or found[STATUS] == "DELETED"

    awaited = f"{collection.item_key} {id} to be deleted"
    ctx.waiting(awaited)
    await ctx.cloud.watch(collection, id, is_gone, awaited)


def _will_be_deleted(ctx: Context, balancer: str) -> bool:
    holder = ctx.peer(balancer) or ctx.peer(ctx.data.get("pool", ""))
    return holder is not None and not holder.external and holder.deletion_policy != "Retain"


def _failover(balancer: str) -> str:
    return f"openstack loadbalancer failover {balancer}"
