"""Subscriptions. A queue has at most one for each subscriber."""

import json
from collections.abc import Iterable, Set
from dataclasses import replace

from stoker.model.cloud import Collection, Json
from stoker.model.diagnostics import PropertyIssue
from stoker.model.errors import ServiceAbsent
from stoker.model.facts import Claim, Peer, Peers
from stoker.model.resource import LAST_READ, Context, Impact
from stoker.model.values import Properties
from stoker.resources.mistral.workflow import MISTRAL
from stoker.resources.rest import RestType, item_path
from stoker.resources.zaqar.queue import QUEUES, ZAQAR

_SCHEMES = ("http", "https", "mailto", "trust+http", "trust+https")
_EXECUTION = ("workflow_id", "input", "params")


def _uses_trust(properties: Properties) -> bool:
    """Zaqar creates a trust with the subscription, valid for its `ttl`, and stores it in the
    options.
    """
    subscriber = properties.get("subscriber", "trust+")
    return isinstance(subscriber, str) and subscriber.startswith("trust+")


class Subscription(RestType):
    collection = Collection(ZAQAR, "", None, "subscriptions")
    unsent = {"queue_name"}
    resets = {"options": {}}
    name_field = mark_field = None
    natural_key = ("subscriber",)
    update_method = "PATCH"

    def check(self, properties: Properties) -> Iterable[PropertyIssue]:
        subscriber = properties.get("subscriber")
        if isinstance(subscriber, str) and subscriber.partition(":")[0] not in _SCHEMES:
            yield PropertyIssue(
                f"a subscriber starts with one of {', '.join(_SCHEMES)}", "subscriber"
            )

    def claims(self, properties: Properties, peers: Peers) -> Iterable[Claim]:
        yield Claim("subscriber", properties["queue_name"], properties.get("subscriber", MISTRAL))

    def let_go(self, properties: Properties, other: Peer) -> Properties | None:
        return None if other.kind == "OS::Zaqar::Queue" else properties

    def impact(self, before: Properties, after: Properties, changed: Set[str]) -> Impact:
        impact = super().impact(before, after, changed)
        if not _uses_trust(after):
            return impact
        renewing = changed & ({"ttl"} if _uses_trust(before) else {"subscriber"})
        return replace(impact, replace={*impact.replace, *renewing})

    def expected(self, ctx: Context, name: str) -> Json:
        fields = super().expected(ctx, name)
        return {} if fields == {"options": {}} and _uses_trust(ctx.properties) else fields

    def where(self, ctx: Context) -> Collection:
        queue = item_path(QUEUES, ctx.properties["queue_name"])
        return replace(self.collection, path=f"{queue}/subscriptions")

    async def send(self, ctx: Context, method: str, body: Json, id: str | None = None) -> Json:
        if id and "options" in body and _uses_trust(ctx.properties):
            held = (await self.current(ctx))["options"]
            del ctx.memo[LAST_READ]
            trust = {"trust_id": held["trust_id"]} if "trust_id" in held else {}
            body = body | {"options": trust | body["options"]}
        answer = await super().send(ctx, method, body, id)
        return body | {"id": answer["subscription_id"]} if method == "POST" else answer

    async def follow_up(self, ctx: Context, changed: Set[str] | None) -> None:
        """The reply to a create is not the whole object."""
        ctx.memo.pop(LAST_READ, None)


class MistralTrigger(Subscription):
    """Zaqar posts each message to Mistral, as a request for an execution."""

    def expected(self, ctx: Context, name: str) -> Json:
        if name in _EXECUTION:
            return {"options": self._options(ctx.properties)}
        return super().expected(ctx, name)

    def decode(self, name: str, found: Json) -> Properties:
        if name not in _EXECUTION:
            return super().decode(name, found)
        try:
            return {name: json.loads(found["options"]["post_data"])[name]}
        except (KeyError, TypeError, ValueError):
            return {name: None}

    async def create_body(self, ctx: Context) -> Json:
        if (endpoint := ctx.cloud.endpoint(MISTRAL)) is None:
            raise ServiceAbsent("the catalog has no Mistral for the queue to trigger")
        return {
            "subscriber": f"trust+{endpoint.rstrip('/').removesuffix('/v2')}/v2/executions",
            "ttl": ctx.properties["ttl"],
            "options": self._options(ctx.properties),
        }

    async def update_body(self, ctx: Context, changed: Set[str]) -> Json:
        return await self.create_body(ctx)

    def _options(self, properties: Properties) -> Json:
        params = dict(properties["params"] or {})
        params["env"] = params.get("env", {}) | {"notification": "$zaqar_message$"}
        request = {"workflow_id": properties["workflow_id"], "input": properties["input"] or {}}
        return {"post_data": json.dumps(request | {"params": params}, sort_keys=True)}
