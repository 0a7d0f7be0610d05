"""Finds the child objects that stacks have inside objects which they do not own.

Examples are a listener in a shared load balancer and a record in a shared zone. Deleting the host
would delete the child, so each child becomes an item that keeps its host.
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
from stoker.sweep.owners import HEAT_STACK, OwnerIndex, OwningStack

RECORD_SETS = Collection(DNS, "/recordsets", None, "recordsets")
_LINKED_KINDS = ("server", "volume", "port", "floating IP", "router")


class _Part(NamedTuple):
    kind: str
    body: Json
    host_id: str


async def add_stack_children(
    cloud: Cloud, graph: DependencyGraph, owners: OwnerIndex, *, ignored_stack_id: str | None
) -> None:
    """`but_for` is the ID of a stack that is being deleted."""
    inventory = graph.inventory

    async def add_children_of(
        kind: str, parts: str, find: Callable[[], Awaitable[list[_Part]]]
    ) -> None:
        if not inventory.of(kind) or parts in inventory.unread:
            return
        try:
            for part in await find():
                add_child(part, owners.of_id(part.body["id"]), inventory.get(kind, part.host_id))
        except CloudError as error:
            inventory.unread[parts] = error.message

    def add_child(part: _Part, owner: OwningStack | None, host: Item | None) -> None:
        if owner and host and owner.id != ignored_stack_id and owners.of(host) is not owner:
            name = part.body.get("name") or ""
            item = inventory.add(Item(part.kind, part.body["id"], name, host.project))
            owners.claim(item, owner)
            graph.removed_with_parent(item, host, vital=False)
            graph.protects(item, host)

    if not owners.stacks:
        return
    await asyncio.gather(
        add_children_of("load balancer", BALANCER_PART, lambda: _balancer_parts(cloud, inventory)),
        add_children_of("zone", RECORD_SET, lambda: _record_sets(cloud)),
        add_children_of("network", NETWORK_PART, lambda: _network_parts(cloud)),
    )
    for group in inventory.of("security group"):
        for rule in group.body.get("security_group_rules") or ():
            owner = owners.of_id(rule["id"]) or owners.of(group)
            for id in filter(None, (group.id, rule.get("remote_group_id"))):
                part = _Part("security group rule", rule, id)
                add_child(part, owner, inventory.get("security group", id))
    for address in inventory.of("floating IP"):
        # Heat does not list a resource's properties, so the binding counts as the stack's.
        if (owner := owners.of(address)) and owner.kind == HEAT_STACK:
            graph.protects(address, inventory.get("port", address.body["port_id"]))
    for owner in owners.stacks:
        for name, ends in owner.links.items():
            for host in _linked_items(inventory, ends):
                body = {"id": f"{owner.name}/{name}"}
                add_child(_Part("stack resource", body, host.id), owner, host)


def _linked_items(inventory: ProjectInventory, ends: set[str]) -> Iterator[Item]:
    linked = [item for kind in _LINKED_KINDS for id in ends if (item := inventory.get(kind, id))]
    yield from linked
    yield from (address for address in inventory.of("floating IP") if address.name in ends)
    # Heat identifies an attachment by its volume only, and a set of routes by its router only.
    has_one_end = len(ends) == 1
    for route in inventory.of(ROUTE):
        if route.body["router"] in ends and (
            has_one_end or ends >= {*route.body["route"].values()}
        ):
            yield route
    for volume in (item for item in linked if has_one_end and item.kind == "volume"):
        servers = (
            inventory.get("server", attachment["server_id"])
            for attachment in volume.body["attachments"]
        )
        yield from filter(None, servers)


async def _balancer_parts(cloud: Cloud, inventory: ProjectInventory) -> list[_Part]:
    own = {"project_id": cloud.project_id}
    pools, policies = await asyncio.gather(
        cloud.list(octavia.POOLS, own), cloud.list(octavia.POLICIES, own)
    )
    balancer_of_listener = {
        listener["id"]: lb.id
        for lb in inventory.of("load balancer")
        for listener in lb.body["listeners"]
    }
    parts = [
        _Part("listener", {"id": id}, balancer) for id, balancer in balancer_of_listener.items()
    ]
    for pool in pools:
        for balancer in (ref["id"] for ref in pool["loadbalancers"]):
            parts.append(_Part("pool", pool, balancer))
            parts += [_Part("pool member", member, balancer) for member in pool["members"]]
            if monitor := pool.get("healthmonitor_id"):
                parts.append(_Part("health monitor", {"id": monitor}, balancer))
    for policy in policies:
        balancer = balancer_of_listener.get(policy["listener_id"], "")
        parts.append(_Part("L7 policy", policy, balancer))
        parts += [_Part("L7 rule", rule, balancer) for rule in policy["rules"]]
    return parts


async def _record_sets(cloud: Cloud) -> list[_Part]:
    return [
        _Part(RECORD_SET, record_set, record_set["zone_id"])
        for record_set in await cloud.list(RECORD_SETS)
    ]


async def _network_parts(cloud: Cloud) -> list[_Part]:
    parts = []
    for kind, among, extension, key in (
        ("segment", neutron.SEGMENTS, "segment", "network_id"),
        ("RBAC policy", neutron.RBAC_POLICIES, "rbac-policies", "object_id"),
    ):
        with suppress(Forbidden):  # Segments are for admins.
            if await cloud.supports(neutron.NETWORK, extension):
                parts += [_Part(kind, body, body[key]) for body in await cloud.list(among)]
    return parts
