"""OS::Octavia::LoadBalancer."""

from collections.abc import Iterable, Iterator, Mapping, Set

from stoker.model.cloud import Collection, Json
from stoker.model.errors import Blocker
from stoker.model.facts import Claim, Need, Peer, Peers
from stoker.model.resource import Context, Harm
from stoker.model.values import Properties, Value
from stoker.resources import ordering
from stoker.resources.neutron import claim_subjects
from stoker.resources.octavia import api
from stoker.resources.octavia.part import Provisioned, unless_held

RECORDED = ("vip_address", "vip_port_id", "vip_network_id")


def needs_of_vip(subnet: Value, peers: Peers) -> Iterator[Need]:
    where = [ordering.location(peers, subnet=subnet)]
    yield from ordering.needs_subnets(where, "a load balancer")
    yield from ordering.needs_routes(where, peers, "a load balancer", enforced=False)


def claims_of_vip(subnet: Value, address: Value, peers: Peers) -> list[Claim]:
    return [ordering.address_claim_on(subnet, address, peers)] if address else []


class LoadBalancer(Provisioned):
    collection = api.BALANCERS
    fields = {"vip_subnet": "vip_subnet_id", "flavor": "flavor_id", "tenant_id": "project_id"}
    quota = "loadbalancer"
    harms = {Harm.DOWNTIME, Harm.NEW_ADDRESS}
    address_property = "vip_address"
    named_as = ("loadbalancer", "name")

    @property
    def noun(self) -> str:
        return "load balancer"

    def needs(self, properties: Properties, peers: Peers) -> Iterable[Need]:
        return needs_of_vip(properties["vip_subnet"], peers)

    def claims(self, properties: Properties, peers: Peers) -> Iterable[Claim]:
        return claims_of_vip(properties["vip_subnet"], properties["vip_address"], peers)

    def assigned_claims(self, data: Mapping[str, Value]) -> Iterable[Claim]:
        if "vip_network_id" in data:
            yield ordering.address_claim(data["vip_network_id"], data["vip_address"])

    async def claim_subjects(self, ctx: Context) -> Mapping[str, Peer]:
        given = [ctx.properties["vip_subnet"]] if ctx.properties["vip_address"] else []
        return await claim_subjects.subnets(ctx, given)

    def let_go(self, properties: Properties, other: Peer) -> Properties | None:
        held = ("vip_subnet", "flavor", "availability_zone")
        return unless_held(properties, other, map(properties.get, held))

    def encode(self, name: str, value: Value) -> Json:
        # Templates pass an empty parameter to mean the default.
        return super().encode(name, value) if value != "" or name in ("name", "description") else {}

    async def follow_up(self, ctx: Context, changed: Set[str] | None) -> None:
        if changed is None:  # For claims and reports, which do not query the cloud.
            found = await self.current(ctx)
            ctx.data.update({name: found[name] for name in RECORDED})

    async def blockers(self, ctx: Context) -> Iterable[Blocker]:
        found = await self.read(ctx)
        return api.stuck(found) or await api.blocking_parts(ctx, found)

    async def implicit_parts(self, ctx: Context, kind: str) -> Iterable[str]:
        found = await self.read(ctx) if kind == "port" else None
        return [found["vip_port_id"]] if found else []

    async def put(self, ctx: Context, body: Json) -> Json:
        await api.mutable(ctx, self.object_id(ctx))
        return await super().put(ctx, body)

    async def remove(self, ctx: Context, collection: Collection, id: str) -> None:
        await api.delete_balancer(ctx, id)
