"""OS::Cinder::QoSSpecs and OS::Cinder::QoSAssociation."""

from collections.abc import Iterator, Set
from contextlib import suppress

from stoker.model.cloud import Json
from stoker.model.errors import Blocker, Gone
from stoker.model.facts import Claim, Fact, Peer, Peers
from stoker.model.resource import LAST_READ, Context, Health, ResourceType
from stoker.model.values import Properties, Value
from stoker.resources.bodies import as_specs
from stoker.resources.cinder import api
from stoker.resources.rest import RestType
from stoker.resources.shared_entries import removable


class QosSpecs(RestType):
    collection = api.QOS_SPECS
    keeps_added_entries = {"specs"}
    named_as = ("qos_specs", "name")
    natural_key = ("name",)
    unfiltered = {}
    mark_field = None

    def claims(self, properties: Properties, peers: Peers) -> Iterator[Claim]:
        if properties["name"]:
            yield Claim("QoS specs", "name", properties["name"])

    def encode(self, name: str, value: Value) -> Json:
        return {"consumer": "back-end"} | as_specs(value) if name == "specs" else {name: value}

    async def observe(self, ctx: Context) -> Properties:
        live, found = await super().observe(ctx), await self.current(ctx)
        return live | {"specs": found["specs"] | {"consumer": found["consumer"]}}

    def wanted(self, ctx: Context) -> Properties:
        return super().wanted(ctx) | {"specs": self.encode("specs", ctx.properties["specs"])}

    def matches(self, ctx: Context, name: str, wanted: Value, actual: Value) -> bool:
        if name == "specs":
            return bool(wanted == actual)
        return super().matches(ctx, name, wanted, actual)

    async def blockers(self, ctx: Context) -> list[Blocker]:
        types = await _associated(ctx, self.object_id(ctx)) if ctx.physical_id else {}
        command = f"openstack volume qos disassociate {ctx.physical_id} --volume-type"
        return [
            Blocker("volume type", id, name, "", f"{command} {id}") for id, name in types.items()
        ]

    async def update(self, ctx: Context, changed: Set[str]) -> None:
        found, wanted = await self.current(ctx), self.encode("specs", ctx.properties["specs"])
        del ctx.memo[LAST_READ]
        if unwanted := sorted(removable(ctx, "specs", found["specs"]) - wanted.keys()):
            path = f"/qos-specs/{found['id']}/delete_keys"
            await ctx.cloud.request(
                api.STORAGE, "PUT", path, json={"keys": unwanted}, repeatable=False
            )
        await self.send(ctx, "PUT", wanted, found["id"])


class QosAssociation(ResourceType):
    """Private data lists the volume types that it associated. It disassociates only those."""

    service = api.STORAGE

    def provides(self, reference: Value, properties: Properties, peers: Peers) -> Iterator[Fact]:
        return map(api.type_ready, _types(properties))

    def claims(self, properties: Properties, peers: Peers) -> list[Claim]:
        return [Claim("QoS association", type_id) for type_id in _types(properties)]

    def give_up(self, properties: Properties, claim: Claim) -> Properties:
        return properties | {"volume_types": [t for t in _types(properties) if t != claim.within]}

    def let_go(self, properties: Properties, other: Peer) -> Properties | None:
        if other.reference == properties["qos_specs"]:
            return None
        return self.give_up(properties, Claim("QoS association", other.reference))

    async def attribute(self, ctx: Context, name: str) -> Value:
        return {"volume_types": sorted(await _associated(ctx, ctx.properties["qos_specs"]))}

    async def health(self, ctx: Context) -> Health:
        found = await ctx.cloud.get(api.QOS_SPECS, ctx.properties["qos_specs"])
        return Health.HEALTHY if found else Health.MISSING

    async def observe(self, ctx: Context) -> Properties:
        """Other resources may associate more volume types with the same specs."""
        held = await _associated(ctx, specs := ctx.properties["qos_specs"])
        kept = [type_id for type_id in _types(ctx.properties) if type_id in held]
        return {"qos_specs": specs, "volume_types": kept}

    def wanted(self, ctx: Context) -> Properties:
        return {"volume_types": _types(ctx.properties)}

    async def create(self, ctx: Context) -> None:
        ctx.identify(ctx.generated_name)
        await self._arrange(ctx, _types(ctx.properties))

    async def update(self, ctx: Context, changed: Set[str]) -> None:
        await self._arrange(ctx, _types(ctx.properties))

    async def delete(self, ctx: Context) -> None:
        await self._arrange(ctx, [])

    async def _arrange(self, ctx: Context, wanted: list[str]) -> None:
        id = ctx.properties["qos_specs"]
        # An adopted association has no record, so it owns all the types that it listed.
        ours = set(ctx.data.get("types", _types(ctx.before) if "" in ctx.parts else ()))
        held = await _associated(ctx, id)
        missing = [type_id for type_id in wanted if type_id not in held]
        ctx.data["types"] = sorted({*ours, *missing})
        # Cinder takes both changes as GETs, and the engine does not save state before a GET.
        await ctx.save()
        steps = [
            ("disassociate", type_id)
            for type_id in held
            if type_id in ours and type_id not in wanted
        ]
        for action, each in (*steps, *(("associate", type_id) for type_id in missing)):
            path = f"/qos-specs/{id}/{action}"
            await ctx.cloud.request(api.STORAGE, "GET", path, query={"vol_type_id": each})
        ctx.data["types"] = [type_id for type_id in ctx.data["types"] if type_id in wanted]


def _types(properties: Properties) -> list[Value]:
    types = properties["volume_types"]
    return types if isinstance(types, list) else [types]


async def _associated(ctx: Context, id: str) -> dict[str, str]:
    with suppress(Gone):
        reply = await ctx.cloud.request(api.STORAGE, "GET", f"/qos-specs/{id}/associations")
        return {
            association["id"]: association["name"] for association in reply.json["qos_associations"]
        }
    return {}
