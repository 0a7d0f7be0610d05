"""Reads a stack's networking objects and those that they lead to, and no more of the project.

Use a cloud that shares its reads with the plan, so that the stack's own objects cost no request.
"""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from stoker.cloud.listings import chunked
from stoker.model.cloud import Cloud, Json, Query
from stoker.model.errors import CloudError, Forbidden, Gone
from stoker.model.values import Value
from stoker.preview.kinds import CHILD_KINDS, KINDS
from stoker.preview.project import Project
from stoker.preview.reach.addresses import Address, is_private, is_stand_in, parse_range
from stoker.preview.reach.topology import is_interface
from stoker.resources.neutron.api import NETWORK, PORTS

MOST_NEIGHBOURS = 100
"""The most ports outside the stack that are read because a change affects them."""


class Want(NamedTuple):
    """The objects of a kind that have a value in a field. The field "" means all of the kind."""

    kind: str
    field: str
    value: Value


class Surroundings:
    def __init__(self, cloud: Cloud) -> None:
        self._cloud = cloud
        self.project = Project(cloud.project_id)
        self._asked: set[Want] = set()

    @property
    def searched(self) -> set[str]:
        return {want.value[1] for want in self._asked if want.field == "address"}

    async def read(self, wants: Iterable[Want]) -> bool:
        """Read the objects, and those that they lead to. Returns whether any want was new."""
        pending = set(wants) - self._asked
        is_new = bool(pending)
        while pending:
            self._asked |= pending
            values = defaultdict(list)
            for want in sorted(pending, key=str):
                values[want.kind, want.field].append(want.value)
            readings = (self._noting(key[0], self._read(*key, values[key])) for key in values)
            await asyncio.gather(*readings)
            pending = self.unasked(self.project)
        return is_new

    def unasked(self, project: Project, addresses: Sequence[str] = ()) -> set[Want]:
        """The next objects to read. A search comes last, as a link may make it unnecessary."""
        for wants in (_linked(project), _searches(project, addresses)):
            if pending := {want for want in wants if _is_real(want)} - self._asked:
                return pending
        return set()

    async def read_neighbours(self, field: str, ids: Sequence[str]) -> bool:
        """Read the ports that have one of these groups or networks. False if there are too many."""
        wanted = set(ids)

        def is_affected(port: Json) -> bool:
            value = port.get(field) or ()
            return not wanted.isdisjoint([value] if isinstance(value, str) else value)

        limit = MOST_NEIGHBOURS + sum(map(is_affected, self.project.of("port")))
        for chunk in chunked(sorted(wanted)):
            try:
                query = {field: list(chunk), "limit": limit + 1}
                reply = await self._cloud.request(NETWORK, "GET", PORTS.path, query=query)
            except CloudError:
                return False
            self.project.add_all("port", filter(is_affected, reply.json["ports"]))
            if len(reply.json["ports"]) > limit:
                return False
        return True

    async def _noting(self, kind: str, reading: Awaitable[None]) -> None:
        try:
            await reading
        except CloudError as error:
            self.project.unread[kind] = error.message

    async def _read(self, kind: str, field: str, values: list[Value]) -> None:
        if kind in CHILD_KINDS:
            await asyncio.gather(*(self._read_children(kind, parent) for parent in values))
            return
        cloud, collection = self._cloud, KINDS[kind].collection
        if not cloud.endpoint(collection.service):
            return
        extension = KINDS[kind].extension
        if field != "id" and extension and not await cloud.supports(NETWORK, extension):
            return
        if field == "id":
            found = await asyncio.gather(*(self._get(kind, id) for id in values))
            self.project.add_all(kind, filter(None, found))
            return
        listings = (cloud.list(collection, query) for query in self._queries(kind, field, values))
        listed = [body for listing in await asyncio.gather(*listings) for body in listing]
        if field not in ("", "address"):
            wanted = set(values)
            listed = [body for body in listed if body.get(field) in wanted]
        # The order of a device's ports decides which address is its first.
        listed.sort(key=lambda body: (body.get("created_at") or "", body["id"]))
        self.project.add_all(kind, listed)

    async def _get(self, kind: str, id: str) -> Json | None:
        with suppress(
            Forbidden
        ):  # Another project's object. The model reports it where it matters.
            return await self._cloud.get(KINDS[kind].collection, id)
        return None

    def _queries(self, kind: str, field: str, values: list[Value]) -> Iterator[Query]:
        own = {"project_id": self.project.id}
        if not field:
            yield own if "admin" in self._cloud.roles else {}
        elif field == "device_id":  # The plan has made the same queries.
            yield from ({field: id} for id in values)
        elif field == "address":
            for chunk in chunked(values):
                places: Sequence[Value] = chunk
                networks = sorted({network for network, _ in places})
                addresses = sorted({f"ip_address={address}" for _, address in places})
                yield {"network_id": networks, "fixed_ips": addresses}
        else:
            yield from (
                {field: list(chunk)} | (own if field == "name" else {}) for chunk in chunked(values)
            )

    async def _read_children(self, kind: str, parent: str) -> None:
        child = CHILD_KINDS[kind]
        with suppress(Gone):
            listed = await self._cloud.list(child.collection(parent))
            self.project.add_all(kind, (body | {child.parent_key: parent} for body in listed))


def _is_real(want: Want) -> bool:
    values = want.value if isinstance(want.value, tuple) else [want.value]
    return all(value is not None and not is_stand_in(value) for value in values)


def _linked(project: Project) -> Iterator[Want]:
    """The objects that the project's objects name."""
    for kind, id in _named(project):
        if not project.get(kind, id):
            yield Want(kind, "id", id)
    for router in project.of("router"):
        yield Want("port", "device_id", router["id"])
    for kind in ("port forwarding", "pool member"):
        child = CHILD_KINDS[kind]
        for parent in project.of(child.parent):
            if not is_stand_in(parent["id"]) and _may_have_children(parent):
                yield Want(kind, child.parent_key, parent["id"])
    if project.of("VPN service"):
        yield Want("VPN connection", "", "")


def _may_have_children(parent: Json) -> bool:
    return bool(parent.get("members") or (parent.get("router_id") and not parent["port_id"]))


def _named(project: Project) -> Iterator[tuple[str, str | None]]:
    for port in project.of("port"):
        if is_interface(port):
            yield "router", port["device_id"]
        elif port["device_owner"].startswith("network:"):
            continue
        else:
            yield "network", port["network_id"]
            if not port["device_owner"].startswith("Octavia"):
                yield from (("security group", id) for id in port.get("security_groups") or ())
        yield from (("subnet", fixed["subnet_id"]) for fixed in port["fixed_ips"])
    for group in project.of("security group"):
        for rule in group["security_group_rules"]:
            yield "address group", rule.get("remote_address_group_id")
    balancers = project.of("load balancer")
    vip_ports = {balancer["vip_port_id"] for balancer in balancers}
    for floating in project.of("floating IP"):
        yield "router", floating["router_id"]
        yield "port", None if floating["port_id"] in vip_ports else floating["port_id"]
    yield from (("port", one["internal_port_id"]) for one in project.of("port forwarding"))
    for balancer in balancers:
        yield "subnet", balancer["vip_subnet_id"]
        yield "network", balancer["vip_network_id"]
        yield from (("listener", entry["id"]) for entry in balancer["listeners"])
    for listener in project.of("listener"):
        yield "pool", listener.get("default_pool_id")
        yield from (("L7 policy", entry["id"]) for entry in listener.get("l7policies") or ())
    for part in (*project.of("listener"), *project.of("pool")):
        yield from (("load balancer", entry["id"]) for entry in part.get("loadbalancers") or ())
    for policy in project.of("L7 policy"):
        yield "listener", policy["listener_id"]
        yield "pool", policy.get("redirect_pool_id")
    yield from (("subnet", member.get("subnet_id")) for member in project.of("pool member"))
    for chain in project.of("port chain"):
        yield from (("flow classifier", id) for id in chain.get("flow_classifiers") or ())


def _searches(project: Project, addresses: Sequence[str]) -> Iterator[Want]:
    """The objects that name the project's objects, or that have an address which those name."""
    ports, balancers = project.of("port"), project.of("load balancer")
    hosts = [port["id"] for port in ports if not port["device_owner"].startswith("network:")]
    hosts += [balancer["vip_port_id"] for balancer in balancers]
    if not hosts:
        return
    if any(not is_stand_in(port["id"]) for port in ports):
        yield from (Want(kind, "", "") for kind in ("firewall group", "port chain"))
    if _may_use_vpn(project, addresses):
        yield Want("VPN service", "", "")
    bound = {floating["port_id"] for floating in project.of("floating IP")}
    yield from (Want("floating IP", "port_id", id) for id in hosts if id not in bound)
    held = {(port["network_id"], at["ip_address"]) for port in ports for at in port["fixed_ips"]}
    held |= {(balancer["vip_network_id"], balancer["vip_address"]) for balancer in balancers}
    known = {address for _, address in held}
    hops = [route["nexthop"] for one in project.of("router") for route in one.get("routes") or ()]
    members = [member["address"] for member in project.of("pool member")]
    anywhere = [
        Address.of(one) for one in {*addresses, *hops, *members} - known if parse_range(one)
    ]
    places = [
        (port["network_id"], pair["ip_address"])
        for port in ports
        for pair in port.get("allowed_address_pairs") or ()
        if "/" not in pair["ip_address"]
    ]
    for subnet in project.of("subnet"):
        if not (project.get("network", subnet["network_id"]) or {}).get("router:external"):
            wanted = [
                subnet["gateway_ip"],
                *(r["nexthop"] for r in subnet.get("host_routes") or ()),
            ]
            wanted += [address.text for address in anywhere if address.within(subnet["cidr"])]
            places += [(subnet["network_id"], address) for address in wanted]
    yield from (Want("port", "address", place) for place in places if place not in held)


def _may_use_vpn(project: Project, addresses: Sequence[str]) -> bool:
    """Whether any question can be about an address that is neither public nor behind one router."""
    routers, groups = project.of("router"), project.of("security group")
    prefixes = (r.get("remote_ip_prefix") for one in groups for r in one["security_group_rules"])
    ranges = (parse_range(prefix) for prefix in prefixes if isinstance(prefix, str))
    return any(not is_stand_in(router["id"]) for router in routers) and (
        len(routers) > 1 or bool(addresses) or any(one and is_private(one) for one in ranges)
    )
