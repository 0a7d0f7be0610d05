"""What stacks have inside objects that are not theirs, and would lose with those.

A listener in a shared load balancer is one, and so is a record in a shared zone. Each becomes an
item that follows its host, so that sparing it spares the host.
"""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

from stoker.model.cloud import Cloud, Collection, Json
from stoker.model.errors import CloudError, Forbidden
from stoker.resources.designate.zone import DNS, RECORD_SET
from stoker.resources.neutron import api as neutron
from stoker.resources.octavia import api as octavia
from stoker.sweep.graph import DependencyGraph
from stoker.sweep.inventory import ProjectInventory
from stoker.sweep.kinds import BALANCER_PART, NETWORK_PART, ROUTE, Item
from stoker.sweep.owners import HEAT_STACK, Owner, Owners

_RECORD_SETS = Collection(DNS, "/recordsets", None, "recordsets")
_JOINED = ("server", "volume", "port", "floating IP", "router")


class _Part(NamedTuple):
    kind: str
    body: Json
    host_id: str


async def add_lodgers(
    cloud: Cloud, web: DependencyGraph, owners: Owners, *, but_for: str | None
) -> None:
    """`but_for` is the ID of a stack that is being deleted."""
    survey = web.survey

    async def look_in(kind: str, parts: str, find: Callable[[], Awaitable[list[_Part]]]) -> None:
        if not survey.of(kind) or parts in survey.unread:
            return
        try:
            for part in await find():
                lodge(part, owners.of_id(part.body["id"]), survey.get(kind, part.host_id))
        except CloudError as error:
            survey.unread[parts] = error.message

    def lodge(part: _Part, owner: Owner | None, host: Item | None) -> None:
        if owner and host and owner.id != but_for and owners.of(host) is not owner:
            name = part.body.get("name") or ""
            item = survey.add(Item(part.kind, part.body["id"], name, host.project))
            owners.claim(item, owner)
            web.ends_with(item, host, vital=False)
            web.protects(item, host)

    if not owners.stacks:
        return
    await asyncio.gather(
        look_in("load balancer", BALANCER_PART, lambda: _balancer_parts(cloud, survey)),
        look_in("zone", RECORD_SET, lambda: _record_sets(cloud)),
        look_in("network", NETWORK_PART, lambda: _network_parts(cloud)),
    )
    for group in survey.of("security group"):
        for rule in group.body.get("security_group_rules") or ():
            owner = owners.of_id(rule["id"]) or owners.of(group)
            for id in filter(None, (group.id, rule.get("remote_group_id"))):
                part = _Part("security group rule", rule, id)
                lodge(part, owner, survey.get("security group", id))
    for address in survey.of("floating IP"):
        # Heat does not list a resource's properties, so the binding counts as the stack's.
        if (owner := owners.of(address)) and owner.kind == HEAT_STACK:
            web.protects(address, survey.get("port", address.body["port_id"]))
    for owner in owners.stacks:
        for name, ends in owner.links.items():
            for host in _joined(survey, ends):
                body = {"id": f"{owner.name}/{name}"}
                lodge(_Part("stack resource", body, host.id), owner, host)


def _joined(survey: ProjectInventory, ends: set[str]) -> Iterator[Item]:
    found = [item for kind in _JOINED for id in ends if (item := survey.get(kind, id))]
    yield from found
    yield from (each for each in survey.of("floating IP") if each.name in ends)
    # Heat knows an attachment by its volume alone, and a set of routes by its router.
    is_vague = len(ends) == 1
    for route in survey.of(ROUTE):
        if route.body["router"] in ends and (is_vague or ends >= {*route.body["route"].values()}):
            yield route
    for volume in (each for each in found if is_vague and each.kind == "volume"):
        servers = (survey.get("server", each["server_id"]) for each in volume.body["attachments"])
        yield from filter(None, servers)


async def _balancer_parts(cloud: Cloud, survey: ProjectInventory) -> list[_Part]:
    own = {"project_id": cloud.project_id}
    pools, policies = await asyncio.gather(
        cloud.list(octavia.POOLS, own), cloud.list(octavia.POLICIES, own)
    )
    above = {e["id"]: lb.id for lb in survey.of("load balancer") for e in lb.body["listeners"]}
    parts = [_Part("listener", {"id": id}, balancer) for id, balancer in above.items()]
    for pool in pools:
        for balancer in (each["id"] for each in pool["loadbalancers"]):
            parts.append(_Part("pool", pool, balancer))
            parts += [_Part("pool member", each, balancer) for each in pool["members"]]
            if monitor := pool.get("healthmonitor_id"):
                parts.append(_Part("health monitor", {"id": monitor}, balancer))
    for policy in policies:
        balancer = above.get(policy["listener_id"], "")
        parts.append(_Part("L7 policy", policy, balancer))
        parts += [_Part("L7 rule", each, balancer) for each in policy["rules"]]
    return parts


async def _record_sets(cloud: Cloud) -> list[_Part]:
    return [_Part(RECORD_SET, each, each["zone_id"]) for each in await cloud.list(_RECORD_SETS)]


async def _network_parts(cloud: Cloud) -> list[_Part]:
    parts = []
    for kind, among, extension, key in (
        ("segment", neutron.SEGMENTS, "segment", "network_id"),
        ("RBAC policy", neutron.RBAC_POLICIES, "rbac-policies", "object_id"),
    ):
        with suppress(Forbidden):  # Segments are for admins.
            if await cloud.supports(neutron.NETWORK, extension):
                parts += [_Part(kind, each, each[key]) for each in await cloud.list(among)]
    return parts
