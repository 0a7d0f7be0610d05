"""OS::Nova::HostAggregate."""

from collections.abc import Iterator, Set
from contextlib import suppress

from stoker.model.cloud import Collection, Json
from stoker.model.diagnostics import PropertyIssue
from stoker.model.errors import Gone
from stoker.model.facts import Claim, Fact, Peers
from stoker.model.resource import LAST_READ, Context, Impact, cannot_update
from stoker.model.values import Properties, Value
from stoker.resources.bodies import as_specs, present
from stoker.resources.nova import api
from stoker.resources.rest import RestType, item_path
from stoker.resources.shared_entries import merged_map, removable
from stoker.resources.specs import set_members

_HOSTS = ("add_host", "remove_host", "host")
_ZONE = "availability_zone"


def zone(name: Value) -> Fact:
    """An availability zone has its hosts."""
    return Fact("zone", name if isinstance(name, str) else None)


class HostAggregate(RestType):
    collection = api.AGGREGATES
    keeps_added_entries = {"hosts", "metadata"}
    unsent = {"hosts", "metadata"}
    natural_key = ("name",)
    unfiltered = {}
    mark_field = None
    resets = {_ZONE: None}

    def provides(self, reference: Value, properties: Properties, peers: Peers) -> Iterator[Fact]:
        if properties[_ZONE]:
            yield zone(properties[_ZONE])

    def claims(self, properties: Properties, peers: Peers) -> Iterator[Claim]:
        yield Claim("aggregate", "name", properties["name"])

    def impact(self, before: Properties, after: Properties, changed: Set[str]) -> Impact:
        """Nova can rename an aggregate's availability zone, but cannot remove it."""
        if before[_ZONE] and not after[_ZONE]:
            return Impact(replace={_ZONE})
        return super().impact(before, after, changed)

    def obstacle(self, ctx: Context, name: str, actual: Value) -> PropertyIssue | None:
        if name == _ZONE and not ctx.properties[_ZONE]:
            return cannot_update(name, ctx.path)
        return super().obstacle(ctx, name, actual)

    async def update_body(self, ctx: Context, changed: Set[str]) -> Json:
        return present(**await super().update_body(ctx, changed))

    async def observe(self, ctx: Context) -> Properties:
        found = await self.current(ctx)
        return _as_properties(found, found["metadata"] | {_ZONE: found[_ZONE]})

    def wanted(self, ctx: Context) -> Properties:
        return _as_properties(ctx.properties, _metadata(ctx.properties))

    def matches(self, ctx: Context, name: str, wanted: Value, actual: Value) -> bool:
        return bool(wanted == actual)

    async def follow_up(self, ctx: Context, changed: Set[str] | None) -> None:
        found = await self.current(ctx, fresh=True)
        del ctx.memo[LAST_READ]
        path, wanted = item_path(api.AGGREGATES, self.object_id(ctx)), _metadata(ctx.properties)
        ours = removable(ctx, "metadata", found["metadata"]) - {_ZONE}
        if merged_map(found["metadata"], ours, wanted) != found["metadata"]:
            body = {"set_metadata": {"metadata": dict.fromkeys(sorted(ours)) | wanted}}
            await ctx.cloud.request(
                api.COMPUTE, "POST", f"{path}/action", json=body, repeatable=True
            )
        hosts, ours = ctx.properties["hosts"] or (), removable(ctx, "hosts", found["hosts"])
        await set_members(ctx.cloud, api.COMPUTE, path, _HOSTS, found["hosts"], hosts, ours)

    async def remove(self, ctx: Context, collection: Collection, id: str) -> None:
        if found := await ctx.cloud.get(collection, id):
            with suppress(Gone):
                path, hosts = item_path(collection, id), set(found["hosts"])
                await set_members(ctx.cloud, api.COMPUTE, path, _HOSTS, hosts, (), hosts)
            await super().remove(ctx, collection, id)


def _metadata(properties: Properties) -> Json:
    return as_specs(properties["metadata"]) | present(availability_zone=properties[_ZONE])


def _as_properties(aggregate: Json, metadata: Json) -> Properties:
    """Nova keeps the availability zone in the metadata."""
    return {
        "name": aggregate["name"],
        "hosts": sorted(set(aggregate["hosts"] or ())),
        "metadata": {key: value for key, value in metadata.items() if key != _ZONE},
        _ZONE: metadata.get(_ZONE),
    }
