"""OS::Nova::Quota, and the base that OS::Cinder::Quota shares with it."""

from collections.abc import Iterator, Set

from stoker.model.cloud import Json
from stoker.model.diagnostics import Remark
from stoker.model.facts import Claim, Peers
from stoker.model.resource import Context, Difference, ResourceType
from stoker.model.values import Properties, Value
from stoker.resources.nova import api


class QuotaSet(ResourceType):
    """A project's limits in one service. Deleting it puts the cloud's defaults back."""

    def check(self, properties: Properties) -> Iterator[Remark]:
        if not _limits(properties):
            yield Remark("a quota needs at least one limit", "project")

    def claims(self, properties: Properties, peers: Peers) -> Iterator[Claim]:
        yield Claim(f"{self.service} quota", properties["project"])

    async def attribute(self, ctx: Context, name: str) -> Value:
        return await self._request(ctx, "GET")

    async def drift(self, ctx: Context) -> list[Difference]:
        held, limits = await self._request(ctx, "GET"), _limits(ctx.properties)
        return [Difference(n, limits[n], held.get(n)) for n in limits if limits[n] != held.get(n)]

    async def create(self, ctx: Context) -> None:
        ctx.identify(ctx.generated_name)
        await self._request(ctx, "PUT", body=_limits(ctx.properties))

    async def update(self, ctx: Context, changed: Set[str]) -> None:
        limits = _limits(ctx.properties)
        if dropped := changed - limits.keys():
            defaults = await self._request(ctx, "GET", "/defaults")
            limits |= {name: defaults[name] for name in dropped}
        await self._request(ctx, "PUT", body=limits)

    async def delete(self, ctx: Context) -> None:
        await self._request(ctx, "DELETE")

    async def _request(
        self, ctx: Context, method: str, below: str = "", body: Json | None = None
    ) -> Json:
        """With no microversion, as later ones drop some of Nova's limits."""
        assert self.service
        path = f"/os-quota-sets/{ctx.properties['project']}{below}"
        reply = await ctx.cloud.request(
            self.service, method, path, json=body and {"quota_set": body}
        )
        return dict(reply.json["quota_set"]) if reply.json else {}


class NovaQuota(QuotaSet):
    service = api.COMPUTE


def _limits(properties: Properties) -> Json:
    return {
        name: each for name, each in properties.items() if name != "project" and each is not None
    }
