"""Binds a floating IP to a port or a server: the Neutron, Nova and AWS association types.

Binding can be repeated, so there is no object to find again. Each pair of floating IP and port is
recorded before the request, and is unbound only if the floating IP is still on that port.
"""

from collections.abc import Iterable, Mapping, Set
from contextlib import suppress
from dataclasses import replace
from typing import ClassVar

from stoker.model.diagnostics import PropertyIssue
from stoker.model.errors import Duplicate, Forbidden, Gone, InUse, Invalid, NotFound, ResourceFailed
from stoker.model.facts import Claim, Fact, Need, Peer, Peers
from stoker.model.resource import Context, Harm, Health, Impact
from stoker.model.values import Properties, Value, reveal
from stoker.resources import ordering
from stoker.resources.lookup import is_uuid
from stoker.resources.neutron import (
    api,
    binding_claims,
    claim_subjects,
    port_operations,
    routing,
)
from stoker.resources.neutron.base import Networking, at_least_one, exactly_one
from stoker.resources.neutron.vpc import router_of_vpc

ROUTE_CARRIERS = (
    ordering.ROUTER_INTERFACE,
    ordering.EC2_SUBNET,
    "OS::Neutron::Router",
    "OS::Neutron::RouterGateway",
    "AWS::EC2::SubnetRouteTableAssociation",
    "AWS::EC2::VPCGatewayAttachment",
)
"""The types whose deletion a bound floating IP blocks."""


async def address_of(ctx: Context, server: str) -> tuple[str, str]:
    if (found := await port_operations.address_of_server(ctx.cloud, server)) is None:
        raise ResourceFailed(f"server {server} has no IPv4 address for a floating IP to lead to")
    return found


class Association(Networking):
    floating_ips: ClassVar[tuple[str, ...]]
    """The properties that may give the floating IP, by ID or address."""
    port: ClassVar[str] = ""
    server: ClassVar[str] = ""
    harms = {Harm.DOWNTIME}

    def _floating_ip(self, properties: Properties) -> Value:
        return next((properties[name] for name in self.floating_ips if properties[name]), None)

    def _holder(self, properties: Properties) -> Value:
        return properties.get(self.port) or properties.get(self.server)

    def _unbound(self, properties: Properties) -> Properties:
        return properties | {name: None for name in (self.port, self.server) if name}

    def needs(self, properties: Properties, peers: Peers) -> Iterable[Need]:
        where = ordering.locations_of(self._holder(properties), peers)
        return ordering.needs_to_bind(self._floating_ip(properties), where, peers)

    def provides(self, reference: Value, properties: Properties, peers: Peers) -> Iterable[Fact]:
        return [ordering.provides_floating_address(self._holder(properties), peers)]

    def claims(self, properties: Properties, peers: Peers) -> Iterable[Claim]:
        if holder := self._holder(properties):
            floating_ip = self._floating_ip(properties)
            yield from binding_claims.of_binding(floating_ip, holder, peers)
            peer = peers.get(floating_ip) if ordering.subject(floating_ip) else None
            # A floating IP that names the port itself has made this claim already.
            if not peer or peer.properties.get("port_id") != holder:
                network = peer.properties.get("floating_network") if peer else None
                yield binding_claims.exact_target(
                    network, holder, properties.get("fixed_ip_address")
                )

    def claims_to_free(
        self, properties: Properties, changed: Set[str], peers: Peers
    ) -> Iterable[Claim]:
        holder = self._holder(properties)
        return (
            binding_claims.of_forwarding(self._floating_ip(properties), holder, peers)
            if holder
            else ()
        )

    def peer_issues(self, properties: Properties, peers: Peers) -> Iterable[PropertyIssue]:
        floating_ip, holder = self._floating_ip(properties), self._holder(properties)
        peer = peers.get(floating_ip) if ordering.subject(floating_ip) else None
        if not (holder and peer and (port := peer.properties.get("port_id"))):
            return
        server = peers.get(holder) if ordering.subject(holder) else None
        if port not in (
            holder,
            *(ordering.ports_of(server.kind, server.properties) if server else ()),
        ):
            yield PropertyIssue(
                f"it binds {peer.path}, which also has a port_id, and only one binding can hold",
                self.port if properties.get(self.port) else self.server,
                f"take the port_id out of {peer.path}",
                severity="warning",
            )

    async def claim_subjects(self, ctx: Context) -> Mapping[str, Peer]:
        ports = await claim_subjects.ports(ctx, [ctx.properties.get(self.port)])
        return ports | await claim_subjects.floating_ips(ctx, [self._floating_ip(ctx.properties)])

    def give_up(self, properties: Properties, claim: Claim) -> Properties | None:
        return self._unbound(properties)

    def let_go(self, properties: Properties, other: Peer) -> Properties | None:
        ends = (self._holder(properties), self._floating_ip(properties))
        in_the_way = other.kind in ROUTE_CARRIERS or other.reference in ends
        return self._unbound(properties) if in_the_way else properties

    def impact(self, before: Properties, after: Properties, changed: Set[str]) -> Impact:
        impact = super().impact(before, after, changed)
        return replace(impact, harms={Harm.DOWNTIME}) if changed else impact

    async def create(self, ctx: Context) -> None:
        ctx.data.setdefault("bound", [])
        ctx.identify(ctx.generated_name)
        await self.update(ctx, set())

    async def update(self, ctx: Context, changed: Set[str]) -> None:
        earlier = await self._bound(ctx)
        if not self._holder(ctx.properties):
            found = await self._read(ctx, ctx.properties) if ctx.repairs else None
            if found and found["port_id"]:  # It was bound by hand, so there is no record.
                await port_operations.unbind(ctx.cloud, found["id"], found["port_id"])
            await self.delete(ctx)
            return
        floating_ip = await _id_of(ctx, self._floating_ip(ctx.properties))
        port, address = ctx.properties.get(self.port), ctx.properties.get("fixed_ip_address")
        if not port:
            port, address = await address_of(ctx, ctx.properties[self.server])
        ctx.data["bound"] = [*earlier, [floating_ip, port]]
        for other, its_port in earlier:
            if other != floating_ip:
                await self._release(ctx, other, its_port)
        await self.bind(ctx, floating_ip, port, address)
        ctx.data["bound"] = [[floating_ip, port]]

    async def bind(self, ctx: Context, floating_ip: str, port: str, address: str | None) -> None:
        await port_operations.bind(ctx.cloud, floating_ip, port, address)

    async def delete(self, ctx: Context) -> None:
        for floating_ip, port in await self._bound(ctx):
            if not _binds_itself(ctx, floating_ip, [port, self._holder(ctx.before)]):
                await self._release(ctx, floating_ip, port)
        ctx.data["bound"] = []

    async def _release(self, ctx: Context, floating_ip: str, port: str) -> None:
        # While something else waits for the floating IP or its route, it must stay unbound.
        may_bind = self._holder(ctx.properties) and not ctx.resolving_conflict
        if not (may_bind and await _bind_to_own_target(ctx, floating_ip, port)):
            await port_operations.unbind(ctx.cloud, floating_ip, port)

    async def health(self, ctx: Context) -> Health:
        return Health.HEALTHY if await self._read(ctx, ctx.properties) else Health.MISSING

    async def observe(self, ctx: Context) -> Properties:
        found, holder = await self._read(ctx, ctx.properties) or {}, self._holder_name(ctx)
        live: Properties = {holder: found.get("port_id")}
        if live[holder] and holder == self.server:
            port = await ctx.cloud.get(api.PORTS, live[holder]) or {}
            live[holder] = port.get("device_id") or port.get("id")  # It may be on no server.
        if "fixed_ip_address" in self.schema.properties:
            live["fixed_ip_address"] = found.get("fixed_ip_address")
        named = {name: ctx.properties[name] for name in self.floating_ips if ctx.properties[name]}
        return live | (named or {self.floating_ips[0]: found.get("id")})

    def wanted(self, ctx: Context) -> Properties:
        holder = self._holder_name(ctx)
        return super().wanted(ctx) | {holder: ctx.properties[holder]}

    def _holder_name(self, ctx: Context) -> str:
        return self.port if ctx.properties.get(self.port) else self.server or self.port

    async def attribute(self, ctx: Context, name: str) -> Value:
        return await self._read(ctx, ctx.properties) if name == "show" else None

    async def _read(self, ctx: Context, properties: Properties) -> Value:
        """With no properties, the physical ID is taken to be the floating IP's."""
        try:
            id = await _id_of(ctx, self._floating_ip(properties) or str(ctx.physical_id))
        except NotFound:
            return None
        return await ctx.cloud.get(api.FLOATING_IPS, id)

    async def _bound(self, ctx: Context) -> list[list[str]]:
        """The pairs that may be bound.

        An adopted association has no record, only its properties.
        """
        if "bound" in ctx.data or not ctx.physical_id:
            return list(ctx.data.get("bound", []))
        found = await self._read(ctx, ctx.before)
        id = found and found["port_id"]
        port = await ctx.cloud.get(api.PORTS, id) if id else None
        ours = port and self._holder(ctx.before) in (id, port["device_id"])
        return [[found["id"], id]] if ours else []


def _binds_itself(ctx: Context, floating_ip: str, holders: list[Value]) -> bool:
    """Whether the floating IP's own properties ask for this binding too."""
    own = _own_properties(ctx, floating_ip)
    target = own.get("port_id") or own.get("InstanceId")
    return bool(target) and target in holders


async def _bind_to_own_target(ctx: Context, floating_ip: str, leaving: str) -> bool:
    """Move a floating IP from a port to the target that its own properties give, if it can be."""
    own = _own_properties(ctx, floating_ip)
    target = (own["port_id"], own.get("fixed_ip_address")) if own.get("port_id") else None
    if server := own.get("InstanceId"):
        target = await port_operations.address_of_server(ctx.cloud, server)
    found = await ctx.cloud.get(api.FLOATING_IPS, floating_ip) if target else None
    if target and found and found["port_id"] == leaving:
        # A target that is gone or taken must not keep the association from being deleted.
        with suppress(Gone, Invalid, InUse, Duplicate, Forbidden):
            await port_operations.bind(ctx.cloud, floating_ip, *target)
            return True
    return False


def _own_properties(ctx: Context, floating_ip: str) -> Properties:
    own = ctx.peer(floating_ip)
    return {} if own is None or own.external else reveal(own.properties)


async def _id_of(ctx: Context, floating_ip: str) -> str:
    return floating_ip if is_uuid(floating_ip) else await ctx.lookup("floating_ip", floating_ip)


class NeutronAssociation(Association):
    floating_ips = ("floatingip_id",)
    port = "port_id"


class NovaAssociation(Association):
    floating_ips = ("floating_ip",)
    server = "server_id"


class ElasticAssociation(Association):
    floating_ips = ("AllocationId", "EIP")
    port = "NetworkInterfaceId"
    server = "InstanceId"

    def property_issues(self, properties: Properties) -> Iterable[PropertyIssue]:
        yield from exactly_one(properties, "EIP", "AllocationId")
        yield from at_least_one(properties, "InstanceId", "NetworkInterfaceId")

    async def bind(self, ctx: Context, floating_ip: str, port: str, address: str | None) -> None:
        # As in Heat, a VPC's own router gets its gateway when an address first needs one.
        found = await ctx.cloud.get(api.PORTS, port)
        router = await router_of_vpc(ctx.cloud, found["network_id"]) if found else None
        if router and not routing.gateway_network(router):
            allocated = await self._read(ctx, ctx.properties) or {}
            gateway = {"network_id": allocated.get("floating_network_id")}
            await routing.set_gateway(ctx, router["id"], gateway)
        await super().bind(ctx, floating_ip, port, address)
