"""OS::Designate::RecordSet."""

import re
from collections.abc import Iterable, Iterator, Mapping, Set
from dataclasses import replace

from stoker.model.cloud import Collection, Json
from stoker.model.errors import NotFound
from stoker.model.facts import Claim, Peer, Peers
from stoker.model.resource import LAST_READ, Context
from stoker.model.values import Properties, Value, is_known
from stoker.resources.designate.zone import ZONES, recordsets_of
from stoker.resources.foreign_objects import read_foreign
from stoker.resources.rest import RestType

_LONGEST_LABEL = 63


async def in_full(ctx: Context, zone: str, name: str) -> str:
    """A name without a final dot is taken to be inside its zone."""
    if name.endswith("."):
        return name
    if (found := await ctx.cloud.get(ZONES, zone)) is None:
        raise NotFound(f"zone {zone} does not exist")
    return f"{name}.{found['name'].lstrip('.')}"


def name_claims(
    zone: Value, name: Value, kind: Value, kinds: Iterable[str], peers: Peers
) -> Iterator[Claim]:
    """A name has one record set of each type, or a CNAME and nothing else."""
    if not name or not is_known([name, kind]):
        return
    if (peer := peers.get(zone)) and isinstance(suffix := peer.properties.get("name"), str):
        name = name.lower().removesuffix(f".{suffix.lower()}")
    for record_type in kinds if kind == "CNAME" else [kind]:
        yield Claim(f"{record_type} records", zone, name.lower())


def as_record_claim(claim: Claim) -> Claim:
    """The claim on a name, as made by the single records that share one set."""
    return replace(claim, kind=f"single {claim.kind}", shared=True, passive=True)


async def foreign_zone(ctx: Context, id: Value) -> dict[str, Peer]:
    """The zone's name tells whether a short name and a full name are the same."""
    zones = await read_foreign(ctx, ZONES, [id])
    return {id: Peer("", "OS::Designate::Zone", id, {"name": zones[id]["name"]}) for id in zones}


class RecordSet(RestType):
    collection = recordsets_of("")
    parent = ("zone", ZONES)
    unsent = {"zone"}
    natural_key = ("name", "type")
    resets = {"description": None, "ttl": None}
    ready = {"ACTIVE"}
    lingers = True

    def where(self, ctx: Context) -> Collection:
        return recordsets_of(ctx.properties["zone"])

    def claims(self, properties: Properties, peers: Peers) -> Iterable[Claim]:
        kinds = self.schema.properties["type"].constraints[0]["allowed_values"]
        return name_claims(properties["zone"], properties["name"], properties["type"], kinds, peers)

    def claims_to_free(
        self, properties: Properties, changed: Set[str], peers: Peers
    ) -> Iterable[Claim]:
        return map(as_record_claim, self.claims(properties, peers))

    async def claim_subjects(self, ctx: Context) -> Mapping[str, Peer]:
        return await foreign_zone(ctx, ctx.properties["zone"])

    def let_go(self, properties: Properties, other: Peer) -> Properties | None:
        return None if other.reference == properties["zone"] else properties

    def encode(self, name: str, value: Value) -> Json:
        if name == "records":
            value = list(dict.fromkeys(map(str, value)))
        return super().encode(name, value)

    def matches(self, ctx: Context, name: str, wanted: Value, actual: Value) -> bool:
        if name == "name" and not wanted.endswith("."):
            wanted = f"{wanted}.{ctx.memo[LAST_READ]['zone_name']}"
        return super().matches(ctx, name, wanted, actual)

    async def create_body(self, ctx: Context) -> Json:
        label = re.sub(r"[^\w-]", "-", ctx.generated_name, flags=re.ASCII)[-_LONGEST_LABEL:]
        name = await in_full(
            ctx, ctx.properties["zone"], ctx.properties["name"] or label.lstrip("-")
        )
        return await super().create_body(ctx) | {"name": name}
