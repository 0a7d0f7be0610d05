"""Neutron's seed objects, and the objects that a rehearsal can assume."""

from collections.abc import Callable
from typing import Any

from stoker.sandbox.core import Identity, Json, Request, Row, World, is_uuid
from stoker.sandbox.neutron import quotas
from stoker.sandbox.neutron.api import service
from stoker.sandbox.neutron.collection import COLLECTIONS
from stoker.sandbox.neutron.networks import NETWORKS
from stoker.sandbox.neutron.routers import ROUTERS, attach_subnet
from stoker.sandbox.neutron.subnets import SUBNETS


def _request_as(world: World, caller: Identity) -> Request:
    return Request(world, service.type, "POST", "", world.url(service.type), caller=caller)


@service.seed
def seed(world: World) -> None:
    admin, demo = (
        _request_as(world, world.member("admin")),
        _request_as(world, world.member("demo")),
    )
    world["network_quota"].put({"id": demo.caller.project_id, **dict.fromkeys(quotas.DEFAULTS, -1)})
    public = NETWORKS.create(admin, {"name": "public", "router:external": True})
    SUBNETS.create(admin, _subnet_of(public, "198.18.0.0/16") | {"enable_dhcp": False})
    private = NETWORKS.create(demo, {"name": "private"})
    subnet = SUBNETS.create(demo, _subnet_of(private, "10.0.0.0/22"))
    gateway = {"network_id": public["id"]}
    router = ROUTERS.create(demo, {"name": "router", "external_gateway_info": gateway})
    attach_subnet(demo, router, subnet)


def _subnet_of(network: Row, cidr: str) -> Json:
    name = f"{network['name']}-subnet"
    return {"name": name, "network_id": network["id"], "cidr": cidr, "ip_version": 4}


def _assumed_prefix(world: World) -> str:
    """A /20 of the shared address space, which templates seldom use."""
    number = world.count("assumed subnets") % 1024
    return f"100.{64 + number // 16}.{number % 16 * 16}.0/20"


def _new_network(request: Request) -> str:
    """A network to hold an assumed subnet or port."""
    name = f"assumed-{request.world.count('assumed networks')}"
    return str(NETWORKS.create(request, {"name": name, "_assumed": True})["id"])


def _new_port_network(request: Request) -> str:
    id = _new_network(request)
    _route(request, request.world["network"][id])
    return id


def _public(request: Request) -> str:
    return str(request.world["network"].where(name="public")[0]["id"])


# The attributes that each kind needs besides its name.
_ASSUMED: dict[str, Callable[[Request], Json]] = {
    "network": lambda _: {},
    "subnet": lambda request: {
        "network_id": _new_network(request),
        "cidr": _assumed_prefix(request.world),
        "ip_version": 4,
    },
    "port": lambda request: {"network_id": _new_port_network(request)},
    "router": lambda request: {"external_gateway_info": {"network_id": _public(request)}},
    "floatingip": lambda request: {"floating_network_id": _new_port_network(request)},
    "security_group": lambda _: {},
    "address_group": lambda _: {},
    "address_scope": lambda _: {"ip_version": 4},
    "qos_policy": lambda _: {},
    "metering_label": lambda _: {},
    "segment": lambda request: {"network_id": _new_network(request), "network_type": "vxlan"},
    "subnetpool": lambda _: {"prefixes": ["100.128.0.0/12"], "default_prefixlen": 24},
}


def _route(request: Request, row: Row) -> None:
    """Let a subnet, or a network's subnets, accept any address and reach any network."""
    world = request.world
    subnets = [row] if "cidr" in row else world["subnet"].where(network_id=row["id"])
    if not subnets:
        subnets = [SUBNETS.create(request, _subnet_of(row, _assumed_prefix(world)))]
    if "cidr" not in row and all(subnet["ip_version"] == 4 for subnet in subnets):
        # The real network may be dual-stack, so a template may read a port's second address.
        prefix = f"fd64:ffff:{world.count('assumed IPv6 subnets'):x}::/64"
        ipv6 = {"name": f"{row['name']}-ipv6-subnet", "ip_version": 6}
        subnets.append(SUBNETS.create(request, _subnet_of(row, prefix) | ipv6))
    router = next(iter(world["router"]), {"id": world.new_id()})
    for subnet in subnets:
        world["subnet"].update(subnet["id"], _assumed=True, _router_id=router["id"])


def _assumer(kind: str) -> Callable[..., str]:
    def assume(world: World, caller: Identity, name_or_id: str, **attributes: Any) -> str:
        request, collection = _request_as(world, caller), COLLECTIONS[kind]
        label = "floating_ip_address" if kind == "floatingip" and "." in name_or_id else "name"
        matches = (
            [row]
            if (row := world[kind].get(name_or_id))
            else world[kind].where(**{label: name_or_id})
        )
        own_matches = [row for row in matches if row["project_id"] == caller.project_id]
        if attributes.pop("external", False):
            attributes["router:external"] = True
        if matches and (own_matches or kind != "security_group"):
            row = (own_matches or matches)[0]
        else:
            given = _ASSUMED[kind](request) | {label: name_or_id}
            row = collection.create(
                request, given | ({"id": name_or_id} if is_uuid(name_or_id) else {})
            )
        row = world[kind].update(row["id"], attributes, _assumed=True)
        if kind in ("network", "subnet"):
            _route(request, row)
        return str(row["id"])

    return assume


for _kind in _ASSUMED:
    service.assumes(_kind)(_assumer(_kind))
service.assumes("floating_ip")(_assumer("floatingip"))


@service.assumes("fabric")
def assume_fabric(world: World, caller: Identity, name: str) -> str:
    """Accept any zone, MTU, network type and physical network, as a real cloud might."""
    world["_fabric"].put({"id": name})
    return name
