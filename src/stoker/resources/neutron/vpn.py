"""Site-to-site IPsec."""

from collections.abc import Iterable, Set

from stoker.model.cloud import Json
from stoker.model.facts import Need, Peer, Peers
from stoker.model.resource import Context, Harm
from stoker.model.values import Properties, Value
from stoker.resources import ordering
from stoker.resources.bodies import compact
from stoker.resources.neutron import api
from stoker.resources.neutron.base import UP_OR_DOWN, NeutronType


class VPNService(NeutronType):
    collection = api.VPN_SERVICES
    extension = "vpnaas"
    fields = {"subnet": "subnet_id", "router": "router_id"}
    # A VPN service stays pending until it has a connection, and the connection waits for it.
    ready = UP_OR_DOWN | {"PENDING_CREATE"}
    harms = {Harm.DOWNTIME}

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

    async def create_body(self, ctx: Context) -> Json:
        return self.body(ctx.properties) | {"auth_algorithm": await _auth_algorithm(ctx)}

    async def update_body(self, ctx: Context, changed: Set[str]) -> Json:
        body = await super().update_body(ctx, changed)
        if "auth_algorithm" in changed:
            body["auth_algorithm"] = await _auth_algorithm(ctx)
        return body


async def _auth_algorithm(ctx: Context) -> str:
    if given := ctx.properties["auth_algorithm"]:
        return str(given)
    return "sha256" if await ctx.cloud.supports(api.NETWORK, "vpn-no-sha1-3des") else "sha1"


class IPsecPolicy(IKEPolicy):
    collection = api.IPSEC_POLICIES


class SiteConnection(NeutronType):
    collection = api.SITE_CONNECTIONS
    extension = "vpnaas"
    # A connection is DOWN until its peer answers. The peer may be created later or by others.
    ready = UP_OR_DOWN
    harms = {Harm.DOWNTIME}

    def encode(self, name: str, value: Value) -> Json:
        return super().encode(name, compact(value, actions="action") if name == "dpd" else value)

    def decode(self, name: str, found: Json) -> Properties:
        if name == "dpd" and name in found:
            return {name: compact(found[name], action="actions")}
        return super().decode(name, found)
