"""Subnets, subnet pools and address scopes."""

import asyncio
from collections.abc import Iterable, Mapping, Set
from dataclasses import replace
from ipaddress import collapse_addresses, ip_address, ip_network

from stoker.model.cloud import Json
from stoker.model.diagnostics import PropertyIssue
from stoker.model.errors import Blocker
from stoker.model.facts import ITSELF, Claim, Fact, Peers
from stoker.model.resource import Context, Harm, Impact
from stoker.model.shell import shell_option
from stoker.model.values import Properties, Value, is_known, leaves
from stoker.resources import ordering
from stoker.resources.compare import as_range, is_within, satisfies
from stoker.resources.neutron import api, blockers
from stoker.resources.neutron.base import NeutronType, at_most_one, exactly_one
from stoker.resources.neutron.port_roles import INTERFACE_OWNERS
from stoker.resources.neutron.routing import interface_id

_NO_GATEWAY = ("", "~")
_PREFIX_LENGTHS = {4: (8, 32), 6: (64, 128)}
"""By IP version, a subnet pool's default shortest and longest prefix."""
_SELF_ASSIGNED = ("slaac", "dhcpv6-stateless")


class Subnet(NeutronType):
    collection = api.SUBNETS
    fields = {"network": "network_id", "subnetpool": "subnetpool_id", "segment": "segment_id"}
    resets = {"host_routes": []}
    cloud_chooses = {"dns_nameservers"}
    meaningful_blanks = {"gateway_ip"}
    quota = "subnet"
    named_as = ("subnet", "name")
    harms = {Harm.DOWNTIME, Harm.NEW_ADDRESS}
    address_property = "cidr"

    def property_issues(self, properties: Properties) -> Iterable[PropertyIssue]:
        yield from exactly_one(properties, "subnetpool", "cidr")
        yield from at_most_one(properties, "cidr", "prefixlen")
        modes = {name: properties[name] for name in ("ipv6_ra_mode", "ipv6_address_mode")}
        for name, mode in modes.items():
            if isinstance(mode, str) and properties["ip_version"] == 4:
                yield PropertyIssue(f"an IPv4 subnet has no {name}", name, "set ip_version to 6")
        if all(isinstance(mode, str) for mode in modes.values()) and len({*modes.values()}) > 1:
            yield PropertyIssue("ipv6_ra_mode and ipv6_address_mode differ", "ipv6_address_mode")
        gateway = properties["gateway_ip"]
        is_address = isinstance(gateway, str) and gateway not in (*_NO_GATEWAY, "auto")
        if is_address and (not as_range(gateway) or "/" in gateway):
            yield PropertyIssue("gateway_ip is not an IP address", "gateway_ip")

    def encode(self, name: str, value: Value) -> Json:
        if name == "gateway_ip":
            return {} if value == "auto" else {name: None if value in _NO_GATEWAY else value}
        return super().encode(name, value)

    def decode(self, name: str, found: Json) -> Properties:
        decoded = super().decode(name, found)
        return {name: ""} if decoded == {"gateway_ip": None} else decoded

    async def update_body(self, ctx: Context, changed: Set[str]) -> Json:
        body = await super().update_body(ctx, changed)
        if not changed & {"gateway_ip", "allocation_pools"}:
            return body
        found, given = await self.current(ctx, fresh=True), self.body(ctx.properties)
        # Heat leaves the subnet with no gateway, or with no pools, if the property is taken out.
        default_gateway = ctx.restores_defaults or ctx.properties["gateway_ip"] == "auto"
        clears_pools = "allocation_pools" in changed and not ctx.restores_defaults
        if "gateway_ip" in changed and "gateway_ip" not in given and default_gateway:
            body["gateway_ip"] = gateway_of({"cidr": found["cidr"]})
        if not given.get("allocation_pools") and not clears_pools:
            pools = found["allocation_pools"]
            # Pools that were changed by hand stay, unless the template changes them too.
            if "allocation_pools" in changed or has_default_pools(found):
                pools = _all_hosts(found["cidr"])
            body["allocation_pools"] = _without((found | body)["gateway_ip"], pools)
        return body

    async def preflight(self, ctx: Context) -> Iterable[PropertyIssue]:
        issues = await super().preflight(ctx)
        return [*issues, *await self._gateway_issues(ctx), *await self._segment_issues(ctx)]

    async def _segment_issues(self, ctx: Context) -> Iterable[PropertyIssue]:
        wanted = ctx.properties["segment"]
        if not (ctx.physical_id and wanted and ctx.before["segment"] is None):
            return ()
        if not (subnet := await self.read(ctx)) or subnet.get("segment_id") == wanted:
            return ()
        segments = await api.having(ctx.cloud, api.SEGMENTS, network_id=subnet["network_id"])
        subnets = await api.having(ctx.cloud, api.SUBNETS, network_id=subnet["network_id"])
        if [segment["id"] for segment in segments] == [wanted] and len(subnets) == 1:
            return ()
        message = "Neutron puts a subnet on a segment later only if its network has one of each"
        advice = f"replace the subnet: {shell_option('--replace', ctx.path)}"
        return [PropertyIssue(message, "segment", advice)]

    async def _gateway_issues(self, ctx: Context) -> Iterable[PropertyIssue]:
        wanted = ctx.properties["gateway_ip"]
        if not ctx.physical_id or wanted == ctx.before["gateway_ip"] or not is_known(wanted):
            return ()
        subnet = await self.read(ctx)
        if not subnet:
            return ()
        if satisfies(
            subnet["gateway_ip"], gateway_of({"gateway_ip": wanted, "cidr": subnet["cidr"]})
        ):
            return ()
        for port in await api.ports_on(ctx.cloud, subnet["id"]):
            is_router = port["device_owner"] in INTERFACE_OWNERS
            interface_ids = {
                interface_id(port["device_id"], {"subnet_id": subnet["id"]}),
                interface_id(port["device_id"], {"port_id": port["id"]}),
            }
            stays = interface_ids.isdisjoint(ctx.deleted_first)
            if is_router and stays and subnet["gateway_ip"] in leaves(port["fixed_ips"]):
                message = "Neutron cannot change gateway_ip while a router holds that address"
                advice = f"replace the subnet: {shell_option('--replace', ctx.path)}"
                return [PropertyIssue(message, "gateway_ip", advice)]
        return ()

    def provides(self, reference: Value, properties: Properties, peers: Peers) -> Iterable[Fact]:
        return [ordering.subnets_of(properties["network"])]

    def claims(self, properties: Properties, peers: Peers) -> Iterable[Claim]:
        if cidr := as_range(properties["cidr"]):
            yield Claim("address range", properties["network"], cidr)
        # Without this claim, a port that names only the network would stay on the old subnet.
        yield Claim("ports of a subnet", properties["network"], shared=True)

    def claims_to_free(
        self, properties: Properties, changed: Set[str], peers: Peers
    ) -> Iterable[Claim]:
        return [ordering.router_claim(ITSELF)] if "gateway_ip" in changed else ()

    def impact(self, before: Properties, after: Properties, changed: Set[str]) -> Impact:
        impact = super().impact(before, after, changed)
        if "segment" in changed and before["segment"] is not None:
            return replace(impact, replace={*impact.replace, "segment"})
        if "gateway_ip" in changed:
            return replace(impact, attributes={*impact.attributes, "allocation_pools"})
        return impact

    def predict(self, properties: Properties) -> Mapping[str, Value]:
        known = {"network_id": properties["network"], "ip_version": properties["ip_version"]}
        cidr = as_range(properties["cidr"])
        return known | ({"cidr": str(cidr)} if cidr else {})

    async def blockers(self, ctx: Context) -> Iterable[Blocker]:
        if (subnet := await self.read(ctx)) is None:
            return ()
        ports, others = await asyncio.gather(
            api.ports_on(ctx.cloud, subnet["id"]), super().blockers(ctx)
        )
        if is_self_assigned(subnet):
            ports = [port for port in ports if port["device_owner"] in INTERFACE_OWNERS]
        return [*await blockers.holders(ctx, ports), *others]


def gateway_of(properties: Properties) -> str | None:
    """A subnet's gateway address, or None if it has no gateway or the address is not known."""
    given = properties.get("gateway_ip")
    if given not in (None, "auto"):
        return given if isinstance(given, str) and given not in _NO_GATEWAY else None
    if cidr := as_range(properties.get("cidr")):
        return str(cidr[1 if cidr.version == 4 else 0]) if cidr.num_addresses > 1 else None
    return properties.get(ordering.CURRENT_GATEWAY)


def _all_hosts(cidr: str) -> list[Json]:
    """One allocation pool with every address that Neutron would give to a port."""
    network = ip_network(cidr)
    first, last = network[0], network[-1]
    if network.version == 6 and first != last:
        first = network[1]
    elif network.num_addresses > 2:
        first, last = network[1], network[-2]
    return [{"start": str(first), "end": str(last)}]


def has_default_pools(subnet: Json) -> bool:
    default = _without(subnet["gateway_ip"], _all_hosts(subnet["cidr"]))
    return satisfies(subnet["allocation_pools"], default)


def _without(address: str | None, pools: list[Json]) -> list[Json]:
    """The allocation pools, split where necessary to exclude an address."""
    if not address:
        return pools
    hole: Value = ip_address(address)
    parts = []
    for pool in pools:
        start, end = ip_address(pool["start"]), ip_address(pool["end"])
        if start < hole:
            parts.append({"start": str(start), "end": str(min(end, hole - 1))})
        if end > hole:
            parts.append({"start": str(max(start, hole + 1)), "end": str(end)})
    return parts


def is_self_assigned(subnet: Json) -> bool:
    """Neutron gives every port an address on such a subnet, and takes it away with the subnet."""
    return any(subnet.get(key) in _SELF_ASSIGNED for key in ("ipv6_ra_mode", "ipv6_address_mode"))


class SubnetPool(NeutronType):
    collection = api.SUBNET_POOLS
    extension = "subnet_allocation"
    fields = {"address_scope": "address_scope_id"}
    resets = {"address_scope": None}
    quota = "subnetpool"
    named_as = ("subnetpool", "name")

    def property_issues(self, properties: Properties) -> Iterable[PropertyIssue]:
        names = ("min_prefixlen", "default_prefixlen", "max_prefixlen")
        lengths = [properties[n] for n in names if isinstance(properties[n], int) and properties[n]]
        if lengths != sorted(lengths):
            yield PropertyIssue(
                "min_prefixlen, default_prefixlen and max_prefixlen are out of order"
            )

    def impact(self, before: Properties, after: Properties, changed: Set[str]) -> Impact:
        impact = super().impact(before, after, changed)
        if is_known(after["prefixes"]) and not _covers(after["prefixes"], before["prefixes"]):
            return replace(impact, replace={*impact.replace, "prefixes"})
        return impact

    def claims(self, properties: Properties, peers: Peers) -> Iterable[Claim]:
        if properties["address_scope"] and isinstance(properties["prefixes"], list):
            for cidr in filter(None, map(as_range, properties["prefixes"])):
                yield Claim("address range", properties["address_scope"], cidr)

    def expected(self, ctx: Context, name: str) -> Json:
        if name == "prefixes":
            return {name: _merged(ctx.properties[name])}
        return super().expected(ctx, name)

    async def update_body(self, ctx: Context, changed: Set[str]) -> Json:
        body = await super().update_body(ctx, changed)
        shortest, longest = _PREFIX_LENGTHS[(await self.current(ctx))["ip_version"]]
        defaults = {
            "min_prefixlen": shortest,
            "max_prefixlen": longest,
            "default_prefixlen": ctx.properties["min_prefixlen"] or shortest,
            "default_quota": 0,  # Neutron refuses a null, and reads 0 as no quota.
        }
        if "min_prefixlen" in changed:
            changed = changed | {"default_prefixlen"}
        return body | {n: defaults[n] for n in changed & set(defaults) if ctx.properties[n] is None}

    async def blockers(self, ctx: Context) -> Iterable[Blocker]:
        subnets = await api.having(ctx.cloud, api.SUBNETS, subnetpool_id=self.object_id(ctx))
        return [blockers.named("subnet", subnet) for subnet in subnets]


def _merged(prefixes: list[str]) -> list[str]:
    """The prefixes as Neutron stores them, with adjacent ranges merged."""
    ranges: list[Value] = [cidr for cidr in map(as_range, prefixes) if cidr]
    families = ([cidr for cidr in ranges if cidr.version == version] for version in (4, 6))
    return [str(cidr) for family in families for cidr in collapse_addresses(family)]


def _covers(wider: list[str], narrower: list[str]) -> bool:
    merged = _merged(wider)
    return all(any(is_within(prefix, cidr) for cidr in merged) for prefix in narrower)


class AddressScope(NeutronType):
    collection = api.ADDRESS_SCOPES
    extension = "address-scope"
    mark_field = None
    natural_key = ("name", "ip_version")
    named_as = ("address_scope", "name")

    def impact(self, before: Properties, after: Properties, changed: Set[str]) -> Impact:
        impact = super().impact(before, after, changed)
        if before["shared"] and after["shared"] is False:
            return replace(impact, replace={*impact.replace, "shared"})
        return impact

    async def blockers(self, ctx: Context) -> Iterable[Blocker]:
        pools = await api.having(ctx.cloud, api.SUBNET_POOLS, address_scope_id=self.object_id(ctx))
        return [blockers.named("subnet pool", pool) for pool in pools]
