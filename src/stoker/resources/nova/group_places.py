"""A server's place in an anti-affinity group, which is a claim when the group may be full.

Nova does not tell a project how many hosts it has. So a group counts as full unless the project's
servers show enough hosts for every member and a replacement of each.
"""

import asyncio
from weakref import WeakKeyDictionary

from stoker.model.clock import now
from stoker.model.cloud import Cloud
from stoker.model.facts import Claim, Peer, Peers
from stoker.model.resource import Context
from stoker.model.values import Properties
from stoker.resources.nova import api

PLACE = "place in the server group"

_SERVERS_SAMPLED = 200
_FRESH_FOR = 5.0
_host_counts: WeakKeyDictionary[Cloud, tuple[asyncio.Lock, dict[str, float]]] = WeakKeyDictionary()


def claims(spec: Properties, peers: Peers) -> list[Claim]:
    name = _group_of(spec)
    group = peers.get(_key(name)) if name else None
    return [Claim(PLACE, group.reference, shared=True, pooled=True)] if group else []


async def full_group(ctx: Context, spec: Properties) -> dict[str, Peer]:
    """The server's group, if it may be full."""
    if not (name := _group_of(spec)):
        return {}
    id = await ctx.lookup("server_group", name)
    group = await api.cached_get(ctx.cloud, api.SERVER_GROUPS, id)
    if not group or "anti-affinity" not in (group.get("policy"), *group.get("policies", ())):
        return {}
    per_host = int(group.get("rules", {}).get("max_server_per_host", 1))
    if 2 * len(group["members"]) <= per_host * await _known_hosts(ctx.cloud):
        return {}
    return {_key(name): Peer("", "OS::Nova::ServerGroup", id, {})}


def _group_of(spec: Properties) -> str | None:
    hints = spec["scheduler_hints"]
    group = hints.get("group") if isinstance(hints, dict) else None
    return group if isinstance(group, str) else None


def _key(name: str) -> str:
    """A group may be given by a name, which an object of another kind may have too."""
    return f"server group {name}"


async def _known_hosts(cloud: Cloud) -> float:
    """The hosts that one page of the project's servers is on. Read once for a whole plan."""
    lock, kept = _host_counts.setdefault(cloud, (asyncio.Lock(), {}))
    async with lock:
        if not kept or now() - kept["at"] > _FRESH_FOR:
            query = {"limit": _SERVERS_SAMPLED}
            reply = await cloud.request(api.COMPUTE, "GET", "/servers/detail", query=query)
            hosts = {server.get("hostId") for server in reply.json["servers"]} - {"", None}
            kept.update(count=max(1, len(hosts)), at=now())
    return kept["count"]
