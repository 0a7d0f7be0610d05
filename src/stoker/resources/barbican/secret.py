"""OS::Barbican::Secret.

A secret is created empty, and gets its payload once its URL is recorded. So a lost reply leaves
only an empty secret, and another secret with the same name and a payload is never mistaken for it.
"""

import base64
from collections.abc import Iterable, Set

from stoker.model.cloud import Json
from stoker.model.diagnostics import PropertyIssue
from stoker.model.facts import Peer
from stoker.model.resource import LAST_READ, Context, Harm
from stoker.model.values import Properties, Value, is_known
from stoker.resources.barbican import api
from stoker.resources.rest import item_path

_TEXT, _BINARY = "text/plain", "application/octet-stream"
_PAYLOAD = ("payload", "payload_content_type", "payload_content_encoding")


class Secret(api.BarbicanType):
    collection = api.SECRETS
    unsent = set(_PAYLOAD)
    quota = "secrets"
    harms = {Harm.DATA_LOSS}

    def check(self, properties: Properties) -> Iterable[PropertyIssue]:
        payload, kind, encoding = map(properties.get, _PAYLOAD)
        if kind and not payload:
            yield PropertyIssue("payload_content_type needs a payload", "payload_content_type")
        if not is_known([kind, encoding]):
            return
        if (kind == _BINARY) != bool(encoding):
            message = f"payload_content_encoding goes with the content type {_BINARY}, and only it"
            yield PropertyIssue(
                message, "payload_content_encoding" if encoding else "payload_content_type"
            )
        elif encoding and isinstance(payload, str):
            try:
                base64.b64decode(payload)
            except ValueError:
                yield PropertyIssue("the payload is not valid base64", "payload")

    def let_go(self, properties: Properties, other: Peer) -> Properties | None:
        return properties

    def matches_request(self, found: Json, body: Json) -> bool:
        return "content_types" not in found and found["secret_type"] == body["secret_type"]

    async def create_body(self, ctx: Context) -> Json:
        given = {name: value for name, value in self.body(ctx.properties).items() if value}
        return {"name": ctx.generated_name} | given

    async def follow_up(self, ctx: Context, changed: Set[str] | None) -> None:
        # Heat sends the payload with the create request, where Barbican trims it. Do the same.
        text = (ctx.properties["payload"] or "").strip()
        if text and "content_types" not in await self.current(ctx):
            kind = ctx.properties["payload_content_type"] or _TEXT
            del ctx.memo[LAST_READ]
            await ctx.cloud.request(
                api.BARBICAN,
                "PUT",
                item_path(api.SECRETS, self.object_id(ctx)),
                data=base64.b64decode(text) if kind == _BINARY else text.encode(),
                headers={"content-type": kind},
                repeatable=False,
            )

    async def attribute(self, ctx: Context, name: str) -> Value:
        if name == "decrypted_payload":
            return await api.payload_of(ctx.cloud, await self.current(ctx))
        return await super().attribute(ctx, name)
