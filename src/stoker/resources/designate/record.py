"""The retired OS::Designate::Record: one value in a record set, which other records may share."""

from collections.abc import Iterable, Mapping, Set
from contextlib import suppress

from stoker.model.cloud import Json
from stoker.model.diagnostics import PropertyIssue
from stoker.model.errors import Gone, ResourceFailed
from stoker.model.facts import Claim, Peer, Peers
from stoker.model.resource import Context
from stoker.model.values import Properties, Value, is_known
from stoker.resources.compare import canonical
from stoker.resources.designate.recordset import as_record_claim, foreign_zone, in_full, name_claims
from stoker.resources.designate.zone import DNS, recordsets_of
from stoker.resources.link import LinkType
from stoker.resources.rest import gone_error, item_path

_RANKED = ("MX", "SRV")
_SETTINGS = ("ttl", "description")


def _value(properties: Properties) -> str:
    is_ranked = properties["type"] in _RANKED and properties["priority"] is not None
    return f"{properties['priority']} {properties['data']}" if is_ranked else properties["data"]


def _others(recordset: Json, key: Json) -> list[str]:
    return [
        record for record in recordset["records"] if canonical(record) != canonical(key["value"])
    ]


class Record(LinkType):
    service = DNS
    noun = "record"

    def check(self, properties: Properties) -> Iterable[PropertyIssue]:
        kind = properties["type"]
        if properties["priority"] and is_known(kind) and kind not in _RANKED:
            yield PropertyIssue(
                f"priority has no effect on a {kind} record", "priority", severity="warning"
            )

    def lock(self, properties: Properties, peers: Peers) -> str | None:
        return str(properties["domain"])

    def claims(self, properties: Properties, peers: Peers) -> Iterable[Claim]:
        zone, kind = properties["domain"], properties["type"]
        for claim in self._name_claims(properties, peers):
            if kind == "CNAME":
                yield claim
                continue
            yield as_record_claim(claim)
            if is_known([properties["data"], properties["priority"]]):
                yield Claim("record", zone, (claim.value, kind, canonical(_value(properties))))

    def claims_to_free(
        self, properties: Properties, changed: Set[str], peers: Peers
    ) -> Iterable[Claim]:
        claims = self._name_claims(properties, peers)
        return map(as_record_claim, claims) if properties["type"] == "CNAME" else claims

    def _name_claims(self, properties: Properties, peers: Peers) -> Iterable[Claim]:
        kinds = self.schema.properties["type"].constraints[0]["allowed_values"]
        return name_claims(
            properties["domain"], properties["name"], properties["type"], kinds, peers
        )

    async def claim_subjects(self, ctx: Context) -> Mapping[str, Peer]:
        return await foreign_zone(ctx, ctx.properties["domain"])

    def let_go(self, properties: Properties, other: Peer) -> Properties | None:
        return None if other.reference == properties["domain"] else properties

    def key(self, ctx: Context) -> Json:
        given = ctx.properties
        return {name: given[name] for name in ("domain", "name", "type")} | {"value": _value(given)}

    async def locate(self, ctx: Context, key: Json) -> str | None:
        found = await self._recordset(ctx, key)
        is_there = found and _others(found, key) != found["records"]
        return f"{found['id']}:{key['value']}" if found and is_there else None

    async def attribute(self, ctx: Context, name: str) -> Value:
        return await self._recordset(ctx, self.key(ctx))

    async def observe(self, ctx: Context) -> Properties:
        found = await self._recordset(ctx, self.key(ctx)) or {}
        # The records of a set share its settings, so the settings are only a single record's own.
        own = _SETTINGS if len(found.get("records", ())) == 1 else ()
        return {name: found[name] for name in own}

    def wanted(self, ctx: Context) -> Properties:
        return {name: ctx.properties[name] for name in _SETTINGS if ctx.properties[name]}

    async def join(self, ctx: Context) -> str:
        key = self.key(ctx)
        body = {name: ctx.properties[name] for name in _SETTINGS if ctx.properties[name]}
        if found := await self._recordset(ctx, key):
            await self._put(
                ctx, key, found, body | {"records": [*_others(found, key), key["value"]]}
            )
        else:
            name = await in_full(ctx, key["domain"], key["name"])
            body |= {"name": name, "type": key["type"], "records": [key["value"]]}
            path = recordsets_of(key["domain"]).path
            found = (await ctx.cloud.request(DNS, "POST", path, json=body)).json
        return f"{found['id']}:{key['value']}"

    async def update(self, ctx: Context, changed: Set[str]) -> None:
        key = self.key(ctx)
        if (found := await self._recordset(ctx, key)) is None:
            raise gone_error(f"record {ctx.physical_id}")
        await self._put(ctx, key, found, {n: ctx.properties[n] for n in _SETTINGS if n in changed})
        await self.settle(ctx)

    async def sever(self, ctx: Context, key: Json) -> None:
        if (found := await self._recordset(ctx, key)) is None:
            return
        if remaining := _others(found, key):
            await self._put(ctx, key, found, {"records": remaining})
        else:
            path = item_path(recordsets_of(key["domain"]), found["id"])
            await ctx.cloud.request(DNS, "DELETE", path)
        await self._propagated(ctx, key["domain"], found["id"])

    async def settle(self, ctx: Context) -> None:
        recordset = str(ctx.physical_id).partition(":")[0]
        await self._propagated(ctx, ctx.properties["domain"], recordset)

    async def _recordset(self, ctx: Context, key: Json) -> Json | None:
        def matches(record_set: Json) -> bool:
            names = (key["name"].lower(), f"{key['name']}.{record_set['zone_name']}".lower())
            return record_set["type"] == key["type"] and record_set["name"].lower() in names

        collection = recordsets_of(key["domain"])
        with suppress(Gone):  # Its zone has gone.
            for record_set in await ctx.cloud.select(collection, {"type": key["type"]}, matches):
                return record_set
        return None

    async def _put(self, ctx: Context, key: Json, recordset: Json, body: Json) -> None:
        path = item_path(recordsets_of(key["domain"]), recordset["id"])
        await ctx.cloud.request(DNS, "PUT", path, json=body, repeatable="records" not in body)

    async def _propagated(self, ctx: Context, zone: str, id: str) -> None:
        awaited = f"the name servers to have record set {id}"
        ctx.waiting(awaited)
        found = await ctx.cloud.watch(
            recordsets_of(zone), id, lambda now: not now or now["status"] != "PENDING", awaited
        )
        if found and found["status"] == "ERROR":
            raise ResourceFailed(f"record set {id} went to ERROR")
