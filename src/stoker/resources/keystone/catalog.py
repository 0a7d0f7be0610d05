"""OS::Keystone::Region, Service and Endpoint."""

from collections.abc import Iterable

from stoker.model.cloud import Collection, Json
from stoker.model.facts import Claim, Peers
from stoker.model.resource import Context
from stoker.model.values import Properties, Value
from stoker.resources.keystone import api


class Region(api.KeystoneType):
    collection = api.REGIONS
    fields = {"parent_region": "parent_region_id"}
    resets = {"description": "", "parent_region": None}
    name_field = None
    natural_key = ("id",)
    holds = {api.ENDPOINTS: "region_id", api.REGIONS: "parent_region_id"}
    named_as = ("region", "id")

    def claims(self, properties: Properties, peers: Peers) -> Iterable[Claim]:
        return [Claim("region", properties["id"])] if properties["id"] else []

    def predict_reference(self, properties: Properties) -> Value:
        return properties["id"] or None

    async def create_body(self, ctx: Context) -> Json:
        return await super().create_body(ctx) | {"id": ctx.properties["id"] or ctx.generated_name}

    async def with_key(self, ctx: Context, collection: Collection, key: Json) -> list[Json]:
        found = await ctx.cloud.get(collection, key["id"])
        return [found] if found else []


class Service(api.KeystoneType):
    collection = api.SERVICES
    resets = {"description": ""}
    holds = {api.ENDPOINTS: "service_id"}
    named_as = ("service", "name")


class Endpoint(api.KeystoneType):
    collection = api.ENDPOINTS
    fields = {"service": "service_id", "region": "region_id"}
    resets = {"region": None}
