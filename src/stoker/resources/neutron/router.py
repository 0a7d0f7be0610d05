"""Routers, and their links to subnets and to an external network."""

from collections.abc import Iterable, Iterator, Mapping, Set
from contextlib import suppress
from dataclasses import replace
from ipaddress import ip_network

from stoker.model.cloud import Json
from stoker.model.diagnostics import PropertyIssue
from stoker.model.errors import Blocked, Blocker, Gone, ResourceFailed
from stoker.model.facts import Claim, Fact, Need, Peer, Peers
from stoker.model.resource import Context, Harm, Impact
from stoker.model.values import Properties, Unknown, Value, reveal
from stoker.resources import ordering
from stoker.resources.bodies import compact, present
from stoker.resources.compare import Range, as_range
from stoker.resources.link import LinkType
from stoker.resources.neutron import addons, api, blockers, claim_subjects, routing
from stoker.resources.neutron.agents import L3
from stoker.resources.neutron.base import (
    UP_OR_DOWN,
    Networking,
    NeutronType,
    at_most_one,
    exactly_one,
)
from stoker.resources.neutron.subnet import gateway_of

GATEWAY = "external_gateway_info"

_RANGE_ON_ROUTER = "address range on a router"
_EVERY_RANGE = [ip_network("0.0.0.0/0"), ip_network("::/0")]


class RouterBase(NeutronType):
    collection = api.ROUTERS
    extension = "router"
    ready = UP_OR_DOWN
    quota = "router"
    harms = {Harm.DOWNTIME}

    async def blockers(self, ctx: Context) -> Iterable[Blocker]:
        ports = await routing.interfaces(ctx.cloud, self.object_id(ctx))
        return [*await blockers.holders(ctx, ports), *await super().blockers(ctx)]


class Router(RouterBase):
    unsent = {"l3_agent_id", "l3_agent_ids"}
    named_as = ("router", "name")

    def normalise(self, properties: Properties) -> Properties:
        properties = super().normalise(properties)
        if properties["l3_agent_id"] and not properties["l3_agent_ids"]:
            return properties | {"l3_agent_id": None, "l3_agent_ids": [properties["l3_agent_id"]]}
        return properties

    def property_issues(self, properties: Properties) -> Iterable[PropertyIssue]:
        yield from at_most_one(properties, "l3_agent_id", "l3_agent_ids")
        if properties["distributed"] is True:
            yield from at_most_one(properties, "distributed", "l3_agent_ids")
        agents = properties["l3_agent_ids"]
        if not properties["ha"] and isinstance(agents, list) and len(agents) > 1:
            yield PropertyIssue("only a router with ha can have several agents", "l3_agent_ids")

    def encode(self, name: str, value: Value) -> Json:
        if name != GATEWAY:
            return super().encode(name, value)
        gateway = compact(value, network="network_id")
        if addresses := gateway.pop("external_fixed_ips", None):
            gateway["external_fixed_ips"] = [
                compact(entry, subnet="subnet_id") for entry in addresses
            ]
        return {name: gateway if "network_id" in gateway else {}}

    def needs(self, properties: Properties, peers: Peers) -> Iterable[Need]:
        return _gateway_needs(network) if (network := _external(properties)) else ()

    def provides(self, reference: Value, properties: Properties, peers: Peers) -> Iterable[Fact]:
        if network := _external(properties):
            yield ordering.gateway(reference)
            yield ordering.gateway_to(network)

    def claims(self, properties: Properties, peers: Peers) -> Iterable[Claim]:
        if isinstance(gateway := properties[GATEWAY], dict):
            for entry in ordering.entries(gateway.get("external_fixed_ips")):
                if entry.get("ip_address"):
                    yield ordering.address_claim(gateway["network"], entry["ip_address"])

    def give_up(self, properties: Properties, claim: Claim) -> Properties | None:
        return properties | {GATEWAY: None}

    def let_go(self, properties: Properties, other: Peer) -> Properties | None:
        if other.kind == ordering.SUBNET and other.properties["network"] == _external(properties):
            return properties | {GATEWAY: None}
        return super().let_go(properties, other)

    def impact(self, before: Properties, after: Properties, changed: Set[str]) -> Impact:
        impact = super().impact(before, after, changed)
        if GATEWAY in changed and before[GATEWAY]:
            moved = _external(before) != _external(after)
            return replace(impact, harms={Harm.DOWNTIME, Harm.NEW_ADDRESS} if moved else set())
        return impact

    async def preflight(self, ctx: Context) -> Iterable[PropertyIssue]:
        issues, network = list(await super().preflight(ctx)), _external(ctx.before)
        wanted = _external(ctx.properties)
        router, planned = ctx.physical_id, ctx.planned_peers
        if not (router and network) or wanted == network or isinstance(wanted, Unknown):
            return issues
        if not wanted and planned.having("OS::Neutron::RouterGateway", "router_id", router):
            return issues
        bound = await api.having(ctx.cloud, api.FLOATING_IPS, router_id=router)
        outcome = f"its gateway would {'move' if wanted else 'be removed'}"
        if foreign := routing.foreign_floating_ips(ctx, bound):
            blocked = Blocked(foreign)
            message = f"{outcome}, but is {blocked.message}"
            issues.append(PropertyIssue(message, GATEWAY, blocked.hint))
        if not wanted and (paths := [path for ip in bound if (path := _still_bound(ctx, ip))]):
            message = f"{outcome}, but is still used by {', '.join(sorted(paths))}"
            advice = "keep the gateway, or unbind the floating IPs in the same update"
            issues.append(PropertyIssue(message, GATEWAY, advice))
        return issues

    async def update(self, ctx: Context, changed: Set[str]) -> None:
        if GATEWAY in changed:
            network = routing.gateway_network(await self.current(ctx, fresh=True))
            if not ctx.properties[GATEWAY] and ctx.peer(f"{ctx.physical_id}:{network}"):
                changed = changed - {GATEWAY}  # A RouterGateway now owns it.
            elif network not in (None, _external(ctx.properties)):
                await routing.unbind_before_gateway_change(ctx, self.object_id(ctx))
        await super().update(ctx, changed)
        if GATEWAY in changed and (network := _external(ctx.properties)):
            await routing.restore_bindings(ctx, ctx.data, network)
            ctx.data.pop("parked", None)

    async def follow_up(self, ctx: Context, changed: Set[str] | None) -> None:
        await super().follow_up(ctx, changed)
        agents = ctx.properties["l3_agent_ids"]
        if agents if changed is None else "l3_agent_ids" in changed:
            await L3.place(ctx.cloud, self.object_id(ctx), agents or [])

    async def observe(self, ctx: Context) -> Properties:
        live = await super().observe(ctx)
        if ctx.properties["l3_agent_ids"]:  # Only admins may list agents.
            live["l3_agent_ids"] = await L3.hosts(ctx.cloud, self.object_id(ctx))
        return live

    def wanted(self, ctx: Context) -> Properties:
        return super().wanted(ctx) | present(l3_agent_ids=ctx.properties["l3_agent_ids"])


def _external(properties: Properties) -> Value:
    """The network that a router's properties give it a gateway to."""
    gateway, specs = properties.get(GATEWAY), properties.get("value_specs")
    if not gateway and isinstance(specs, dict):
        gateway = specs.get(GATEWAY)
    if isinstance(gateway, dict):
        return gateway.get("network") or gateway.get("network_id")
    return gateway if isinstance(gateway, Unknown) else None


def _still_bound(ctx: Context, floating_ip: Json) -> str | None:
    """The floating IP's path, if the template keeps it on its port, behind this router."""
    planned, id, port = ctx.planned_peers, floating_ip["id"], floating_ip["port_id"]
    if not (own := planned.get(id)):
        return None
    stays = routing.is_wanted(planned, id, routing.port_of(floating_ip))
    subnets = set(_subnet_ids({"subnet": None, "port": port}, planned))
    behind = subnets and subnets <= set(subnets_on(str(ctx.physical_id), planned))
    return own.path if stays and behind else None


def _gateway_needs(network: Value) -> Iterator[Need]:
    yield from ordering.needs_subnets([ordering.Location(ordering.subject(network))], "a gateway")
    yield Need(ordering.access_to(network), "a gateway needs its network to be external")


class RouterInterface(Networking, LinkType):
    extension = "router"
    noun = "router interface"
    key_properties = ("router", "subnet", "port")
    id_pattern = r"(?P<router>[^:]+):(?:subnet_id=(?P<subnet>.+)|port_id=(?P<port>.+))"
    harms = {Harm.DOWNTIME}

    def property_issues(self, properties: Properties) -> Iterable[PropertyIssue]:
        return exactly_one(properties, "subnet", "port")

    def provides(self, reference: Value, properties: Properties, peers: Peers) -> Iterable[Fact]:
        yield ordering.interfaces_of(properties["router"])
        if properties["subnet"]:
            yield ordering.gateway_address(properties["subnet"])
        for where in _locations(properties, peers):
            yield ordering.routes_of(where.network)
            yield from map(ordering.route, ordering.subnets_at(where, peers) or [None])

    def claims(self, properties: Properties, peers: Peers) -> Iterable[Claim]:
        if properties["subnet"]:
            yield Claim("gateway address", properties["subnet"])
            own = peers.get(properties["subnet"])
            if own and (address := gateway_of(own.properties)):
                yield ordering.address_claim_on(properties["subnet"], address, peers)
        else:
            yield ordering.port_claim(properties["port"])
        yield from map(ordering.router_claim, _subnet_ids(properties, peers))
        for where in _locations(properties, peers):
            # A range that the port only may have must not count as a collision with a kept range.
            is_uncertain = where.subnet is None
            for cidr in _possible_ranges(where, peers):
                yield Claim(_RANGE_ON_ROUTER, properties["router"], cidr, shared=is_uncertain)

    async def claim_subjects(self, ctx: Context) -> Mapping[str, Peer]:
        return await claim_subjects.subnets(ctx, [ctx.properties["subnet"]])

    def connects(self, reference: Value, properties: Properties, peers: Peers) -> Iterable[str]:
        return _subnet_ids(properties, peers)

    def takes_along(self, properties: Properties) -> Iterable[Value]:
        return [properties["port"]] if properties["port"] else ()

    def lock(self, properties: Properties, peers: Peers) -> str | None:
        # The IPv6 subnets of a network share one port, whose addresses each request rewrites.
        shared = any(
            subnet.properties.get("ip_version") == 6 for subnet in _subnets(properties, peers)
        )
        return properties["router"] if shared and isinstance(properties["router"], str) else None

    async def preflight(self, ctx: Context) -> Iterable[PropertyIssue]:
        issues, port = list(await super().preflight(ctx)), ctx.properties["port"]
        if ctx.physical_id or not isinstance(port, str):
            return issues
        is_foreign = not (peer := ctx.peer(port)) or peer.external
        if is_foreign and any(peer.reference for peer in ctx.peers.having(self.name, "port", port)):
            message = (
                "Neutron deletes a port with its interface, and the stack cannot make this one"
            )
            issues.append(
                PropertyIssue(message, "port", "give another port, or one of the stack's own")
            )
        return issues

    async def quota_usage(self, ctx: Context) -> dict[tuple[str, str], int]:
        return {(api.NETWORK, "port"): 1} if ctx.properties["subnet"] else {}

    async def locate(self, ctx: Context, key: Json) -> str | None:
        if key["subnet"]:
            found = await routing.has_interface(ctx, key["router"], key["subnet"])
        else:
            port = await ctx.cloud.get(api.PORTS, key["port"])
            found = port is not None and port["device_id"] == key["router"]
        return _interface_id(key) if found else None

    async def join(self, ctx: Context) -> str:
        key = self.key(ctx)
        if key["port"] and not await ctx.cloud.get(api.PORTS, key["port"]):
            raise ResourceFailed(
                f"port {key['port']} no longer exists: Neutron deletes a port with its interface",
                hint="`stoker up` makes the port again.",
            )
        await routing.add_interface(ctx, key["router"], _target(key))
        return _interface_id(key)

    async def undo(self, ctx: Context, key: Json) -> None:
        """Neutron itself checks that the router still has this interface."""
        with suppress(Gone):
            await routing.remove_interface(ctx, key["router"], _target(key))

    async def blockers(self, ctx: Context) -> Iterable[Blocker]:
        key = self.key(ctx)
        subnets = await routing.subnets_behind(ctx.cloud, _target(key))
        return await routing.interface_blockers(ctx, key["router"], subnets)

    async def implicit_parts(self, ctx: Context, kind: str) -> Iterable[str]:
        """Static routes are deleted with the interface.

        A route has no ID, so the router's is used.
        """
        if kind != "router":
            return ()
        key = self.key(ctx)
        subnets = await routing.subnets_behind(ctx.cloud, _target(key))
        routes = await routing.routes_outside_sets(ctx, key["router"], subnets)
        is_foreign = any(not ctx.peer(routing.route_id(key["router"], route)) for route in routes)
        return [key["router"]] if is_foreign else ()


def _locations(properties: Properties, peers: Peers) -> list[ordering.Location]:
    if properties["subnet"]:
        return [ordering.location(peers, subnet=properties["subnet"])]
    return ordering.locations_of(properties["port"], peers)


def _subnets(properties: Properties, peers: Peers) -> list[Peer]:
    """The stack's subnets that an interface is certainly on."""
    named = (place.subnet for place in _locations(properties, peers) if place.subnet)
    return [peer for subnet in named if (peer := peers.get(subnet))]


def _possible_ranges(where: ordering.Location, peers: Peers) -> list[Range]:
    """A port that names no subnet may be on any subnet of its network."""
    if where.subnet is None and peers.get(where.network) is None:
        return _EVERY_RANGE
    subnets = filter(None, map(peers.get, ordering.subnets_at(where, peers)))
    return [cidr for subnet in subnets if (cidr := as_range(subnet.properties.get("cidr")))]


def _subnet_ids(interface: Properties, peers: Peers) -> list[str]:
    return [
        id for where in _locations(interface, peers) for id in ordering.subnets_at(where, peers)
    ]


def subnets_on(router: str, peers: Peers) -> list[str]:
    """The subnets that the stack's interfaces put on a router."""
    interfaces = peers.having(ordering.ROUTER_INTERFACE, "router", router)
    return [id for interface in interfaces for id in _subnet_ids(interface.properties, peers)]


def _target(key: Json) -> Json:
    return {"subnet_id": key["subnet"]} if key["subnet"] else {"port_id": key["port"]}


def _interface_id(key: Json) -> str:
    return routing.interface_id(key["router"], _target(key))


class RouterGateway(Networking, LinkType):
    extension = "router"
    noun = "router gateway"
    key_properties = ("router_id", "network")
    id_pattern = r"(?P<router_id>[^:]+):(?P<network>.+)"
    tolerates_existing = True
    harms = {Harm.DOWNTIME, Harm.NEW_ADDRESS}

    def property_issues(self, properties: Properties) -> Iterable[PropertyIssue]:
        if properties["network"] is None:
            yield PropertyIssue("network is required")

    def needs(self, properties: Properties, peers: Peers) -> Iterable[Need]:
        yield from _gateway_needs(properties["network"])
        reason = "a gateway waits for its router's interfaces"
        yield Need(ordering.interfaces_of(properties["router_id"]), reason, enforced=False)

    def provides(self, reference: Value, properties: Properties, peers: Peers) -> Iterable[Fact]:
        return ordering.gateway(properties["router_id"]), ordering.gateway_to(properties["network"])

    def claims(self, properties: Properties, peers: Peers) -> Iterable[Claim]:
        return [Claim("gateway", properties["router_id"])]

    def connects(self, reference: Value, properties: Properties, peers: Peers) -> Iterable[str]:
        return subnets_on(properties["router_id"], peers)

    def let_go(self, properties: Properties, other: Peer) -> Properties | None:
        if other.kind == ordering.SUBNET and other.properties["network"] == properties["network"]:
            return None
        return super().let_go(properties, other)

    async def locate(self, ctx: Context, key: Json) -> str | None:
        network = routing.gateway_network(await ctx.cloud.get(api.ROUTERS, key["router_id"]))
        return f"{key['router_id']}:{network}" if network == key["network"] else None

    async def join(self, ctx: Context) -> str:
        router, network = ctx.properties["router_id"], ctx.properties["network"]
        await routing.set_gateway(ctx, router, {"network_id": network})
        return f"{router}:{network}"

    async def settle(self, ctx: Context) -> None:
        if (router := ctx.peer(ctx.properties["router_id"])) and not router.external:
            ctx.data.pop("borrowed", None)  # The stack owns the router, and so its gateway.
            await routing.restore_bindings(ctx, router.data, ctx.properties["network"])

    async def sever(self, ctx: Context, key: Json) -> None:
        if not self._is_the_routers(ctx, key):
            await routing.set_gateway(ctx, key["router_id"], {})

    def _is_the_routers(self, ctx: Context, key: Json) -> bool:
        """A gateway that has been moved into the router's own properties stays in the cloud."""
        router = ctx.peer(key["router_id"])
        return router is not None and _external(reveal(router.properties)) == key["network"]

    async def blockers(self, ctx: Context) -> Iterable[Blocker]:
        if ctx.data.get("borrowed") or self._is_the_routers(ctx, ctx.properties):
            return ()
        router = ctx.properties["router_id"]
        bound = await api.having(ctx.cloud, api.FLOATING_IPS, router_id=router)
        vpns = await addons.holding(ctx.cloud, api.ROUTERS, router)
        return [*routing.floating_ip_blockers(ctx, bound), *vpns]
