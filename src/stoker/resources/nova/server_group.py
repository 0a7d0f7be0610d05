"""OS::Nova::ServerGroup.

A group has no field for a mark, and its name is fixed and need not be unique. So the existing
groups with the user's name are recorded before the request. Our group is an empty group with that
name that appears later.
"""

from collections.abc import Iterator
from itertools import count

from stoker.model.cloud import Json
from stoker.model.diagnostics import PropertyIssue
from stoker.model.facts import Peers
from stoker.model.instance import Intent
from stoker.model.resource import LAST_READ, Context
from stoker.model.values import Properties, Value
from stoker.resources.compare import satisfies
from stoker.resources.nova import api
from stoker.resources.rest import RestType

_PAGE = 1000


class ServerGroup(RestType):
    collection = api.SERVER_GROUPS
    mark_field = None
    quota = "server_groups"

    def check(self, properties: Properties) -> Iterator[PropertyIssue]:
        policies, rules = properties["policies"], properties["rules"]
        if not isinstance(policies, list):
            return
        if not policies:
            yield PropertyIssue("a server group needs a policy", "policies")
        elif len(policies) > 1:
            yield PropertyIssue(
                "a group has one policy: only the first is used", "policies", None, "warning"
            )
        limited = isinstance(rules, dict) and rules.get("max_server_per_host") is not None
        if limited and policies and isinstance(policies[0], str) and policies[0] != "anti-affinity":
            yield PropertyIssue("only the policy anti-affinity takes rules", "rules")

    def lock(self, properties: Properties, peers: Peers) -> str | None:
        return f"server group {properties['name']}" if properties["name"] else None

    def decode(self, name: str, found: Json) -> Properties:
        if name == "policies" and (policy := found.get("policy") or found.get(name)):
            return {name: policy[:1] if isinstance(policy, list) else [policy]}
        return super().decode(name, found)

    def matches(self, ctx: Context, name: str, wanted: Value, actual: Value) -> bool:
        return satisfies(actual, wanted)

    async def create_body(self, ctx: Context) -> Json:
        name, policy = ctx.properties["name"] or ctx.generated_name, ctx.properties["policies"][0]
        most = (ctx.properties["rules"] or {}).get("max_server_per_host")
        if most is None and not await ctx.cloud.supports(api.COMPUTE, "2.64"):
            return {"name": name, "policies": [policy]}
        rules = {} if most is None else {"rules": {"max_server_per_host": int(most)}}
        return {"name": name, "policy": policy, **rules}

    async def make(self, ctx: Context, body: Json) -> str:
        hint = {"path": self.collection.path, "name": body["name"], "others": []}
        earlier = ctx.parts.get("")
        if earlier and (earlier.id or earlier.unanswered):
            hint = earlier.hint
        elif ctx.properties["name"]:
            hint["others"] = [group["id"] for group in await _named(ctx, body["name"])]

        async def send(_: Intent) -> str:
            made = ctx.memo[LAST_READ] = await self.send(ctx, "POST", body)
            return str(made["id"])

        return await ctx.make(send, hint=hint)

    async def find(self, ctx: Context, intent: Intent) -> list[str]:
        policy, user = ctx.properties["policies"][0], ctx.cloud.user_id
        return [
            group["id"]
            for group in await _named(ctx, intent.hint["name"])
            if group["id"] not in intent.hint["others"]
            and not group["members"]
            and group.get("user_id", user) == user
            and policy in (group.get("policy"), *group.get("policies", ()))
        ]


async def _named(ctx: Context, name: str) -> list[Json]:
    """This listing is paged by offset."""
    found = []
    for offset in count(0, _PAGE):
        reply = await ctx.cloud.request(
            api.COMPUTE,
            "GET",
            api.SERVER_GROUPS.path,
            query={"offset": offset},
            microversion=api.SERVER_GROUPS.microversion,
        )
        found += [group for group in reply.json["server_groups"] if group["name"] == name]
        if len(reply.json["server_groups"]) < _PAGE:
            break
    return found
