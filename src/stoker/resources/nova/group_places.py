"""A server's place in an anti-affinity group, which is a claim when the group may be full.

Nova does not tell a project how many hosts it has. So a group counts as full unless the project's
servers show enough hosts for every member and a replacement of each.
"""

from functools import partial

from stoker.model.cloud import Cloud
from stoker.model.facts import Claim, Peer, Peers
from stoker.model.resource import Context
from stoker.model.values import Properties
from stoker.resources.nova import api

PLACE = "place in the server group"

_SERVERS_SAMPLED = 200


def claims(spec: Properties, peers: Peers) -> list[Claim]:
    name = _group_of(spec)
    group = peers.get(_key(name)) if name else None
    return [Claim(PLACE, group.reference, shared=True, pooled=True)] if group else []


async def full_group(ctx: Context, spec: Properties) -> dict[str, Peer]:
    """The server's group, if it may be full."""
    if not (name := _group_of(spec)):
        return {}
    id = await ctx.lookup("server_group", name)
    group = await ctx.once(_key(id), partial(ctx.cloud.get, api.SERVER_GROUPS, id))
    if not group or "anti-affinity" not in (group.get("policy"), *group.get("policies", ())):
        return {}
    per_host = int(group.get("rules", {}).get("max_server_per_host", 1))
    hosts = await ctx.once("known hosts", partial(_known_hosts, ctx.cloud))
    if 2 * len(group["members"]) <= per_host * hosts:
        return {}
    return {_key(name): Peer("", "OS::Nova::ServerGroup", id, {})}


def _group_of(spec: Properties) -> str | None:
    hints = spec["scheduler_hints"]
    group = hints.get("group") if isinstance(hints, dict) else None
    return group if isinstance(group, str) else None


def _key(name: str) -> str:
    """A group may be given by a name, which an object of another kind may have too."""
    return f"server group {name}"


async def _known_hosts(cloud: Cloud) -> int:
    """The number of hosts that one page of the project's servers is on."""
    query = {"limit": _SERVERS_SAMPLED}
    reply = await cloud.request(api.COMPUTE, "GET", "/servers/detail", query=query)
    return max(1, len({server.get("hostId") for server in reply.json["servers"]} - {"", None}))
