"""Firewalls. These types describe FWaaS v1, and are implemented on FWaaS v2.

A firewall becomes a firewall group on its routers' interfaces, with its policy in both directions.
"""

from collections.abc import Iterable, Set

from stoker.model.cloud import Json
from stoker.model.diagnostics import PropertyIssue
from stoker.model.facts import Need, Peers
from stoker.model.resource import Context
from stoker.model.values import Properties, Value
from stoker.resources import ordering
from stoker.resources.neutron import api, routing
from stoker.resources.neutron.base import UP_OR_DOWN, NeutronType


class Firewall(NeutronType):
    collection = api.FIREWALL_GROUPS
    extension = "fwaas_v2"
    fields = {"firewall_policy_id": "ingress_firewall_policy_id"}
    ready = UP_OR_DOWN | {"INACTIVE", "CREATED"}
    resets = {"shared": False}
    handled_specs = {"router_ids", "ports"}
    lingers = True

    def property_issues(self, properties: Properties) -> Iterable[PropertyIssue]:
        specs = properties["value_specs"] or {}
        if isinstance(specs, dict) and not specs.keys() & {"router_ids", "ports"}:
            message = "it guards this stack's routers, not all of the project's"
            yield PropertyIssue(message, None, "name them in value_specs: router_ids", "warning")

    def needs(self, properties: Properties, peers: Peers) -> Iterable[Need]:
        return [Need(ordering.interfaces_of(None), "a firewall is set on router interfaces", False)]

    def encode(self, name: str, value: Value) -> Json:
        if name == "firewall_policy_id":
            return {f"{way}_firewall_policy_id": value for way in ("ingress", "egress")}
        return super().encode(name, value)

    def decode(self, name: str, found: Json) -> Properties:
        decoded = super().decode(name, found)
        if decoded and name == "firewall_policy_id":
            guards_both_ways = decoded[name] == found.get("egress_firewall_policy_id")
            return decoded if guards_both_ways else {name: None}
        return decoded

    async def create_body(self, ctx: Context) -> Json:
        return await self._with_ports(ctx, self.body(ctx.properties))

    async def update_body(self, ctx: Context, changed: Set[str]) -> Json:
        body = await super().update_body(ctx, changed)
        return await self._with_ports(ctx, body) if "value_specs" in changed else body

    async def delete(self, ctx: Context) -> None:
        if ctx.physical_id and (found := await self.read(ctx)) and found["ports"]:
            await self.send(ctx, "PUT", {"ports": []}, found["id"])
            await ctx.cloud.watch(self.collection, found["id"], _is_idle, "the firewall to stop")
        await super().delete(ctx)

    async def _with_ports(self, ctx: Context, body: Json) -> Json:
        specs = ctx.properties["value_specs"] or {}
        body = {key: value for key, value in body.items() if key != "router_ids"}
        if "ports" in specs:
            return body
        await ctx.cloud.wait_for_listings(api.NETWORK, api.ROUTERS.path)
        if (routers := specs.get("router_ids")) is None:
            routers = [
                router["id"]
                for router in await ctx.cloud.list(api.ROUTERS)
                if ctx.peer(router["id"])
            ]
        ports = [port["id"] for id in routers for port in await routing.interfaces(ctx.cloud, id)]
        return body | {"ports": ports}


def _is_idle(found: Json | None) -> bool:
    return found is None or found["status"] not in ("ACTIVE", "PENDING_UPDATE")


class FirewallPolicy(NeutronType):
    collection = api.FIREWALL_POLICIES
    extension = "fwaas_v2"
    resets = {"firewall_rules": []}

    def matches(self, ctx: Context, name: str, wanted: Value, actual: Value) -> bool:
        if name == "firewall_rules":  # The first rule that matches decides, so the order counts.
            return bool(wanted == actual)
        return super().matches(ctx, name, wanted, actual)


class FirewallRule(NeutronType):
    collection = api.FIREWALL_RULES
    extension = "fwaas_v2"
    resets = dict.fromkeys(
        ("source_ip_address", "destination_ip_address", "source_port", "destination_port")
    )

    def encode(self, name: str, value: Value) -> Json:
        return super().encode(name, None if (name, value) == ("protocol", "any") else value)

    def decode(self, name: str, found: Json) -> Properties:
        decoded = super().decode(name, found)
        return {name: "any"} if decoded == {"protocol": None} else decoded

    async def attribute(self, ctx: Context, name: str) -> Value:
        if name not in ("firewall_policy_id", "position"):
            return await super().attribute(ctx, name)
        for policy in await ctx.cloud.list(FirewallPolicy.collection):
            if ctx.physical_id in (rules := policy["firewall_rules"]):
                return rules.index(ctx.physical_id) + 1 if name == "position" else policy["id"]
        return None
