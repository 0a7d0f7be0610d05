"""The retired LBaaS v1 types, implemented on Octavia.

A v1 pool with its `vip` becomes a load balancer, a listener and a pool, and has that pool's ID. A
v1 monitor belongs to no pool, so it is only a definition until a pool lists it. A v1 load balancer
is only a list of servers to add as members.
"""

from collections.abc import Iterable, Mapping, Set

from stoker.model.cloud import Json
from stoker.model.diagnostics import PropertyIssue
from stoker.model.errors import NotFound
from stoker.model.facts import Claim, Need, Peer, Peers
from stoker.model.resource import Context, Harm, Impact, ResourceType
from stoker.model.values import Properties, Value, is_known, reveal
from stoker.resources.bodies import compact
from stoker.resources.compare import satisfies
from stoker.resources.neutron import claim_subjects
from stoker.resources.octavia import api, registration
from stoker.resources.octavia.balancer import claims_of_vip, needs_of_vip
from stoker.resources.octavia.composite import (
    Component,
    CompositeType,
    address_of,
    id_of,
    read_component,
)
from stoker.resources.octavia.lbaas_v2 import RETIRED_PROVIDER, check_provider
from stoker.resources.octavia.part import lock_above, unless_held
from stoker.resources.octavia.pool import (
    HTTP_CHECK,
    Member,
    check_monitor,
    check_persistence,
    for_monitor,
)
from stoker.resources.rest import gone_error

_BALANCER = "balancer"
_MONITOR = "OS::Neutron::HealthMonitor"
_MONITOR_SETTINGS = ("delay", "timeout", "max_retries", "admin_state_up", *HTTP_CHECK)


def _vip(properties: Properties, name: str) -> Value:
    vip = properties["vip"]
    return vip.get(name) if isinstance(vip, dict) else vip


def _vip_subnet(properties: Properties) -> Value:
    return _vip(properties, "subnet") or properties["subnet"]


def _members_subnet(ctx: Context) -> str | None:
    pool = ctx.peer(ctx.properties["pool_id"])
    subnet: str | None = reveal(pool.properties.get("subnet")) if pool else None
    return subnet


class HealthMonitorV1(ResourceType):
    """Any change replaces the definition, which updates the pools that list it."""

    def check(self, properties: Properties) -> Iterable[PropertyIssue]:
        return check_monitor(properties)

    async def attribute(self, ctx: Context, name: str) -> Value:
        shown = ctx.properties | {"id": ctx.physical_id, "tenant_id": ctx.cloud.project_id}
        return shown if name == "show" else shown.get(name)


class PoolV1(CompositeType):
    harms = {Harm.DOWNTIME, Harm.NEW_ADDRESS}
    balancer_component = _BALANCER
    named_as = ("pool", "name")

    def check(self, properties: Properties) -> Iterable[PropertyIssue]:
        if properties["subnet"] is None:
            yield PropertyIssue("a pool needs a subnet")
        if isinstance(monitors := properties["monitors"], list) and len(monitors) > 1:
            message = "Octavia gives a pool one health monitor, so only the first is used"
            yield PropertyIssue(message, "monitors", severity="warning")
        yield from check_provider(properties)
        yield from check_persistence(_vip(properties, "session_persistence"), "vip")

    def needs(self, properties: Properties, peers: Peers) -> Iterable[Need]:
        return needs_of_vip(_vip_subnet(properties), peers)

    def claims(self, properties: Properties, peers: Peers) -> Iterable[Claim]:
        return claims_of_vip(_vip_subnet(properties), _vip(properties, "address"), peers)

    async def claim_subjects(self, ctx: Context) -> Mapping[str, Peer]:
        given = [_vip_subnet(ctx.properties)] if _vip(ctx.properties, "address") else []
        return await claim_subjects.subnets(ctx, given)

    def let_go(self, properties: Properties, other: Peer) -> Properties | None:
        return unless_held(properties, other, (properties["subnet"], _vip_subnet(properties)))

    def impact(self, before: Properties, after: Properties, changed: Set[str]) -> Impact:
        replace = set(super().impact(before, after, changed).replace)
        if any(_vip(before, key) != _vip(after, key) for key in ("subnet", "address")):
            replace.add("vip")
        moves = _vip(before, "protocol_port") != _vip(after, "protocol_port")
        return Impact(replace=replace, harms={Harm.DOWNTIME} if moves else set())

    async def quota_usage(self, ctx: Context) -> Mapping[tuple[str, str], int]:
        counts = dict.fromkeys(("loadbalancer", "listener", "pool"), 1)
        counts["healthmonitor"] = int(bool(ctx.properties["monitors"]))
        return {(api.OCTAVIA, name): count for name, count in counts.items()}

    async def layout(self, ctx: Context) -> dict[str, Component]:
        given, vip, balancer = ctx.properties, ctx.properties["vip"], id_of(ctx, _BALANCER)
        provider = None if given["provider"] == RETIRED_PROVIDER else given["provider"] or None
        place = {"vip_subnet_id": _vip_subnet(given), "vip_address": vip.get("address") or None}
        named = {"name": vip.get("name") or ctx.generated_name}
        limit = vip.get("connection_limit")
        balancer_settings = named | {
            "description": vip.get("description") or "",
            "admin_state_up": vip.get("admin_state_up") is not False,
        }
        pool_settings = {
            "name": {"name": given["name"] or ctx.generated_name},
            "description": {"description": given["description"] or ""},
            "lb_method": {"lb_algorithm": given["lb_method"]},
            "admin_state_up": {"admin_state_up": given["admin_state_up"]},
            "vip": {"session_persistence": vip.get("session_persistence") or None},
        }
        listener_settings = named | {
            "connection_limit": -1 if limit is None else limit,
            "default_pool_id": id_of(ctx, ""),
        }
        serving = {"loadbalancer_id": balancer, "protocol": given["protocol"]}
        port = {"protocol_port": vip["protocol_port"]}
        layout = {
            _BALANCER: Component(
                api.BALANCERS, "vip", place | {"provider": provider}, {"vip": balancer_settings}
            ),
            "": Component(api.POOLS, "protocol", serving, pool_settings),
            "listener": Component(api.LISTENERS, "vip", serving | port, {"vip": listener_settings}),
        }
        if given["monitors"]:
            layout["monitor"] = self._monitor(ctx, given["monitors"][0])
        return layout

    async def observe(self, ctx: Context) -> Properties:
        balancer, pool, listener = [
            await read_component(ctx, name) or {} for name in (_BALANCER, "", "listener")
        ]
        is_served = listener.get("default_pool_id") == ctx.physical_id
        vip = {name: balancer.get(name) for name in ("name", "description", "admin_state_up")} | {
            "subnet": balancer.get("vip_subnet_id"),
            "address": balancer.get("vip_address"),
            "protocol_port": listener["protocol_port"] if is_served else None,
            "connection_limit": listener.get("connection_limit"),
            "session_persistence": pool.get("session_persistence"),
        }
        live = {name: pool.get(name) for name in ("name", "description", "admin_state_up")}
        return live | {
            "protocol": pool.get("protocol"),
            "lb_method": pool.get("lb_algorithm"),
            "vip": vip,
            "monitors": await self._observe_monitors(ctx),
        }

    async def _observe_monitors(self, ctx: Context) -> list[Value]:
        """A monitor that differs from its definition has its settings in place of the ID."""
        given, monitor = ctx.properties["monitors"], await read_component(ctx, "monitor")
        if not (given and monitor):
            return []
        wanted = self._monitor(ctx, given[0]).fields({"monitors"})
        live = {name: monitor.get(name) for name in wanted}
        return [given[0] if satisfies(live, wanted) else live, *given[1:]]

    def wanted(self, ctx: Context) -> Properties:
        unset = {"description": "", "admin_state_up": True}
        vip = unset | {"connection_limit": -1, "session_persistence": {}}
        vip |= compact(ctx.properties["vip"])
        return unset | super().wanted(ctx) | {"vip": vip}

    def matches(self, ctx: Context, name: str, wanted: Value, actual: Value) -> bool:
        return satisfies(actual, wanted)

    async def attribute(self, ctx: Context, name: str) -> Value:
        balancer = await ctx.cloud.get(api.BALANCERS, id_of(ctx, _BALANCER))
        pool = await ctx.cloud.get(api.POOLS, id_of(ctx, ""))
        if balancer is None or pool is None:
            raise gone_error(f"pool {ctx.physical_id}")
        vip = ctx.properties["vip"] | {
            "id": balancer["id"],
            "name": balancer["name"],
            "address": balancer["vip_address"],
            "port_id": balancer["vip_port_id"],
            "subnet_id": balancer["vip_subnet_id"],
            "status": balancer[api.STATUS],
            "tenant_id": balancer["project_id"],
            "protocol": pool["protocol"],
            "pool_id": pool["id"],
        }
        shown = pool | {
            "vip_id": balancer["id"],
            "lb_method": pool["lb_algorithm"],
            "subnet_id": ctx.properties["subnet"],
            "provider": balancer["provider"],
            "tenant_id": pool["project_id"],
        }
        return {"vip": vip, "show": shown}.get(name, shown.get(name))

    def _monitor(self, ctx: Context, id: str) -> Component:
        definition = ctx.peer(id)
        if definition is None or definition.kind != _MONITOR:
            raise NotFound(
                f"{id} in `monitors` is not an {_MONITOR} of this stack",
                hint="Such a monitor exists only in its stack, so define it in this one.",
            )
        given = reveal(definition.properties)
        settings = for_monitor(given["type"], {key: given.get(key) for key in _MONITOR_SETTINGS})
        fixed = {"pool_id": id_of(ctx, ""), "type": given["type"]}
        return Component(api.MONITORS, "monitors", fixed, {"monitors": settings})


class MemberV1(Member):
    unsent = {"pool_id"}
    resets = {"weight": 1}
    parent = ("pool_id", api.POOLS)

    async def create_body(self, ctx: Context) -> Json:
        subnet = _members_subnet(ctx)
        return await super().create_body(ctx) | ({"subnet_id": subnet} if subnet else {})

    async def attribute(self, ctx: Context, name: str) -> Value:
        shown = await self.current(ctx) | {"pool_id": ctx.properties["pool_id"]}
        return shown if name == "show" else shown.get(name)


class LoadBalancerV1(CompositeType):
    def lock(self, properties: Properties, peers: Peers) -> str | None:
        return lock_above(properties, peers)

    def claims(self, properties: Properties, peers: Peers) -> Iterable[Claim]:
        port, servers = properties["protocol_port"], properties["members"]
        for server in servers if isinstance(servers, list) and is_known(port) else ():
            yield Claim(f"member on port {port}", properties["pool_id"], server)

    def let_go(self, properties: Properties, other: Peer) -> Properties | None:
        return unless_held(properties, other, [properties["pool_id"]])

    async def quota_usage(self, ctx: Context) -> Mapping[tuple[str, str], int]:
        servers = ctx.properties["members"]
        return {(api.OCTAVIA, "member"): len(servers) if isinstance(servers, list) else 0}

    async def layout(self, ctx: Context) -> dict[str, Component]:
        members = api.members_of(ctx.properties["pool_id"])
        port, subnet = {"protocol_port": ctx.properties["protocol_port"]}, _members_subnet(ctx)
        return {
            f"member-{id}": Component(members, "members", await address_of(ctx, id, subnet) | port)
            for id in ctx.properties["members"] or ()
        }

    async def observe(self, ctx: Context) -> Properties:
        servers = ctx.properties["members"] or ()
        return {"members": [id for id in servers if await read_component(ctx, f"member-{id}")]}

    async def converge(self, ctx: Context, changed: Set[str]) -> None:
        ctx.identify(ctx.generated_name)
        await super().converge(ctx, changed)
        pools = {ctx.properties["pool_id"]: {"protocol_port": ctx.properties["protocol_port"]}}
        balancer = await self.balancer(ctx)
        await registration.publish_pools(
            ctx, ctx.generated_name, balancer, _members_subnet(ctx), pools
        )

    async def delete(self, ctx: Context) -> None:
        await super().delete(ctx)
        registration.unpublish_pools(ctx)
