"""A server's place in an anti-affinity group, which is a claim when the group may be full.

Nova does not tell a project how many hosts it has. So a group counts as full unless the project's
servers show enough hosts for every member and a replacement of each.
"""

import asyncio
import re
from functools import partial

from stoker.model.cloud import Cloud, Json
from stoker.model.errors import ResourceFailed, StokerError
from stoker.model.facts import Claim, Peer, Peers
from stoker.model.resource import Context
from stoker.model.values import Properties
from stoker.resources.nova import api

PLACE = "place in the server group"

_SERVERS_SAMPLED = 200
_EXPLAINING_SECONDS = 10.0
# Members that are scheduled together can pick one host, and then use up their retries.
_NO_HOST = re.compile("no valid host|exhausted all hosts|exceeded max", re.IGNORECASE)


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
    if not group or not _has_policy(group, "anti-affinity"):
        return {}
    per_host = _most_per_host(group)
    hosts = await ctx.once("known hosts", partial(_known_hosts, ctx.cloud))
    if 2 * len(group["members"]) <= per_host * hosts:
        return {}
    return {_key(name): Peer("", "OS::Nova::ServerGroup", id, {})}


async def explain_no_host(ctx: Context, spec: Properties, server: Json) -> None:
    """Raise `ResourceFailed` if the scheduler found no host for a member of a strict group."""
    name, fault = _group_of(spec), api.fault_of(server)
    if server["status"] != "ERROR" or not name or not _NO_HOST.search(fault):
        return
    try:
        async with asyncio.timeout(_EXPLAINING_SECONDS):
            group = await ctx.cloud.get(api.SERVER_GROUPS, await ctx.lookup("server_group", name))
    except (StokerError, TimeoutError):
        return
    if group and _has_policy(group, "anti-affinity"):
        policy, effect = "anti-affinity", f"allows {_most_per_host(group)} of them on each host"
    elif group and _has_policy(group, "affinity"):
        policy, effect = "affinity", "keeps them all on one host"
    else:
        return
    others = len(set(group["members"]) - {server["id"]})
    raise ResourceFailed(
        f"server {server['id']} went to ERROR{fault.rstrip('. ')}. It is in the {policy} group "
        f"{group['name']} ({group['id']}), which has {others} other "
        f"{'member' if others == 1 else 'members'} and {effect}",
        hint=f"If the cloud has too few hosts, use the policy soft-{policy}, or fewer members.",
    )


def _has_policy(group: Json, policy: str) -> bool:
    return policy in (group.get("policy"), *group.get("policies", ()))


def _most_per_host(group: Json) -> int:
    return int(group.get("rules", {}).get("max_server_per_host", 1))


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
