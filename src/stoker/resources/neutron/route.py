"""Static routes on a router."""

from collections.abc import Iterable, Iterator, Set
from contextlib import suppress

from stoker.model.cloud import Json
from stoker.model.errors import Duplicate, Gone
from stoker.model.facts import Claim, Need, Peer, Peers
from stoker.model.instance import Instance
from stoker.model.resource import Context, Health
from stoker.model.values import Properties, Value, is_known, reveal
from stoker.resources import ordering
from stoker.resources.compare import canonical
from stoker.resources.link import LinkType
from stoker.resources.neutron import api, routing
from stoker.resources.neutron.base import Networking
from stoker.resources.neutron.router import subnets_on

_CARRIERS = (ordering.ROUTER_INTERFACE, "OS::Neutron::RouterGateway")


def _needs(router: Value) -> Iterator[Need]:
    yield Need(ordering.interfaces_of(router), "a route's next hop may be behind an interface")
    yield Need(ordering.gateway(router), "a route's next hop may be beyond the gateway")


def _claim(router: Value, route: Properties) -> Claim:
    ends = [route.get("destination"), route.get("nexthop")]
    return Claim("route", router, " via ".join(map(canonical, ends)))


class ExtraRoute(Networking, LinkType):
    extension = "extraroute"
    noun = "route"
    key_properties = ("router_id", "destination", "nexthop")
    id_pattern = r"(?P<router_id>[^:]+):(?P<destination>.+/\d+):(?P<nexthop>.+)"

    def needs(self, properties: Properties, peers: Peers) -> Iterable[Need]:
        return _needs(properties["router_id"])

    def connects(self, reference: Value, properties: Properties, peers: Peers) -> Iterable[str]:
        return subnets_on(properties["router_id"], peers)

    def claims(self, properties: Properties, peers: Peers) -> Iterable[Claim]:
        return [_claim(properties["router_id"], properties)]

    def lock(self, properties: Properties, peers: Peers) -> str | None:
        return properties["router_id"] if isinstance(properties["router_id"], str) else None

    def let_go(self, properties: Properties, other: Peer) -> Properties | None:
        return None if other.kind in _CARRIERS else super().let_go(properties, other)

    async def locate(self, ctx: Context, key: Json) -> str | None:
        routes = await routing.routes_of(ctx.cloud, key["router_id"])
        found = routing.has_route(routes, _route(key))
        return routing.route_id(key["router_id"], key) if found else None

    async def join(self, ctx: Context) -> str:
        key = self.key(ctx)
        await routing.change_routes(ctx.cloud, key["router_id"], add=[_route(key)])
        return routing.route_id(key["router_id"], key)

    async def sever(self, ctx: Context, key: Json) -> None:
        await routing.change_routes(ctx.cloud, key["router_id"], remove=[_route(key)])


def _route(key: Json) -> Json:
    return {"destination": key["destination"], "nexthop": key["nexthop"]}


class ExtraRouteSet(Networking):
    """Each route is recorded as ours before it is sent, and only if the router lacked it."""

    extension = "extraroute"

    def needs(self, properties: Properties, peers: Peers) -> Iterable[Need]:
        return _needs(properties["router"])

    def connects(self, reference: Value, properties: Properties, peers: Peers) -> Iterable[str]:
        return subnets_on(properties["router"], peers)

    def claims(self, properties: Properties, peers: Peers) -> Iterable[Claim]:
        routes = ordering.entries(properties["routes"])
        return {
            _claim(properties["router"], route) for route in routes if route and is_known(route)
        }

    def lock(self, properties: Properties, peers: Peers) -> str | None:
        return properties["router"] if isinstance(properties["router"], str) else None

    def give_up(self, properties: Properties, claim: Claim) -> Properties | None:
        kept = [route for route in properties["routes"] if _claim(claim.within, route) != claim]
        return properties | {"routes": kept}

    def let_go(self, properties: Properties, other: Peer) -> Properties | None:
        if other.kind in _CARRIERS:
            return properties | {"routes": []}
        return super().let_go(properties, other)

    def reference(self, instance: Instance) -> Value:
        return reveal(instance.properties["router"])

    async def create(self, ctx: Context) -> None:
        ctx.data.setdefault("routes", [])
        ctx.identify(ctx.generated_name)  # Not the router's ID, which several sets would share.
        await self._converge(ctx, ctx.properties["routes"] or [])

    async def update(self, ctx: Context, changed: Set[str]) -> None:
        await self._converge(ctx, ctx.properties["routes"] or [])

    async def delete(self, ctx: Context) -> None:
        if ctx.physical_id or ctx.data:
            with suppress(Gone):
                await self._converge(ctx, [])

    async def health(self, ctx: Context) -> Health:
        found = await ctx.cloud.get(api.ROUTERS, ctx.properties["router"] or str(ctx.physical_id))
        return Health.HEALTHY if found else Health.MISSING

    async def observe(self, ctx: Context) -> Properties:
        """Given only a router's ID, the set has all of the router's routes."""
        router, routes = ctx.properties["router"], ctx.properties["routes"] or []
        held = await routing.routes_of(ctx.cloud, router or str(ctx.physical_id))
        if router is None:
            return {"router": ctx.physical_id, "routes": held}
        return {"router": router, "routes": [r for r in routes if routing.has_route(held, r)]}

    async def _converge(self, ctx: Context, wanted: list[Json]) -> None:
        router = ctx.properties["router"]
        ours = ctx.data.get("routes", ctx.before["routes"] or [])
        held = await routing.routes_of(ctx.cloud, router)
        for route in wanted:
            if routing.has_route(held, route) and not routing.has_route(ours, route):
                raise Duplicate(
                    f"router {router} has a route to {route['destination']} "
                    f"via {route['nexthop']} already",
                    hint="Remove it from the router, or take it out of the template.",
                )
        stale = [
            route
            for route in held
            if routing.has_route(ours, route) and not routing.has_route(wanted, route)
        ]
        missing = [route for route in wanted if not routing.has_route(held, route)]
        if missing:
            ctx.data["routes"] = stale + wanted
        await routing.change_routes(ctx.cloud, router, add=missing, remove=stale)
        ctx.data["routes"] = wanted
