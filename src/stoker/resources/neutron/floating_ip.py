"""Floating IPs (Neutron, Nova and AWS types) and port forwardings."""

from collections.abc import Iterable, Mapping, Set
from dataclasses import replace

from stoker.model.cloud import Collection, Json
from stoker.model.diagnostics import PropertyIssue
from stoker.model.facts import ITSELF, Claim, Fact, Need, Peer, Peers
from stoker.model.instance import Instance
from stoker.model.resource import LAST_READ, Context, Harm, Impact
from stoker.model.values import Properties, Value
from stoker.resources import ordering
from stoker.resources.bodies import present
from stoker.resources.import_hooks import HeatResource, ImportHooks
from stoker.resources.neutron import (
    api,
    binding_claims,
    claim_subjects,
    port_operations,
    routing,
)
from stoker.resources.neutron.association import ROUTE_CARRIERS, address_of
from stoker.resources.neutron.base import NeutronType

_BINDING = frozenset({"port_id", "fixed_ip_address"})


class FloatingIPBase(NeutronType):
    collection = api.FLOATING_IPS
    extension = "router"
    name_field = None
    quota = "floatingip"
    harms = {Harm.DOWNTIME, Harm.NEW_ADDRESS}

    @property
    def noun(self) -> str:
        return "floating IP"

    async def follow_up(self, ctx: Context, changed: Set[str] | None) -> None:
        await super().follow_up(ctx, changed)
        if changed is None:
            ctx.data["address"] = (await self.current(ctx))["floating_ip_address"]


class FloatingIP(FloatingIPBase):
    fields = {"floating_network": "floating_network_id", "floating_subnet": "subnet_id"}
    address_property = "floating_ip_address"

    def property_issues(self, properties: Properties) -> Iterable[PropertyIssue]:
        if properties["fixed_ip_address"] and not properties["port_id"]:
            yield PropertyIssue("fixed_ip_address needs a port_id", "fixed_ip_address")

    def needs(self, properties: Properties, peers: Peers) -> Iterable[Need]:
        network, who = properties["floating_network"], "a floating IP"
        own = ordering.location(peers, network, properties["floating_subnet"])
        yield from ordering.needs_subnets([own], who)
        yield Need(ordering.access_to(network), f"{who} needs its network to be external")
        if properties["port_id"]:
            where = ordering.locations_of(properties["port_id"], peers)
            yield from ordering.needs_routes(where, peers, who, enforced=True, external=network)
        else:
            # Software in a guest may bind the floating IP, which must then be deleted before the
            # gateway.
            reason = f"{who} waits for the gateways to its network"
            yield Need(ordering.gateway_to(network), reason, enforced=False)

    def provides(self, reference: Value, properties: Properties, peers: Peers) -> Iterable[Fact]:
        if properties["port_id"]:
            yield ordering.provides_floating_address(properties["port_id"], peers)

    def claims(self, properties: Properties, peers: Peers) -> Iterable[Claim]:
        network = properties["floating_network"]
        if properties["floating_ip_address"]:
            yield ordering.address_claim(network, properties["floating_ip_address"])
        if port := properties["port_id"]:
            yield binding_claims.exact_target(network, port, properties["fixed_ip_address"])
            yield from binding_claims.of_binding(ITSELF, port, peers)

    def claims_to_free(
        self, properties: Properties, changed: Set[str], peers: Peers
    ) -> Iterable[Claim]:
        port = properties["port_id"]
        return binding_claims.of_forwarding(ITSELF, port, peers) if port else ()

    async def claim_subjects(self, ctx: Context) -> Mapping[str, Peer]:
        return await claim_subjects.ports(ctx, [ctx.properties["port_id"]])

    def give_up(self, properties: Properties, claim: Claim) -> Properties | None:
        return None if claim.kind == "address" else properties | dict.fromkeys(_BINDING)

    def let_go(self, properties: Properties, other: Peer) -> Properties | None:
        network = properties["floating_network"]
        if other.kind == ordering.SUBNET and other.properties["network"] == network:
            return (
                properties if properties["floating_subnet"] not in (None, other.reference) else None
            )
        if other.kind in ROUTE_CARRIERS or other.reference == properties["port_id"]:
            return properties | dict.fromkeys(_BINDING)
        return super().let_go(properties, other)

    def impact(self, before: Properties, after: Properties, changed: Set[str]) -> Impact:
        impact = super().impact(before, after, changed)
        if not changed & _BINDING:
            return impact
        harms = {Harm.DOWNTIME} if before["port_id"] else set()
        return replace(impact, harms=harms, attributes={*_BINDING, "router_id"})

    def predict(self, properties: Properties) -> Mapping[str, Value]:
        address = properties["floating_ip_address"]
        known = {"floating_network_id": properties["floating_network"]}
        return known | ({"floating_ip_address": address} if address else {})

    def wanted(self, ctx: Context) -> Properties:
        wanted = super().wanted(ctx)
        if "port_id" in wanted and binding_claims.is_overridden(
            self.object_id(ctx), ctx.properties, ctx.peers
        ):
            # The association is applied later, so the association decides the binding.
            return {name: value for name, value in wanted.items() if name not in _BINDING}
        return wanted

    async def make(self, ctx: Context, body: Json) -> str:
        # Bind later, because Neutron repeats the costly binding at every update, even of a
        # description.
        return await super().make(ctx, {k: v for k, v in body.items() if k not in _BINDING})

    async def remove_mark(self, ctx: Context, body: Json) -> None:
        """One request binds the floating IP and removes the mark, so it is marked until it is
        bound.
        """
        binding = {field: value for field, value in body.items() if field in _BINDING}
        await self.put(ctx, {"description": body.get("description") or "", **binding})

    async def update_body(self, ctx: Context, changed: Set[str]) -> Json:
        if not changed & _BINDING:
            return {}
        return {"port_id": None} | self.body({name: ctx.properties[name] for name in _BINDING})


class NovaFloatingIP(FloatingIPBase):
    fields = {"pool": "floating_network_id", "ip": "floating_ip_address"}

    def needs(self, properties: Properties, peers: Peers) -> Iterable[Need]:
        return ordering.needs_subnets(
            [ordering.location(peers, properties["pool"])], "a floating IP"
        )

    async def create_body(self, ctx: Context) -> Json:
        network = ctx.properties["pool"] or await routing.only_external_network(ctx.cloud)
        return {"floating_network_id": network}


class ElasticIP(FloatingIPBase, ImportHooks):
    """Its reference is its address."""

    fields = {"AllocationId": "id"}
    unsent = {"Domain", "InstanceId"}

    def needs(self, properties: Properties, peers: Peers) -> Iterable[Need]:
        if not properties["InstanceId"]:
            return ()
        where = ordering.locations_of(properties["InstanceId"], peers)
        return ordering.needs_to_bind(None, where, peers)

    def provides(self, reference: Value, properties: Properties, peers: Peers) -> Iterable[Fact]:
        if properties["InstanceId"]:
            yield ordering.floating_address(properties["InstanceId"])

    def claims(self, properties: Properties, peers: Peers) -> Iterable[Claim]:
        if server := properties["InstanceId"]:
            yield binding_claims.exact_target(None, server)
            yield from binding_claims.of_binding(ITSELF, server, peers)

    def claims_to_free(
        self, properties: Properties, changed: Set[str], peers: Peers
    ) -> Iterable[Claim]:
        server = properties["InstanceId"]
        return binding_claims.of_forwarding(ITSELF, server, peers) if server else ()

    def give_up(self, properties: Properties, claim: Claim) -> Properties | None:
        return properties | {"InstanceId": None}

    def let_go(self, properties: Properties, other: Peer) -> Properties | None:
        if other.kind in ROUTE_CARRIERS:
            return properties | {"InstanceId": None}
        return super().let_go(properties, other)

    def reference(self, instance: Instance) -> Value:
        return instance.data.get("address") or super().reference(instance)

    async def create_body(self, ctx: Context) -> Json:
        return {"floating_network_id": await routing.only_external_network(ctx.cloud)}

    async def follow_up(self, ctx: Context, changed: Set[str] | None) -> None:
        found = await self.current(ctx)
        ctx.data["address"] = found["floating_ip_address"]
        if server := ctx.properties["InstanceId"]:
            port, address = await address_of(ctx, server)
            ctx.memo[LAST_READ] = await port_operations.bind(ctx.cloud, found["id"], port, address)
        elif changed and "InstanceId" in changed:
            await self.put(ctx, {"port_id": None})

    async def observe(self, ctx: Context) -> Properties:
        id = (await self.current(ctx))["port_id"]
        port = await ctx.cloud.get(api.PORTS, id) if id else None
        return {"InstanceId": port["device_id"] if port else None}

    def wanted(self, ctx: Context) -> Properties:
        return present(InstanceId=ctx.properties["InstanceId"])

    async def import_from_heat(
        self, ctx: Context, instance: Instance, source: HeatResource
    ) -> None:
        if floating_ip := await self.read(ctx):
            ctx.data["address"] = floating_ip["floating_ip_address"]


class PortForward(NeutronType):
    collection = api.forwardings_of("")
    extension = "floating-ip-port-forwarding"
    fields = {"internal_port": "internal_port_id", "internal_port_number": "internal_port"}
    parent = ("floating_ip", api.FLOATING_IPS)
    unsent = {"floating_ip"}
    name_field = None
    natural_key = ("protocol", "external_port")

    def where(self, ctx: Context) -> Collection:
        return api.forwardings_of(ctx.properties["floating_ip"])

    def normalise(self, properties: Properties) -> Properties:
        inner = properties["internal_port_number"] or properties["external_port"]
        return super().normalise(properties) | {"internal_port_number": inner}

    def needs(self, properties: Properties, peers: Peers) -> Iterable[Need]:
        where = ordering.locations_of(properties["internal_port"], peers)
        return ordering.needs_to_bind(properties["floating_ip"], where, peers)

    def claims(self, properties: Properties, peers: Peers) -> Iterable[Claim]:
        kind = f"forwarded {properties['protocol']} port"
        inside = (properties["internal_port"], properties["internal_ip_address"])
        yield Claim(kind, properties["floating_ip"], properties["external_port"])
        yield Claim(kind, inside, properties["internal_port_number"])
        yield from binding_claims.of_forwarding(
            properties["floating_ip"], properties["internal_port"], peers
        )

    def claims_to_free(
        self, properties: Properties, changed: Set[str], peers: Peers
    ) -> Iterable[Claim]:
        return binding_claims.of_binding(
            properties["floating_ip"], properties["internal_port"], peers
        )

    async def claim_subjects(self, ctx: Context) -> Mapping[str, Peer]:
        return await claim_subjects.ports(ctx, [ctx.properties["internal_port"]])

    def let_go(self, properties: Properties, other: Peer) -> Properties | None:
        return None if other.kind in ROUTE_CARRIERS else super().let_go(properties, other)
