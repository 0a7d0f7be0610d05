"""Barbican's collections, and the base of its types.

An object's ID is its URL. Only the UUID at the end is used, so the token goes to the catalog's
endpoint, whatever host the URL names.
"""

import base64
from contextlib import suppress

from stoker.model.cloud import Cloud, Collection, Json
from stoker.model.errors import Forbidden, Gone
from stoker.model.instance import Intent
from stoker.model.resource import LAST_READ, Context
from stoker.resources.rest import RestType, item_path

BARBICAN = "key-manager"
SECRETS, CONTAINERS, ORDERS = (
    Collection(BARBICAN, f"/{noun}s", None, f"{noun}s", id_key=f"{noun}_ref")
    for noun in ("secret", "container", "order")
)

LONGEST_PAGE = 100


def uuid_in(url: str) -> str:
    return url.rstrip("/").rpartition("/")[2]


async def delete(cloud: Cloud, collection: Collection, url: str) -> None:
    with suppress(Gone):
        await cloud.request(BARBICAN, "DELETE", item_path(collection, uuid_in(url)))


async def payload_of(cloud: Cloud, secret: Json) -> str | None:
    """The payload as text, or in base64 if it is binary. None if the secret has no payload."""
    if "content_types" not in secret:
        return None
    path = item_path(SECRETS, uuid_in(secret["secret_ref"])) + "/payload"
    accept = {"accept": secret["content_types"]["default"]}
    payload = (await cloud.request(BARBICAN, "GET", path, headers=accept)).body
    try:
        return payload.decode()
    except UnicodeDecodeError:
        return base64.b64encode(payload).decode()


async def free_quota(cloud: Cloud) -> dict[str, int]:
    free = {}
    with suppress(Forbidden):
        limits = (await cloud.request(BARBICAN, "GET", "/quotas")).json["quotas"]
        for name in ("secrets", "containers", "orders"):
            if limits[name] >= 0:
                reply = await cloud.request(BARBICAN, "GET", f"/{name}", query={"limit": 1})
                free[name] = limits[name] - reply.json["total"]
    return free


class BarbicanType(RestType):
    """Barbican objects are immutable, so an object with a user-given name cannot carry a mark.

    Ours is the object with that name that matches the request and did not exist before the request.
    """

    ready = {"ACTIVE"}
    mark_field = None

    def object_id(self, ctx: Context) -> str:
        return uuid_in(super().object_id(ctx))

    def matches_request(self, found: Json, body: Json) -> bool:
        """Whether this create request could have made the object."""
        raise NotImplementedError

    async def make(self, ctx: Context, body: Json) -> str:
        earlier = ctx.parts.get("")
        hint: Json = {"body": body}
        if earlier and (earlier.id or earlier.unanswered) and earlier.hint.get("body") == body:
            hint = earlier.hint
        elif body.get("name") not in (None, ctx.generated_name):
            hint["before"] = await self._matching(ctx, body)

        async def send(intent: Intent) -> str:
            return str((await self.send(ctx, "POST", body))[self.collection.id_key])

        ctx.memo.pop(LAST_READ, None)
        return await ctx.make(send, hint=hint)

    async def find(self, ctx: Context, intent: Intent) -> list[str]:
        found = await self._matching(ctx, intent.hint["body"])
        return [url for url in found if url not in intent.hint.get("before", ())]

    async def discard(self, ctx: Context, intent: Intent, id: str) -> None:
        await self.remove(ctx, self.collection, id)

    async def remove(self, ctx: Context, collection: Collection, id: str) -> None:
        await delete(ctx.cloud, collection, id)

    async def _matching(self, ctx: Context, body: Json) -> list[str]:
        name = body.get("name")
        listed = await ctx.cloud.list(self.collection, {"name": name, "limit": LONGEST_PAGE})
        return [
            candidate[self.collection.id_key]
            for candidate in listed
            if candidate.get("name") == name
            and candidate.get("creator_id") == ctx.cloud.user_id
            and self.matches_request(candidate, body)
        ]
