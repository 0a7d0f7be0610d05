"""Networks and their segments."""

from collections.abc import Iterable, Iterator, Set
from dataclasses import replace

from stoker.model.diagnostics import PropertyIssue
from stoker.model.errors import Blocker, InUse
from stoker.model.facts import Claim, Peers
from stoker.model.resource import Context, Harm, Impact
from stoker.model.shell import shell_option
from stoker.model.values import Properties, Value, is_known
from stoker.resources.bodies import present
from stoker.resources.neutron import api, blockers
from stoker.resources.neutron.agents import DHCP
from stoker.resources.neutron.base import UP_OR_DOWN, NeutronType

_TUNNELS = ("vxlan", "gre", "geneve")
_GRANTED = ("shared", "router_external")


class Net(NeutronType):
    collection = api.NETWORKS
    fields = {"qos_policy": "qos_policy_id"}
    unsent = {"dhcp_agent_ids"}
    resets = {"port_security_enabled": True, "qos_policy": None}
    cloud_chooses = {"port_security_enabled", "qos_policy"}
    ready = UP_OR_DOWN
    quota = "network"
    named_as = ("network", "name")
    harms = {Harm.DOWNTIME}

    async def follow_up(self, ctx: Context, changed: Set[str] | None) -> None:
        await super().follow_up(ctx, changed)
        agents = ctx.properties.get("dhcp_agent_ids")
        if agents if changed is None else "dhcp_agent_ids" in changed:
            await DHCP.place(ctx.cloud, self.object_id(ctx), agents or [])

    async def attribute(self, ctx: Context, name: str) -> Value:
        if name != "segments":
            return await super().attribute(ctx, name)
        if not await ctx.cloud.supports(api.NETWORK, "segment"):
            return []
        segments = await api.having(ctx.cloud, api.SEGMENTS, network_id=self.object_id(ctx))
        # The network's original segment has no name, and templates expect it to be first.
        return sorted(segments, key=lambda segment: segment["name"] is not None)

    async def observe(self, ctx: Context) -> Properties:
        live = await super().observe(ctx)
        if ctx.properties.get("dhcp_agent_ids"):  # Only admins may list agents.
            live["dhcp_agent_ids"] = await DHCP.hosts(ctx.cloud, self.object_id(ctx))
        # An RBAC policy for every project also switches these on.
        switched_on = [n for n in _GRANTED if live.get(n) and ctx.properties[n] is False]
        if switched_on:
            policies = await api.having(ctx.cloud, api.RBAC_POLICIES, object_id=self.object_id(ctx))
            if any(ctx.peer(policy["id"]) for policy in policies):
                live |= dict.fromkeys(switched_on, False)
        return live

    def wanted(self, ctx: Context) -> Properties:
        return super().wanted(ctx) | present(dhcp_agent_ids=ctx.properties.get("dhcp_agent_ids"))

    async def blockers(self, ctx: Context) -> Iterable[Blocker]:
        ports = await api.having(ctx.cloud, api.PORTS, network_id=self.object_id(ctx))
        subnets = await blockers.foreign_subnets(ctx, self.object_id(ctx))
        return [*await blockers.holders(ctx, ports), *subnets, *await super().blockers(ctx)]

    async def delete(self, ctx: Context) -> None:
        if ctx.physical_id and (subnets := await blockers.foreign_subnets(ctx, ctx.physical_id)):
            raise InUse(f"network {ctx.physical_id} still has {subnets[0]}")
        await super().delete(ctx)


class ProviderNet(Net):
    extension = "provider"
    fields = {
        "network_type": "provider:network_type",
        "physical_network": "provider:physical_network",
        "segmentation_id": "provider:segmentation_id",
        "router_external": "router:external",
    }
    resets = {"port_security_enabled": True}

    def property_issues(self, properties: Properties) -> Iterable[PropertyIssue]:
        return _segment_issues(properties)

    def claims(self, properties: Properties, peers: Peers) -> Iterable[Claim]:
        return _segment_claims(properties)

    async def preflight(self, ctx: Context) -> Iterable[PropertyIssue]:
        issues, wanted = list(await super().preflight(ctx)), ctx.properties["segmentation_id"]
        changes = ctx.physical_id and wanted not in (None, ctx.before["segmentation_id"])
        if changes and ctx.properties["network_type"] != "vlan":
            message = "Neutron changes the segmentation_id only of a vlan network"
            advice = f"replace the network: {shell_option('--replace', ctx.path)}"
            issues.append(PropertyIssue(message, "segmentation_id", advice))
        return issues

    async def update(self, ctx: Context, changed: Set[str]) -> None:
        # With no segmentation_id given, keep the network's current value.
        kept = {"segmentation_id"} if ctx.properties["segmentation_id"] is None else set()
        await super().update(ctx, changed - kept)

    def impact(self, before: Properties, after: Properties, changed: Set[str]) -> Impact:
        impact = super().impact(before, after, changed)
        if "segmentation_id" not in changed:
            return impact
        return replace(impact, harms={Harm.DOWNTIME}, attributes={*impact.attributes, "segments"})


class Segment(NeutronType):
    collection = api.SEGMENTS
    extension = "segment"
    fields = {"network": "network_id"}
    named_as = ("segment", "name")

    def property_issues(self, properties: Properties) -> Iterable[PropertyIssue]:
        yield from _segment_issues(properties)
        kind, number = properties["network_type"], properties["segmentation_id"]
        if kind in ("flat", "vlan") and properties["physical_network"] is None:
            yield PropertyIssue(f"a {kind} segment needs a physical_network", "network_type")
        if kind == "vlan" and (number is None or (isinstance(number, int) and number > 4094)):
            yield PropertyIssue(
                "a vlan segment needs a segmentation_id up to 4094", "segmentation_id"
            )

    def claims(self, properties: Properties, peers: Peers) -> Iterable[Claim]:
        return _segment_claims(properties)

    async def blockers(self, ctx: Context) -> Iterable[Blocker]:
        subnets = await api.having(ctx.cloud, api.SUBNETS, segment_id=self.object_id(ctx))
        return [blockers.named("subnet", subnet) for subnet in subnets]


def _segment_issues(properties: Properties) -> Iterator[PropertyIssue]:
    kind = properties["network_type"]
    for name, kinds in ("segmentation_id", ("local", "flat")), ("physical_network", _TUNNELS):
        if properties[name] and kind in kinds:
            yield PropertyIssue(f"a {kind} network has no {name}", name, "take it out")


def _segment_claims(properties: Properties) -> Iterator[Claim]:
    kind, number = properties["network_type"], properties["segmentation_id"]
    if is_known([kind, number]) and (number or kind == "flat"):
        yield Claim(f"{kind} segment", properties["physical_network"], str(number or ""))
