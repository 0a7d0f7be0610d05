"""Queues, and signed URLs for them.

Zaqar answers a GET for a missing queue as if it existed, so only a listing shows whether it does.
"""

from collections.abc import Set
from datetime import UTC, datetime
from urllib.parse import urlencode

from stoker.model.clock import now
from stoker.model.cloud import Collection, Json
from stoker.model.resource import LAST_READ, Context, Harm, ResourceType
from stoker.model.values import Properties, Value
from stoker.resources.bodies import pointer
from stoker.resources.named import NamedType
from stoker.resources.rest import item_path
from stoker.resources.shared_entries import own_part, written

ZAQAR = "message"
QUEUES = Collection(ZAQAR, "/queues", None, "queues", id_key="name")

_PATCH = {"content-type": "application/openstack-messaging-v2.0-json-patch"}


class Queue(NamedType):
    collection = QUEUES
    labels = {"metadata"}
    longest_name = 64
    harms = {Harm.DATA_LOSS}

    def predict_reference(self, properties: Properties) -> Value:
        return properties["name"] or None

    async def named(self, ctx: Context, name: str) -> list[Json]:
        listed = await ctx.cloud.list(QUEUES, {"name": name, "detailed": True})
        return [queue for queue in listed if queue["name"] == name]

    async def read(self, ctx: Context) -> Json | None:
        if LAST_READ not in ctx.memo and (found := await self.named(ctx, self.object_id(ctx))):
            ctx.memo[LAST_READ] = found[0]
        return await super().read(ctx) if LAST_READ in ctx.memo else None

    async def post(self, ctx: Context, body: Json) -> Json:
        path, metadata = item_path(QUEUES, body["name"]), body.get("metadata", {})
        await ctx.cloud.request(ZAQAR, "PUT", path, json=metadata, repeatable=False)
        return body

    async def update(self, ctx: Context, changed: Set[str]) -> None:
        wanted = ctx.properties["metadata"] or {}
        held = (await self.current(ctx, fresh=True)).get("metadata") or {}
        known = own_part(held, written(ctx, "metadata"))
        steps = [
            {"op": "remove", "path": pointer("metadata", key)} for key in known if key not in wanted
        ]
        steps += [
            {"op": "add", "path": pointer("metadata", k), "value": v} for k, v in wanted.items()
        ]
        del ctx.memo[LAST_READ]
        if steps:
            path = item_path(QUEUES, self.object_id(ctx))
            await ctx.cloud.request(
                ZAQAR, "PATCH", path, json=steps, headers=_PATCH, repeatable=False
            )

    async def observe(self, ctx: Context) -> Properties:
        return {
            "name": ctx.physical_id,
            "metadata": (await self.current(ctx)).get("metadata") or {},
        }

    async def attribute(self, ctx: Context, name: str) -> Value:
        if name == "href":
            root = (ctx.cloud.endpoint(ZAQAR, "public") or "").rstrip("/").removesuffix("/v2")
            return f"{root}/v2{item_path(QUEUES, self.object_id(ctx))}"
        return ctx.physical_id if name == "queue_id" else await super().attribute(ctx, name)


class SignedUrl(ResourceType):
    """Zaqar does not store signatures, so there is nothing to find or delete."""

    service = ZAQAR

    async def create(self, ctx: Context) -> None:
        given = ctx.properties
        body = {name: given[name] for name in ("paths", "methods") if given[name]}
        if given["ttl"]:
            body["expires"] = (
                f"{datetime.fromtimestamp(now() + given['ttl'], UTC):%Y-%m-%dT%H:%M:%S}"
            )
        path = f"{item_path(QUEUES, given['queue'])}/share"
        reply = await ctx.cloud.request(ZAQAR, "POST", path, json=body, repeatable=True)
        ctx.data.update(reply.json)
        ctx.identify(ctx.generated_name)

    async def attribute(self, ctx: Context, name: str) -> Value:
        if name != "query_str":
            return ctx.data.get(name)
        fields = {key: ctx.data[key] for key in ("signature", "expires")}
        fields |= {key: ",".join(ctx.data[key]) for key in ("paths", "methods")}
        place = {"project_id": ctx.data["project"], "queue_name": ctx.properties["queue"]}
        return urlencode(fields | place)
