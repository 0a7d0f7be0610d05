"""Sets a project's limits in one service, and reads the free quota."""

from collections.abc import Iterable, Mapping, Set
from contextlib import suppress
from typing import ClassVar
from urllib.parse import quote

from stoker.model.cloud import Cloud, Json
from stoker.model.diagnostics import PropertyIssue
from stoker.model.errors import CloudError, Forbidden, Gone, Unsure
from stoker.model.facts import Claim, Peers
from stoker.model.resource import Context, ResourceType
from stoker.model.values import Properties, Value


class ProjectQuota(ResourceType):
    """As in Heat, deleting the resource resets all of the project's limits to the defaults."""

    path: ClassVar[str] = "/os-quota-sets"
    key: ClassVar[str] = "quota_set"
    defaults_path: ClassVar[str] = "/defaults"

    def check(self, properties: Properties) -> Iterable[PropertyIssue]:
        if not _limits(properties):
            yield PropertyIssue("a quota needs at least one limit", "project")

    def claims(self, properties: Properties, peers: Peers) -> Iterable[Claim]:
        yield Claim(f"{self.service} quota", properties["project"])

    async def attribute(self, ctx: Context, name: str) -> Value:
        return await self._request(ctx, "GET")

    async def held(self, ctx: Context) -> Json:
        """The project's limits, under the names of the properties."""
        return await self._request(ctx, "GET")

    async def defaults(self, ctx: Context) -> Json:
        """The values to send for limits that were removed from the template."""
        return await self._request(ctx, "GET", self.defaults_path)

    async def observe(self, ctx: Context) -> Properties:
        held = await self.held(ctx)
        limits = {name: held.get(name) for name in self.schema.properties}
        return limits | {"project": ctx.properties["project"]}

    async def create(self, ctx: Context) -> None:
        is_first = ctx.data.pop("refused", False) or not ctx.physical_id
        ctx.identify(ctx.generated_name)
        try:
            await self.update(ctx, set())
        except CloudError as error:
            # A refused create has not changed the project's limits, so `delete` must not reset
            # them.
            ctx.data["refused"] = is_first and not isinstance(error, Unsure)
            raise

    async def update(self, ctx: Context, changed: Set[str]) -> None:
        limits = _limits(ctx.properties)
        if dropped := changed - limits.keys() - {"project"}:
            defaults = await self.defaults(ctx)
            limits |= {name: defaults.get(name) for name in dropped}
        await self._request(ctx, "PUT", body={self.key: limits})

    async def delete(self, ctx: Context) -> None:
        if not ctx.data.get("refused"):
            with suppress(Gone):
                await self._request(ctx, "DELETE")

    async def _request(
        self, ctx: Context, method: str, below: str = "", body: Json | None = None
    ) -> Json:
        """Sends no microversion, because later microversions drop some of Nova's limits."""
        assert self.service
        path = f"{self.path}/{quote(ctx.properties['project'], safe='')}{below}"
        reply = await ctx.cloud.request(self.service, method, path, json=body)
        return dict(reply.json[self.key]) if reply.json else {}


def _limits(properties: Properties) -> Json:
    return {name: n for name, n in properties.items() if name != "project" and n is not None}


async def free_of(
    cloud: Cloud,
    service: str,
    limits: Mapping[str, tuple[str, str]],
    *,
    zero_is_unsure: bool = False,
) -> dict[str, int | None]:
    """Read the free quota from `/limits`, which has the same format in Nova and Cinder."""
    try:
        said = (await cloud.request(service, "GET", "/limits")).json["limits"]["absolute"]
    except Forbidden:
        return {}
    return {
        name: None if zero_is_unsure and said[most] == 0 else said[most] - said.get(used, 0)
        for name, (most, used) in limits.items()
        if said.get(most, -1) >= 0
    }
