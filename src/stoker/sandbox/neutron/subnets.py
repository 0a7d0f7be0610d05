"""Subnets: their prefix, gateway and allocation pools."""

from itertools import pairwise
from typing import Any

from stoker.sandbox.core import Json, Request, Row
from stoker.sandbox.neutron import fields
from stoker.sandbox.neutron.api import bad_request, error, forbidden, invalid
from stoker.sandbox.neutron.collection import NeutronCollection, owns
from stoker.sandbox.neutron.fields import (
    NAMED,
    REQUIRED,
    Field,
    Prefix,
    as_address,
    as_prefix,
    optional,
    reference,
)
from stoker.sandbox.neutron.networks import NETWORKS, is_external
from stoker.sandbox.neutron.rest import serve
from stoker.sandbox.neutron.subnet_pools import POOLS

_AUTOMATIC = ("slaac", "dhcpv6-stateless")
_MODE = Field(fields.one_of("dhcpv6-stateful", *_AUTOMATIC), None, put=False)
_POOL = fields.record(("start", "end"), start=fields.address, end=fields.address)
_LIMITS = (
    ("dns_nameservers", 5, "DNSNameServersExhausted", "DNS nameservers"),
    ("host_routes", 20, "HostRoutesExhausted", "host routes"),
)


def is_automatic(subnet: Row) -> bool:
    """Whether the subnet's addresses are derived from MAC addresses."""
    return subnet["ipv6_address_mode"] in _AUTOMATIC or subnet["ipv6_ra_mode"] in _AUTOMATIC


def hosts(network: Prefix) -> range:
    """The addresses that a port may hold, as numbers."""
    first, last = int(network.network_address), int(network.broadcast_address)
    if network.version == 6:
        return range(first + 1, last + 1)
    return range(first, last + 1) if network.prefixlen > 30 else range(first + 1, last)


def pool_range(pool: Row) -> range:
    return range(int(as_address(pool["start"])), int(as_address(pool["end"])) + 1)


def _cidr(value: Any) -> str:
    try:
        return fields.prefix(value)
    except ValueError:
        raise invalid(f"{value} is not in a CIDR format") from None


class Subnets(NeutronCollection):
    kind = "subnet"
    path = "subnets"
    fields = {
        **NAMED,
        "network_id": reference("network", required=True, on_delete="cascade"),
        "ip_version": Field(fields.ip_version, REQUIRED, put=False),
        "cidr": Field(optional(_cidr), None, put=False),
        "subnetpool_id": reference("subnetpool", put=False),
        "prefixlen": Field(fields.between(0), put=False),
        "use_default_subnetpool": Field(fields.boolean, put=False),
        "gateway_ip": Field(optional(fields.address)),
        "allocation_pools": Field(fields.list_of(_POOL, unique=False)),
        "dns_nameservers": Field(fields.list_of(fields.address), []),
        "host_routes": Field(fields.routes, []),
        "enable_dhcp": Field(fields.boolean, True),
        "ipv6_ra_mode": _MODE,
        "ipv6_address_mode": _MODE,
        "segment_id": reference("segment", admin=True, hidden=True),
        "service_types": Field(fields.list_of(fields.text), [], admin=True),
        "dns_publish_fixed_ip": Field(fields.boolean, False),
    }
    derived = ("router:external", "shared")
    tagged = True

    def visible(self, request: Request, row: Row) -> bool:
        network = request.world["network"][row["network_id"]]
        return owns(request, row) or NETWORKS.visible(request, network)

    def may_change(self, request: Request, row: Row, verb: str) -> bool:
        return owns(request, row) or owns(request, request.world["network"][row["network_id"]])

    def authorize(self, request: Request, old: Row | None, given: Row) -> None:
        if not old and not owns(request, NETWORKS.find(request, given["network_id"])):
            raise forbidden("create_subnet")

    def describe(self, request: Request, row: Row, shown: Json) -> None:
        shown["router:external"] = is_external(request, request.world["network"][row["network_id"]])

    def prepare(self, request: Request, old: Row | None, new: Json, given: Row) -> None:
        if old is None:
            _choose_prefix(request, new)
            _check_ipv6_modes(new)
        network = as_prefix(new["cidr"])
        if "gateway_ip" not in new:
            offset = network.version == 4 and network.num_addresses > 1
            new["gateway_ip"] = str(network.network_address + offset)
        _check_versions(new)
        if new["enable_dhcp"]:
            _check_dhcp(network)
        for name, limit, type, noun in _LIMITS:
            if len(new[name]) > limit:
                raise error(400, type, f"The number of {noun} exceeds the limit {limit}.")
        if old and old["gateway_ip"] != new["gateway_ip"]:
            _check_gateway_unused(request, old)
        if old and not old["segment_id"] and new["segment_id"]:
            for kind in ("segment", "subnet"):
                if request.world[kind].count("network_id", new["network_id"]) > 1:
                    raise error(400, "BadRequest", f"The network has multiple {kind}s.")
        if old is None and not new.get("allocation_pools"):
            new["allocation_pools"] = _default_pools(network, new["gateway_ip"])
        _check_pools(new)
        if old is None:
            _check_other_subnets(request, new)


def _choose_prefix(request: Request, subnet: Json) -> None:
    length, version = subnet.pop("prefixlen", None), subnet["ip_version"]
    pool = request.world["subnetpool"].get(subnet["subnetpool_id"])
    if subnet.pop("use_default_subnetpool", False):
        if not (pool := POOLS.default(request, version)):
            raise bad_request("subnets", f"No default subnetpool found for IPv{version}")
        subnet["subnetpool_id"] = pool["id"]
    if subnet["cidr"] and length is not None:
        raise bad_request("subnets", "cidr and prefixlen must not be supplied together")
    if pool and "_assumed" in pool and version == 6:
        pool = {**pool, "ip_version": 6, "prefixes": ["fd64::/32"], "default_prefixlen": 64}
        pool["max_prefixlen"] = 128
    if pool and pool["ip_version"] != version:
        description = f"IPv{version} subnet from IPv{pool['ip_version']} subnet pool"
        raise bad_request("subnets", f"Cannot allocate {description}")
    if pool:
        subnet["cidr"] = POOLS.allocate(request, pool, subnet["cidr"], length)
    elif not subnet["cidr"]:
        raise bad_request("subnets", "a subnetpool must be specified in the absence of a cidr")


def _check_versions(subnet: Row) -> None:
    values = [("cidr", subnet["cidr"]), ("gateway_ip", subnet["gateway_ip"])]
    values += [("dns_nameserver", server) for server in subnet["dns_nameservers"]]
    values += [item for route in subnet["host_routes"] for item in route.items()]
    for name, value in values:
        if value and as_prefix(value).version != subnet["ip_version"]:
            raise invalid(
                f"{name} '{value}' does not match the ip_version '{subnet['ip_version']}'"
            )


def _check_ipv6_modes(subnet: Row) -> None:
    modes = {name: subnet[name] for name in ("ipv6_ra_mode", "ipv6_address_mode") if subnet[name]}
    if modes and subnet["ip_version"] == 4:
        raise invalid(f"{next(iter(modes))} is not valid when ip_version is 4")
    if modes and not subnet["enable_dhcp"]:
        raise invalid("ipv6_ra_mode or ipv6_address_mode cannot be set when enable_dhcp is False")
    if len(set(modes.values())) > 1:
        raise invalid("If ipv6_ra_mode and ipv6_address_mode are set, they must be the same value")
    if is_automatic(subnet) and as_prefix(subnet["cidr"]).prefixlen != 64:
        raise invalid(f"Invalid CIDR {subnet['cidr']} for IPv6 address mode: it must be a /64")


def _check_dhcp(network: Prefix) -> None:
    if network.num_addresses < 4:
        raise invalid("Subnet has a prefix length that is incompatible with DHCP service enabled")
    for flaw, present in (
        ("Multicast IP subnet", network.is_multicast),
        ("Loopback IP subnet", network.is_loopback),
        ("First IP '0.0.0.0' of network", not int(network.network_address)),
    ):
        if present:
            raise invalid(f"{flaw} is not supported if enable_dhcp is True")


def _check_gateway_unused(request: Request, subnet: Row) -> None:
    world, gateway = request.world, subnet["gateway_ip"]
    allocation = world["_address"].get(f"{subnet['id']}/{gateway}")
    if allocation and world["port"][allocation["port_id"]]["device_owner"].startswith(
        "network:router"
    ):
        message = f"Current gateway ip {gateway} already in use by port {allocation['port_id']}."
        raise error(409, "GatewayIpInUse", f"{message} Unable to update.")


def _default_pools(network: Prefix, gateway: str | None) -> list[Json]:
    usable, address_type = hosts(network), type(network.network_address)
    ranges = [usable]
    if gateway and (number := int(as_address(gateway))) in usable:
        ranges = [range(usable.start, number), range(number + 1, usable.stop)]
    return [
        {"start": str(address_type(r.start)), "end": str(address_type(r.stop - 1))}
        for r in ranges
        if r
    ]


def _check_pools(subnet: Row) -> None:
    network = as_prefix(subnet["cidr"])
    usable = hosts(network)
    gateway = subnet["gateway_ip"] and as_address(subnet["gateway_ip"])
    if gateway and network.version == 4 and gateway in network and int(gateway) not in usable:
        raise invalid("Gateway is not valid on subnet")
    pools = []
    for pool in subnet["allocation_pools"]:
        span, name = pool_range(pool), f"{pool['start']}-{pool['end']}"
        if not span or as_address(pool["start"]).version != network.version:
            raise error(400, "InvalidAllocationPool", f"The allocation pool {name} is not valid.")
        if span.start not in usable or span.stop - 1 not in usable:
            message = f"The allocation pool {name} spans beyond the subnet cidr {network}."
            raise error(400, "OutOfBoundsAllocationPool", message)
        if gateway and int(gateway) in span:
            message = f"Gateway ip {gateway} conflicts with allocation pool {name}."
            raise error(409, "GatewayConflictWithAllocationPools", message)
        pools.append((span.start, span.stop, name))
    for (_, stop, name), (start, _, other) in pairwise(sorted(pools)):
        if start < stop:
            message = f"Found overlapping allocation pools: {name} {other} for subnet {network}."
            raise error(409, "OverlappingAllocationPools", message)


def _check_other_subnets(request: Request, subnet: Row) -> None:
    world, network_id = request.world, subnet["network_id"]
    segment = world["segment"].get(subnet["segment_id"])
    if segment and segment["network_id"] != network_id and "_assumed" not in segment:
        message = f"The subnet's network, {network_id}, is not that of segment {segment['id']}."
        raise error(400, "NetworkIdsDontMatch", message)
    for other in world["subnet"].where(network_id=network_id):
        if "_assumed" in other:
            continue
        if fields.overlap(subnet["cidr"], other["cidr"]):
            description = f"Requested subnet with cidr: {subnet['cidr']} for network: {network_id}"
            raise invalid(f"{description} overlaps with another subnet")
        same_family = other["ip_version"] == subnet["ip_version"]
        if same_family and other["subnetpool_id"] != subnet["subnetpool_id"]:
            message = "Subnets hosted on the same network must come from the same subnet pool."
            raise error(400, "NetworkSubnetPoolAffinityError", message)
        if bool(other["segment_id"]) != bool(segment):
            message = f"Either all subnets on network '{network_id}' have a segment, or none."
            raise error(400, "SubnetsNotAllAssociatedWithSegments", message)


SUBNETS = serve(Subnets())
