"""OS::Barbican::Order. The secrets that an order generated are deleted with it."""

from collections.abc import Iterable

from stoker.model.cloud import Cloud, Collection, Json
from stoker.model.diagnostics import PropertyIssue
from stoker.model.facts import Peer
from stoker.model.instance import Intent
from stoker.model.resource import LAST_READ, Context, Harm
from stoker.model.values import Properties, Value
from stoker.resources.barbican import api

_OF_KEYS = ("algorithm", "bit_length", "mode", "payload_content_type", "expiration")
_ALLOWED = {
    "key": _OF_KEYS,
    "asymmetric": (*_OF_KEYS, "pass_phrase"),
    "certificate": (
        "request_type",
        "subject_dn",
        "source_container_ref",
        "ca_id",
        "profile",
        "request_data",
    ),
}
_IN_CONTAINER = ("public_key", "private_key", "certificate", "intermediates")
_MARK = "stoker"


async def _generated(cloud: Cloud, order: Json) -> dict[str, str]:
    """The URLs of the secrets in the order's container, by name."""
    url = order.get("container_ref")
    container = await cloud.get(api.CONTAINERS, api.uuid_in(url)) if url else None
    return {ref["name"]: ref["secret_ref"] for ref in container["secret_refs"]} if container else {}


class Order(api.BarbicanType):
    collection = api.ORDERS
    fields = {"pass_phrase": "passphrase", "source_container_ref": "container_ref"}
    unsent = {"type"}
    quota = "orders"
    harms = {Harm.DATA_LOSS}

    def check(self, properties: Properties) -> Iterable[PropertyIssue]:
        if (kind := properties["type"]) not in _ALLOWED:
            return
        for name, value in properties.items():
            if value is not None and name not in ("name", "type", *_ALLOWED[kind]):
                yield PropertyIssue(f"{name} does not apply to an order of the type {kind}", name)
        if kind != "certificate" and None in (properties["algorithm"], properties["bit_length"]):
            yield PropertyIssue(f"an order of the type {kind} needs algorithm and bit_length")
        if properties["profile"] and not properties["ca_id"]:
            yield PropertyIssue("profile needs ca_id", "profile")

    def let_go(self, properties: Properties, other: Peer) -> Properties | None:
        return properties

    def fault(self, found: Json) -> str:
        return f": {found.get('error_reason')}"

    async def create_body(self, ctx: Context) -> Json:
        given = {name: value for name, value in self.body(ctx.properties).items() if value}
        return {"type": ctx.properties["type"], "meta": given | {_MARK: ctx.mark}}

    async def make(self, ctx: Context, body: Json) -> str:
        async def send(intent: Intent) -> str:
            return str((await self.send(ctx, "POST", body))["order_ref"])

        ctx.memo.pop(LAST_READ, None)
        return await ctx.make(send)

    async def find(self, ctx: Context, intent: Intent) -> list[str]:
        listed = await ctx.cloud.list(api.ORDERS, {"limit": api.LONGEST_PAGE})
        return [
            candidate["order_ref"]
            for candidate in listed
            if candidate["meta"].get(_MARK) == ctx.mark
        ]

    async def attribute(self, ctx: Context, name: str) -> Value:
        order = await self.current(ctx)
        if name in _IN_CONTAINER:
            url = (await _generated(ctx.cloud, order)).get(name)
            secret = await ctx.cloud.get(api.SECRETS, api.uuid_in(url)) if url else None
            return await api.payload_of(ctx.cloud, secret) if secret else None
        if name == "show":
            return order | {"meta": {k: v for k, v in order["meta"].items() if k != "passphrase"}}
        return order.get(name)

    async def remove(self, ctx: Context, collection: Collection, id: str) -> None:
        order = await ctx.cloud.watch(
            collection,
            api.uuid_in(id),
            lambda now: not now or now["status"] != "PENDING",
            f"order {id} to be filled",
        )
        if order is None:
            return
        for url in filter(
            None, [order.get("secret_ref"), *(await _generated(ctx.cloud, order)).values()]
        ):
            await api.delete(ctx.cloud, api.SECRETS, url)
        if url := order.get("container_ref"):
            await api.delete(ctx.cloud, api.CONTAINERS, url)
        await api.delete(ctx.cloud, collection, id)
