"""Site-to-site IPsec."""

from collections.abc import Iterable, Set

from stoker.model.cloud import Json
from stoker.model.diagnostics import PropertyIssue
from stoker.model.facts import Claim, Need, Peer, Peers
from stoker.model.resource import Context, Harm
from stoker.model.shell import shell_option
from stoker.model.values import Properties, Value, is_known
from stoker.resources import ordering
from stoker.resources.bodies import compact
from stoker.resources.neutron import api
from stoker.resources.neutron.base import UP_OR_DOWN, NeutronType

_DEFAULT_HASH = "sha256"
"""Neutron's own default is sha1, which some releases fail to store without saying that they do."""


class VPNService(NeutronType):
    collection = api.VPN_SERVICES
    extension = "vpnaas"
    fields = {"subnet": "subnet_id", "router": "router_id"}
    # A VPN service stays pending until it has a connection, and the connection waits for it.
    ready = UP_OR_DOWN | {"PENDING_CREATE"}
    # Neutron refuses every update to a pending service, so a mark could not be removed.
    natural_key = ("name", "router_id", "subnet_id")
    harms = {Harm.DOWNTIME}

    def claims(self, properties: Properties, peers: Peers) -> Iterable[Claim]:
        if name := properties["name"]:
            yield Claim("name", (self.name, properties["router"], properties["subnet"]), name)

    async def preflight(self, ctx: Context) -> Iterable[PropertyIssue]:
        issues = [*await super().preflight(ctx)]
        if issues or not ctx.physical_id:
            return issues
        changed = [
            name
            for name, value in ctx.properties.items()
            if is_known(value) and value != ctx.before.get(name)
        ]
        if changed and (found := await self.read(ctx)) and found["status"] == "PENDING_CREATE":
            message = "Neutron cannot change a VPN service until it has a connection"
            advice = f"replace the service: {shell_option('--replace', ctx.path)}"
            return [PropertyIssue(message, changed[0], advice)]
        return []

    def needs(self, properties: Properties, peers: Peers) -> Iterable[Need]:
        yield Need(ordering.route(properties["subnet"]), "a VPN needs its subnet to be routed")
        yield Need(ordering.gateway(properties["router"]), "a VPN needs its router's gateway")

    def let_go(self, properties: Properties, other: Peer) -> Properties | None:
        carriers = (ordering.ROUTER_INTERFACE, "OS::Neutron::RouterGateway")
        return None if other.kind in carriers else super().let_go(properties, other)


class IKEPolicy(NeutronType):
    collection = api.IKE_POLICIES
    extension = "vpnaas"
    resets = {"lifetime": {"units": "seconds", "value": 3600}}
    reported_exactly = {"lifetime"}

    def property_issues(self, properties: Properties) -> Iterable[PropertyIssue]:
        if properties["auth_algorithm"] == "sha1":
            message = "current releases of Neutron fail to store sha1"
            yield PropertyIssue(message, "auth_algorithm", f"use {_DEFAULT_HASH}", "warning")

    async def create_body(self, ctx: Context) -> Json:
        return {"auth_algorithm": _DEFAULT_HASH} | self.body(ctx.properties)

    async def update_body(self, ctx: Context, changed: Set[str]) -> Json:
        body = await super().update_body(ctx, changed)
        if "auth_algorithm" in changed:
            body["auth_algorithm"] = ctx.properties["auth_algorithm"] or _DEFAULT_HASH
        return body


class IPsecPolicy(IKEPolicy):
    collection = api.IPSEC_POLICIES


class SiteConnection(NeutronType):
    collection = api.SITE_CONNECTIONS
    extension = "vpnaas"
    # A connection is DOWN until its peer answers. The peer may be created later or by others.
    ready = UP_OR_DOWN
    reported_exactly = {"peer_cidrs", "dpd"}
    harms = {Harm.DOWNTIME}

    def encode(self, name: str, value: Value) -> Json:
        return super().encode(name, compact(value, actions="action") if name == "dpd" else value)

    def decode(self, name: str, found: Json) -> Properties:
        if name == "dpd" and name in found:
            return {name: compact(found[name], action="actions")}
        return super().decode(name, found)
