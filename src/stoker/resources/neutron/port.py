"""OS::Neutron::Port, and the base class that it shares with AWS::EC2::NetworkInterface.

A port can change its addresses without being deleted, so its server stays. Neutron will not change
an address that has a floating IP. Such a floating IP is unbound and recorded, and is bound again
once the port has an address.
"""

from collections.abc import Iterable, Mapping, Set
from dataclasses import replace
from ipaddress import ip_address

from stoker.model.cloud import Json
from stoker.model.diagnostics import PropertyIssue
from stoker.model.errors import Blocker, InUse
from stoker.model.facts import Claim, Need, Peer, Peers
from stoker.model.instance import Phase
from stoker.model.resource import LAST_READ, Context, Harm, Impact
from stoker.model.shell import shell_option
from stoker.model.values import Properties, Unknown, Value, leaves
from stoker.resources import ordering
from stoker.resources.bodies import compact
from stoker.resources.compare import as_range, canonical, is_within, satisfies
from stoker.resources.neutron import api, blockers, port_operations
from stoker.resources.neutron.base import UP_OR_DOWN, NeutronType, at_most_one
from stoker.resources.neutron.port_roles import INTERFACE_OWNERS
from stoker.resources.neutron.subnet import is_self_assigned

_ADDRESSING = frozenset({"fixed_ips", "no_fixed_ips"})
_UPDATABLE_UPLINK = "uplink-status-propagation-updatable"


class PortBase(NeutronType):
    collection = api.PORTS
    ready = UP_OR_DOWN | {"N/A"}
    quota = "port"
    harms = {Harm.DOWNTIME, Harm.NEW_ADDRESS}

    def assigned_claims(self, data: Mapping[str, Value]) -> Iterable[Claim]:
        return [ordering.address_claim(*pair) for pair in data.get("addresses", ())]

    async def follow_up(self, ctx: Context, changed: Set[str] | None) -> None:
        await super().follow_up(ctx, changed)
        port = await self.current(ctx)
        ctx.data["addresses"] = [
            [port["network_id"], fixed_ip["ip_address"]] for fixed_ip in port["fixed_ips"]
        ]

    async def delete(self, ctx: Context) -> None:
        try:
            if ctx.physical_id:
                await port_operations.delete_port(ctx.cloud, ctx.physical_id)
        except InUse:
            ctx.memo["refused"] = True
            raise

    async def blockers(self, ctx: Context) -> Iterable[Blocker]:
        if (port := await ctx.cloud.get(api.PORTS, self.object_id(ctx))) is None:
            return ()
        found = list(await super().blockers(ctx))
        if port["device_owner"] in INTERFACE_OWNERS:
            found.append(blockers.holder(ctx, port))
        elif ctx.peer(port["device_id"]) is None:
            found += filter(None, [await port_operations.server_holding(ctx.cloud, port)])
        # A subport does not show its trunk until the trunk is bound, but still cannot be deleted.
        suspect = port["device_owner"] in ("", "trunk:subport") or "refused" in ctx.memo
        if port.get("trunk_details") or (suspect and await ctx.cloud.supports("network", "trunk")):
            for trunk in await ctx.cloud.list(api.TRUNKS):
                blocker = blockers.named("trunk", trunk, "network trunk")
                if trunk["port_id"] == port["id"]:
                    found.append(blocker)
                elif port["id"] in leaves(trunk["sub_ports"]):
                    command = f"openstack network trunk unset --subport {port['id']} {trunk['id']}"
                    found.append(replace(blocker, command=command))
        return found

    async def default_groups(self, ctx: Context) -> list[str]:
        return [await ctx.lookup("security_group", "default")]


class Port(PortBase):
    address_property = "fixed_ips"
    fields = {"network": "network_id", "qos_policy": "qos_policy_id"}
    unsent = {"replacement_policy"}
    resets = {"allowed_address_pairs": [], "qos_policy": None}
    named_as = ("port", "name")

    def property_issues(self, properties: Properties) -> Iterable[PropertyIssue]:
        return at_most_one(properties, "fixed_ips", "no_fixed_ips")

    def encode(self, name: str, value: Value) -> Json:
        if name == "fixed_ips":
            # An empty list or entry leaves the choice to Neutron, as in Heat.
            entries = [entry for each in value if (entry := compact(each, subnet="subnet_id"))]
            return {name: entries} if entries else {}
        if name == "no_fixed_ips":
            return {"fixed_ips": []} if value else {}
        if name == "allowed_address_pairs":
            return {name: [compact(pair) for pair in value]}
        return super().encode(name, value)

    def needs(self, properties: Properties, peers: Peers) -> Iterable[Need]:
        if properties["no_fixed_ips"] is True:
            reason = "a SLAAC subnet gives an address even to a port that asks for none"
            yield Need(ordering.subnets_of(properties["network"]), reason, enforced=False)
            return
        where = ordering.locations(self.name, properties, peers)
        yield from ordering.needs_subnets(where, "a port")
        if isinstance(network := properties["network"], Unknown) and network.is_reference:
            return  # On a new network the port is new too, and no floating IP has to follow it.
        reason = "a port's floating IP can follow it only to a subnet that is on a router"
        for place in where:
            yield Need(ordering.gateway_addresses_at(place, peers), reason, enforced=False)

    def claims(self, properties: Properties, peers: Peers) -> Iterable[Claim]:
        for entry in ordering.entries(properties["fixed_ips"]):
            if entry.get("ip_address"):
                yield ordering.address_claim(properties["network"], entry["ip_address"])
        if isinstance(mac := properties["mac_address"], str):
            yield Claim("MAC address", properties["network"], canonical(mac))

    def give_up(self, properties: Properties, claim: Claim) -> Properties | None:
        if claim.kind != "address":
            return None
        entries = ordering.entries(properties["fixed_ips"])
        kept = [
            entry
            for entry in entries
            if ordering.address_claim(claim.within, entry["ip_address"]) != claim
        ]
        if kept == entries:  # The cloud assigned the address.
            kept = [entry for entry in entries if entry["ip_address"]]
        return _with_addresses(properties, kept)

    def let_go(self, properties: Properties, other: Peer) -> Properties | None:
        if other.kind != ordering.SUBNET:
            return super().let_go(properties, other)
        if other.properties["network"] != properties["network"]:
            return properties
        entries = ordering.entries(properties["fixed_ips"])
        kept = [entry for entry in entries if not _may_be_on(entry, other)]
        return properties if kept and kept == entries else _with_addresses(properties, kept)

    def impact(self, before: Properties, after: Properties, changed: Set[str]) -> Impact:
        impact = super().impact(before, after, changed)
        if after["replacement_policy"] == "REPLACE_ALWAYS":
            always = {"replacement_policy"}
            return replace(impact, replace={*impact.replace, *always}, forced=always)
        attributes = {*impact.attributes, *(["dns_assignment"] if "dns_name" in changed else [])}
        if "port_security_enabled" in changed:
            attributes.add("security_groups")
        if changed & _ADDRESSING:
            attributes |= {"fixed_ips", "subnets", "dns_assignment"}
            old, new = (ordering.entries(side["fixed_ips"]) for side in (before, after))
            only_adds = 0 < len(old) < len(new) and all(entry in new for entry in old)
            harms = set() if only_adds else {Harm.NEW_ADDRESS}
            return replace(impact, harms=harms, attributes=attributes)
        return replace(impact, attributes=attributes)

    def keeps_addresses(
        self, before: Properties, after: Properties, data: Mapping[str, Value], peers: Peers
    ) -> bool:
        if before["no_fixed_ips"] is True:
            return after["no_fixed_ips"] is True
        old, new = (
            [canonical(entry.get("ip_address")) for entry in ordering.entries(side["fixed_ips"])]
            for side in (before, after)
        )
        held = [canonical(address) for _, address in data.get("addresses", ())] or old
        return bool(held) and all(address and address in new for address in held)

    async def preflight(self, ctx: Context) -> Iterable[PropertyIssue]:
        issues, name = list(await super().preflight(ctx)), "propagate_uplink_status"
        changes = ctx.physical_id and ctx.properties[name] != ctx.before[name]
        if changes and not await ctx.cloud.supports(api.NETWORK, _UPDATABLE_UPLINK):
            message = f"Neutron cannot change {name} without the extension {_UPDATABLE_UPLINK}"
            advice = f"replace the port: {shell_option('--replace', ctx.path)}"
            issues.append(PropertyIssue(message, name, advice))
        return issues

    def predict(self, properties: Properties) -> Mapping[str, Value]:
        return {"network_id": properties["network"]}

    async def attribute(self, ctx: Context, name: str) -> Value:
        if name == "network":
            return await ctx.cloud.get(api.NETWORKS, (await self.current(ctx))["network_id"])
        if name not in ("subnets", "fixed_ips"):
            return await super().attribute(ctx, name)
        addresses = _in_template_order((await self.current(ctx))["fixed_ips"], ctx.properties)
        if name == "fixed_ips":
            return addresses
        return [await ctx.cloud.get(api.SUBNETS, fixed_ip["subnet_id"]) for fixed_ip in addresses]

    def expected(self, ctx: Context, name: str) -> Json:
        fields = super().expected(ctx, name)
        if "fixed_ips" in fields and (seen := ctx.memo.get(LAST_READ)):
            return {"fixed_ips": _with_automatic(seen["fixed_ips"], fields["fixed_ips"])}
        return fields

    async def observe(self, ctx: Context) -> Properties:
        live, port = await super().observe(ctx), await self.current(ctx)
        return live | {"no_fixed_ips": await _lacks_addresses(ctx, port)}

    def wanted(self, ctx: Context) -> Properties:
        wanted = super().wanted(ctx)
        if "fixed_ips" not in wanted:
            wanted["no_fixed_ips"] = bool(ctx.properties["no_fixed_ips"])
        return wanted

    async def update_body(self, ctx: Context, changed: Set[str]) -> Json:
        body = await super().update_body(ctx, changed - _ADDRESSING)
        properties = ctx.properties
        if "propagate_uplink_status" in changed and properties["propagate_uplink_status"] is None:
            body["propagate_uplink_status"] = True
        if not changed & {"security_groups", "port_security_enabled"}:
            return body
        secured = properties["port_security_enabled"]
        if secured is None:
            network = await self.attribute(ctx, "network")
            secured = network.get("port_security_enabled", True)
            body |= {"port_security_enabled": secured} if "port_security_enabled" in changed else {}
        if properties["security_groups"] is None:
            body["security_groups"] = await self.default_groups(ctx) if secured else []
        return body

    async def update(self, ctx: Context, changed: Set[str]) -> None:
        if changed & _ADDRESSING:
            await self._readdress(ctx)
        await super().update(ctx, changed)

    async def _readdress(self, ctx: Context) -> None:
        port = await self.current(ctx, fresh=True)
        wanted = self.body(ctx.properties).get("fixed_ips")
        if wanted is None:
            wanted = [fixed_ip for fixed_ip in port["fixed_ips"] if not _is_automatic(fixed_ip)]
            wanted = wanted or await _any_addresses(ctx, port["network_id"])
        wanted = _keeping(port["fixed_ips"], wanted)
        if not satisfies(port["fixed_ips"], _with_automatic(port["fixed_ips"], wanted)):
            kept = [entry.get("ip_address") for entry in wanted]
            await port_operations.unbind_before_address_change(ctx, port["id"], kept)
            port = await self.put(ctx, {"fixed_ips": wanted})
        await port_operations.restore_floating_ips(ctx, port)


def _with_addresses(properties: Properties, entries: list[Properties]) -> Properties:
    return properties | {"fixed_ips": entries or None, "no_fixed_ips": not entries}


def _may_be_on(entry: Properties, subnet: Peer) -> bool:
    if entry.get("subnet"):
        return bool(entry["subnet"] == subnet.reference)
    address, cidr = entry.get("ip_address"), subnet.properties["cidr"]
    return is_within(address, cidr) if as_range(address) and as_range(cidr) else True


def _is_automatic(address: Json) -> bool:
    """Whether the address is derived from the MAC address, as on a SLAAC subnet."""
    return ip_address(address["ip_address"]).packed[11:13] == b"\xff\xfe"


async def _lacks_addresses(ctx: Context, port: Json) -> bool:
    """Whether the port is without the addresses that Neutron would give a new port."""
    if not all(map(_is_automatic, port["fixed_ips"])):
        return False
    if ctx.properties["no_fixed_ips"]:
        return True
    if port.get("ip_allocation") == "deferred":
        return False
    subnets = await api.current_subnets(ctx.cloud, port["network_id"])
    return not all(map(is_self_assigned, subnets))


def _with_automatic(held: list[Json], wanted: list[Json]) -> list[Json]:
    unasked = (
        fixed_ip for fixed_ip in held if not any(satisfies(fixed_ip, entry) for entry in wanted)
    )
    return wanted + [fixed_ip for fixed_ip in unasked if _is_automatic(fixed_ip)]


def _keeping(held: list[Json], wanted: list[Json]) -> list[Json]:
    """The `fixed_ips` to request. An entry that names only a subnet keeps its current address."""
    named = [canonical(entry["ip_address"]) for entry in wanted if "ip_address" in entry]
    unmatched = [
        fixed_ip
        for fixed_ip in held
        if canonical(fixed_ip["ip_address"]) not in named and not _is_automatic(fixed_ip)
    ]
    request = []
    for entry in wanted:
        match = next((fixed_ip for fixed_ip in unmatched if satisfies(fixed_ip, entry)), None)
        if match:
            unmatched.remove(match)
        request.append(match or entry)
    return request


async def _any_addresses(ctx: Context, network: str) -> list[Json]:
    """What Neutron gives a new port: an address on one subnet of each IP version."""
    subnets = await api.current_subnets(ctx.cloud, network)
    # The stack's subnets and the newest sort last and win, as a replaced subnet will be deleted.
    subnets.sort(key=lambda each: (_is_current(ctx, each["id"]), each.get("created_at", "")))
    chosen = {s["id"] if is_self_assigned(s) else s["ip_version"]: s["id"] for s in subnets}
    return [{"subnet_id": subnet} for subnet in chosen.values()]


def _is_current(ctx: Context, id: str) -> bool:
    peer = ctx.peer(id)
    return peer is not None and peer.phase is Phase.CURRENT


def _in_template_order(held: list[Json], properties: Properties) -> list[Json]:
    """Neutron lists addresses in its own order, while templates pick them by position."""
    asked = [compact(entry, subnet="subnet_id") for entry in properties.get("fixed_ips") or []]

    def position(address: Json) -> int:
        return next((i for i, entry in enumerate(asked) if satisfies(address, entry)), len(asked))

    return sorted(held, key=position)
