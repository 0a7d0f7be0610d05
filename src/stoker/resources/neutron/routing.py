"""Changes to a router that several types make: its interfaces, its gateway and its routes."""

from collections.abc import Iterable
from contextlib import suppress
from functools import partial

from stoker.model.cloud import Cloud, Json
from stoker.model.errors import Ambiguous, Blocked, Blocker, Gone, NotFound
from stoker.model.facts import Peers
from stoker.model.resource import Context
from stoker.model.values import leaves
from stoker.resources.address_index import AddressIndex
from stoker.resources.compare import is_within, satisfies
from stoker.resources.neutron import addons, api, binding_claims, blockers, port_operations
from stoker.resources.neutron.port_roles import INTERFACE_OWNERS


async def interfaces(cloud: Cloud, router: str) -> list[Json]:
    ports = await api.having(cloud, api.PORTS, device_id=router)
    return [port for port in ports if port["device_owner"] in INTERFACE_OWNERS]


async def has_interface(ctx: Context, router: str, subnet: str) -> bool:
    """A listing can be out of date, so the port itself is read where possible."""

    def joins(port: Json | None) -> bool:
        on_subnet = port and any(fixed_ip["subnet_id"] == subnet for fixed_ip in port["fixed_ips"])
        return bool(port and on_subnet and port["device_id"] == router)

    if "interface" in ctx.data and joins(await ctx.cloud.get(api.PORTS, ctx.data["interface"])):
        return True
    listed = next(filter(joins, await interfaces(ctx.cloud, router)), None)
    return listed is not None and joins(await ctx.cloud.get(api.PORTS, listed["id"]))


async def add_interface(ctx: Context, router: str, target: Json) -> None:
    made = await api.act(ctx.cloud, api.ROUTERS, router, "add_router_interface", target)
    ctx.data["interface"] = made["port_id"]


async def remove_interface(ctx: Context, router: str, target: Json) -> None:
    """Remove an interface, and the static routes through it if the router is the stack's."""
    subnets = await subnets_behind(ctx.cloud, target)
    if _is_ours(ctx, router) and (held := await routes_through(ctx.cloud, router, subnets)):
        await change_routes(ctx.cloud, router, remove=held)
    await api.act(ctx.cloud, api.ROUTERS, router, "remove_router_interface", target)


async def subnets_behind(cloud: Cloud, target: Json) -> list[str]:
    if "subnet_id" in target:
        return [target["subnet_id"]]
    port = await cloud.get(api.PORTS, target["port_id"])
    return [fixed_ip["subnet_id"] for fixed_ip in port["fixed_ips"]] if port else []


async def interface_blockers(ctx: Context, router: str, subnets: list[str]) -> list[Blocker]:
    """The VPNs and floating IPs that use the interface, and its routes on a foreign router."""
    found = await addons.vpns_through(ctx.cloud, router, subnets)
    read = partial(_translations, ctx.cloud, router)
    if translations := await ctx.cloud.read_once(("translations", router), read):
        bound, forwarded = translations
        cidrs = await _ranges(ctx.cloud, subnets)
        found += floating_ip_blockers(ctx, bound.within(cidrs))
        found += [
            blockers.forwarding(address, forwarding)
            for address, forwarding in forwarded.within(cidrs)
            if not ctx.peer(forwarding["internal_port_id"])
        ]
    if not _is_ours(ctx, router):
        for route in await routes_outside_sets(ctx, router, subnets):
            where = f"destination={route['destination']},gateway={route['nexthop']}"
            command = f"openstack router remove route --route {where} {router}"
            id, owner = route_id(router, route), f"router {router}"
            found.append(Blocker("route", id, "", owner, command))
    return found


async def _translations(
    cloud: Cloud, router: str
) -> tuple[AddressIndex[Json], AddressIndex[tuple[Json, Json]]] | None:
    """The router's floating IPs and their port forwardings, by internal address, if it has any."""
    if not (bound := await api.having(cloud, api.FLOATING_IPS, router_id=router)):
        return None
    forwarded = [(address, one) for address in bound for one in await forwardings(cloud, address)]
    return (
        AddressIndex(bound, lambda address: address["fixed_ip_address"]),
        AddressIndex(forwarded, lambda pair: pair[1]["internal_ip_address"]),
    )


async def routes_outside_sets(ctx: Context, router: str, subnets: list[str]) -> list[Json]:
    """The routes through these subnets that no ExtraRouteSet of the stack lists."""
    sets = ctx.peers.having("OS::Neutron::ExtraRouteSet", "router", router)
    in_set = [route for route_set in sets for route in route_set.properties["routes"] or []]
    routes = await routes_through(ctx.cloud, router, subnets)
    return [route for route in routes if not has_route(in_set, route)]


async def forwardings(cloud: Cloud, address: Json) -> list[Json]:
    """The port forwardings. Only a floating IP with a router and no port has any."""
    if address.get("router_id") and not address["port_id"]:
        with suppress(Gone):
            return await cloud.list(api.forwardings_of(address["id"]))
    return []


def port_of(floating_ip: Json) -> Json:
    """The `id` and `device_id` of the port that a floating IP is bound to."""
    device = (floating_ip.get("port_details") or {}).get("device_id")
    return {"id": floating_ip["port_id"] or "", "device_id": device or ""}


def floating_ip_blockers(ctx: Context, bound: Iterable[Json]) -> list[Blocker]:
    """Skips floating IPs on the stack's ports and servers, because deleting those unbinds them.

    The stack's own bindings do count, because they are removed first or else stay.
    """

    def blocks(floating_ip: Json) -> bool:
        port = port_of(floating_ip)
        if not (ctx.peer(port["id"]) or ctx.peer(port["device_id"])):
            return True
        return bool(ctx.peer(floating_ip["id"])) and is_wanted(ctx.peers, floating_ip["id"], port)

    return [blockers.bound_floating_ip(floating_ip) for floating_ip in filter(blocks, bound)]


def foreign_floating_ips(ctx: Context, bound: Iterable[Json]) -> list[Blocker]:
    return [blocker for blocker in floating_ip_blockers(ctx, bound) if not ctx.peer(blocker.id)]


async def set_gateway(ctx: Context, router: str, gateway: Json) -> Json:
    return await api.put(ctx.cloud, api.ROUTERS, router, {"external_gateway_info": gateway})


async def unbind_before_gateway_change(ctx: Context, router: str) -> None:
    """Before a router loses its gateway: unbind our floating IPs, and record them in its data."""
    bound = await api.having(ctx.cloud, api.FLOATING_IPS, router_id=router)
    if foreign := foreign_floating_ips(ctx, bound):
        raise Blocked(foreign)
    for floating_ip in bound:
        if floating_ip["port_id"]:
            binding = [floating_ip["port_id"], floating_ip["fixed_ip_address"]]
            ctx.data["parked"] = ctx.data.get("parked", {}) | {floating_ip["id"]: binding}
            await api.put(ctx.cloud, api.FLOATING_IPS, floating_ip["id"], {"port_id": None})


async def restore_bindings(ctx: Context, router_data: Json, network: str) -> None:
    """After a router regains a gateway, rebind the floating IPs that the stack still binds."""
    for id, (port_id, address) in router_data.get("parked", {}).items():
        found = await ctx.cloud.get(api.FLOATING_IPS, id)
        if not found or found["port_id"] or found["floating_network_id"] != network:
            continue
        port = await ctx.cloud.get(api.PORTS, port_id)
        if not (port and is_wanted(ctx.peers, id, port)):
            continue
        free = await port_operations.free_addresses(ctx.cloud, port)
        # The port's address may have changed while the floating IP was unbound.
        has_moved = all(fixed_ip["ip_address"] != address for fixed_ip in port["fixed_ips"])
        if free and (has_moved or address in free):
            await port_operations.bind(ctx.cloud, id, port_id, free[0] if has_moved else address)


def is_wanted(peers: Peers, floating_ip: str, port: Json) -> bool:
    """Whether any resource joins this floating IP to the port, or to the port's server."""
    holders = {port["id"], port["device_id"]} - {""}
    binders = [peers.get(floating_ip), *binding_claims.associations(floating_ip, peers)]
    if any(binder and not holders.isdisjoint(leaves(binder.properties)) for binder in binders):
        return True
    server = peers.get(port["device_id"])
    return server is not None and floating_ip in leaves(server.properties)


def gateway_network(router: Json | None) -> str | None:
    gateway = router and router.get("external_gateway_info")
    return str(gateway["network_id"]) if gateway else None


async def only_external_network(cloud: Cloud) -> str:
    listed = await cloud.list(api.NETWORKS, {"router:external": True})
    external = [network for network in listed if network.get("router:external")]
    if len(external) > 1:
        external = [network for network in external if network.get("is_default")] or external
    if not external:
        raise NotFound(f"project {cloud.project_name} can see no external network")
    if len(external) > 1:
        names = ", ".join(sorted(network["name"] or network["id"] for network in external))
        raise Ambiguous(
            f"there are several external networks and none is the default: {names}",
            hint="Use OS::Neutron::FloatingIP and OS::Neutron::Router, which name theirs.",
        )
    return str(external[0]["id"])


def interface_id(router: str, target: Json) -> str:
    """The physical ID of an interface. `target` has its `subnet_id` or its `port_id`."""
    ((field, id),) = target.items()
    return f"{router}:{field}={id}"


def route_id(router: str, route: Json) -> str:
    return f"{router}:{route['destination']}:{route['nexthop']}"


async def routes_of(cloud: Cloud, router: str) -> list[Json]:
    found = await cloud.get(api.ROUTERS, router)
    return list(found.get("routes") or []) if found else []


async def routes_through(cloud: Cloud, router: str, subnets: list[str]) -> list[Json]:
    if not (routes := await routes_of(cloud, router)):
        return []
    cidrs = await _ranges(cloud, subnets)
    return [route for route in routes if any(is_within(route["nexthop"], cidr) for cidr in cidrs)]


def has_route(routes: Iterable[Json], route: Json) -> bool:
    return any(satisfies(existing, route) for existing in routes)


async def change_routes(
    cloud: Cloud, router: str, *, add: Iterable[Json] = (), remove: Iterable[Json] = ()
) -> None:
    add, remove = list(add), list(remove)
    if await cloud.supports(api.NETWORK, "extraroute-atomic"):
        for action, routes in ("remove_extraroutes", remove), ("add_extraroutes", add):
            if routes:
                body = {"router": {"routes": routes}}
                await api.act(cloud, api.ROUTERS, router, action, body, repeatable=True)
    elif add or remove:
        kept = [
            route for route in await routes_of(cloud, router) if not has_route(remove + add, route)
        ]
        await api.put(cloud, api.ROUTERS, router, {"routes": kept + add})


def _is_ours(ctx: Context, router: str) -> bool:
    peer = ctx.peer(router)
    return peer is not None and not peer.external


async def _ranges(cloud: Cloud, subnets: list[str]) -> list[str]:
    return [found["cidr"] for id in subnets if (found := await cloud.get(api.SUBNETS, id))]
