"""OS::Designate::Zone, which also implements the retired OS::Designate::Domain."""

from collections.abc import Iterable, Mapping, Set
from contextlib import suppress
from urllib.parse import quote

from stoker.model.cloud import Cloud, Collection, Json
from stoker.model.diagnostics import PropertyIssue
from stoker.model.errors import Blocker, Forbidden, Gone, InUse, ResourceFailed
from stoker.model.facts import Claim, Fact, Need, Peer, Peers
from stoker.model.resource import Context, Harm
from stoker.model.values import Properties, Value
from stoker.resources.lookup import ByName
from stoker.resources.rest import RestType

DNS = "dns"
ZONES = Collection(DNS, "/zones", None, "zones")
RECORD_SET = "record set"

STOCK_TTL = 3600
_SUBZONES = "subzones"
_NEEDED = {"PRIMARY": "email", "SECONDARY": "masters"}
_REFUSED = {"PRIMARY": ("masters",), "SECONDARY": ("email", "ttl")}
_PUBLISHERS = ("OS::Neutron::Net", "OS::Neutron::ProviderNet", "OS::Neutron::FloatingIP")
_HOST_NAMES = (
    ("OS::Neutron::Port", "dns_name"),
    ("OS::Neutron::FloatingIP", "dns_name"),
    ("OS::Nova::Server", "name"),
)

lookup = ByName("zone", ZONES)


def recordsets_of(zone: str) -> Collection:
    return Collection(DNS, f"/zones/{quote(zone, safe='')}/recordsets", None, "recordsets")


async def free_quota(cloud: Cloud) -> dict[str, int]:
    with suppress(Forbidden):
        quotas = await cloud.request(DNS, "GET", f"/quotas/{cloud.project_id}")
        if (limit := quotas.json["zones"]) >= 0:
            return {"zones": limit - len(await cloud.list(ZONES))}
    return {}


def _kind(properties: Properties) -> Value:
    return properties.get("type", "PRIMARY")


def _parents(properties: Properties) -> list[str]:
    """The names of the zones that may contain this zone."""
    labels = name.lower().split(".") if isinstance(name := properties["name"], str) else []
    return [".".join(labels[start:]) for start in range(1, len(labels) - 2)]


def _applicable(ctx: Context, fields: Json) -> Json:
    refused = _REFUSED[_kind(ctx.properties)]
    return {name: value for name, value in fields.items() if name not in refused}


class Zone(RestType):
    collection = ZONES
    natural_key = ("name",)
    resets = {"description": None}
    ready = {"ACTIVE"}
    lingers = True
    update_method = "PATCH"
    quota = "zones"
    harms = {Harm.DOWNTIME, Harm.DATA_LOSS}
    named_as = ("zone", "name")

    def check(self, properties: Properties) -> Iterable[PropertyIssue]:
        name, kind = properties["name"], _kind(properties)
        if isinstance(name, str) and not name.endswith("."):
            advice = f"Write {name}. instead."
            yield PropertyIssue(
                "Designate refuses a name without a final dot", "name", advice, "warning"
            )
        if kind in _NEEDED:
            if not properties[_NEEDED[kind]]:
                yield PropertyIssue(f"a {kind} zone needs {_NEEDED[kind]}")
            for unused in filter(properties.get, _REFUSED[kind]):
                yield PropertyIssue(
                    f"{unused} has no effect on a {kind} zone", unused, severity="warning"
                )

    def provides(self, reference: Value, properties: Properties, peers: Peers) -> Iterable[Fact]:
        name = properties["name"]
        return [Fact("DNS zone", name.lower())] if isinstance(name, str) else []

    def needs(self, properties: Properties, peers: Peers) -> Iterable[Need]:
        for parent in _parents(properties):
            yield Need(Fact("DNS zone", parent), "a zone has to outlast its subzones")

    def claims(self, properties: Properties, peers: Peers) -> Iterable[Claim]:
        name = properties["name"]
        name = name.lower() if isinstance(name, str) else name
        yield Claim("zone", name)
        yield Claim(_SUBZONES, name, shared=True, passive=True)

    def claims_to_free(
        self, properties: Properties, changed: Set[str], peers: Peers
    ) -> Iterable[Claim]:
        """A new subzone would keep a departing parent zone from being deleted."""
        parents = _parents(properties) if "name" in changed else []
        return [Claim(_SUBZONES, parent, shared=True) for parent in parents]

    def let_go(self, properties: Properties, other: Peer) -> Properties | None:
        return None if other.kind.startswith("OS::Designate::") else properties

    def expected(self, ctx: Context, name: str) -> Json:
        return _applicable(ctx, super().expected(ctx, name))

    async def create_body(self, ctx: Context) -> Json:
        return _applicable(ctx, await super().create_body(ctx))

    async def update_body(self, ctx: Context, changed: Set[str]) -> Json:
        # A zone's TTL cannot be unset, and the cloud does not say what its default is.
        ttl = {"ttl": STOCK_TTL} if "ttl" in changed else {}
        return _applicable(ctx, ttl | await super().update_body(ctx, changed))

    def is_deleted(self, found: Json | None) -> bool:
        if found and found["status"] == "ERROR":
            raise ResourceFailed(f"the name servers failed to delete zone {found['name']}")
        return found is None

    async def blockers(self, ctx: Context) -> Iterable[Blocker]:
        subzones = [
            Blocker(
                "zone",
                subzone["id"],
                subzone["name"],
                command=f"openstack zone delete {subzone['id']}",
            )
            for subzone in await _subzones(ctx)
        ]
        return subzones + await _foreign_record_sets(ctx, self.object_id(ctx))

    async def collateral(self, ctx: Context) -> Mapping[str, PropertyIssue]:
        """The stack's own subzones. Those of others are blockers."""
        advice = "Keep this zone, or remove the subzone in this update and add it back in the next."
        return {
            subzone["id"]: PropertyIssue(
                f"it cannot be deleted while its subzone {own.path} stays", suggestion=advice
            )
            for subzone in await _subzones(ctx)
            if (own := ctx.peer(subzone["id"]))
        }

    async def delete(self, ctx: Context) -> None:
        if ctx.physical_id and (record_sets := await _foreign_record_sets(ctx, ctx.physical_id)):
            raise InUse(f"zone {ctx.physical_id} still has {record_sets[0]}")
        await super().delete(ctx)


async def _subzones(ctx: Context) -> list[Json]:
    suffix = f".{ctx.properties['name']}"
    listed = await ctx.cloud.list(ZONES, {"name": f"*{suffix}"})
    return [zone for zone in listed if zone["name"].endswith(suffix) and zone["action"] != "DELETE"]


async def _foreign_record_sets(ctx: Context, zone: str) -> list[Blocker]:
    """The record sets outside the stack, which Designate would delete with the zone.

    A secondary zone holds only copies.
    """
    if _kind(ctx.properties) == "SECONDARY":
        return []
    try:
        listed = await ctx.cloud.list(recordsets_of(zone))
    except Gone:
        return []
    records = ctx.peers.having("OS::Designate::Record", "domain", zone)
    own_ids = {str(record.reference).partition(":")[0] for record in records}
    return [
        Blocker(
            RECORD_SET,
            record_set["id"],
            f"{record_set['name']} {record_set['type']}",
            command=f"openstack recordset delete {zone} {record_set['id']}",
            attached_to=zone,
        )
        for record_set in listed
        if not (
            record_set["type"] in ("SOA", "NS") and record_set["name"] == record_set["zone_name"]
        )
        and record_set["action"] != "DELETE"
        and record_set["id"] not in own_ids
        and not ctx.peer(record_set["id"])
        and not _is_published_by_neutron(record_set, ctx.peers)
    ]


def _is_published_by_neutron(record_set: Json, peers: Peers) -> bool:
    """Neutron's DNS integration makes address records for the stack's ports and floating IPs."""
    zone = record_set["zone_name"]
    publishes = any(peers.having(kind, "dns_domain", zone) for kind in _PUBLISHERS)
    label = record_set["name"].removesuffix(f".{zone}")
    is_address = record_set["type"] in ("A", "AAAA")
    return (
        publishes
        and is_address
        and any(peers.having(*type_and_property, label) for type_and_property in _HOST_NAMES)
    )
