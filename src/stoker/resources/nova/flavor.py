"""OS::Nova::Flavor."""

from collections.abc import Iterator, Set

from stoker.model.diagnostics import PropertyIssue
from stoker.model.facts import Claim, Peers
from stoker.model.resource import LAST_READ, Context
from stoker.model.values import Properties, Value
from stoker.resources.bodies import as_specs
from stoker.resources.nova import api
from stoker.resources.rest import RestType, item_path
from stoker.resources.shared_entries import removable
from stoker.resources.specs import set_members, set_specs

_ACCESS = ("addTenantAccess", "removeTenantAccess", "tenant")


class Flavor(RestType):
    collection = api.FLAVORS
    keeps_added_entries = {"extra_specs", "tenants"}
    fields = {
        "flavorid": "id",
        "ephemeral": "OS-FLV-EXT-DATA:ephemeral",
        "is_public": "os-flavor-access:is_public",
    }
    unsent = {"tenants", "extra_specs"}
    named_as = ("flavor", "name")
    natural_key = ("name",)
    unfiltered = {"is_public": "None"}
    mark_field = None

    def check(self, properties: Properties) -> Iterator[PropertyIssue]:
        if properties["tenants"] and properties["is_public"] is True:
            message = "tenants has no effect on a public flavor"
            yield PropertyIssue(message, "tenants", "set is_public to false", "warning")

    def claims(self, properties: Properties, peers: Peers) -> list[Claim]:
        return [
            Claim("flavor", key, properties[key]) for key in ("name", "flavorid") if properties[key]
        ]

    async def observe(self, ctx: Context) -> Properties:
        live = await super().observe(ctx)
        return live | {"extra_specs": await self._specs(ctx), "tenants": await self._admitted(ctx)}

    def wanted(self, ctx: Context) -> Properties:
        specs = as_specs(ctx.properties["extra_specs"])
        return super().wanted(ctx) | {"extra_specs": specs, "tenants": _tenants(ctx)}

    def matches(self, ctx: Context, name: str, wanted: Value, actual: Value) -> bool:
        if name in self.unsent:
            return bool(wanted == actual)
        return super().matches(ctx, name, wanted, actual)

    async def follow_up(self, ctx: Context, changed: Set[str] | None) -> None:
        path = item_path(api.FLAVORS, self.object_id(ctx))
        held, specs = await self._specs(ctx), as_specs(ctx.properties["extra_specs"])
        ctx.memo.pop(LAST_READ, None)
        ours = removable(ctx, "extra_specs", held)
        await set_specs(ctx.cloud, api.COMPUTE, f"{path}/os-extra_specs", held, specs, ours)
        wanted, admitted = _tenants(ctx), await self._admitted(ctx)
        ours = removable(ctx, "tenants", admitted)
        if not all(properties["tenants"] for properties in ctx.possible_properties):
            ours |= {ctx.cloud.project_id} & {*admitted}
        await set_members(ctx.cloud, api.COMPUTE, path, _ACCESS, admitted, wanted, ours)

    async def _specs(self, ctx: Context) -> dict[str, str]:
        return dict((await self.current(ctx)).get("extra_specs") or {})

    async def _admitted(self, ctx: Context) -> list[str]:
        if ctx.properties["is_public"] or (await self.current(ctx))[self.fields["is_public"]]:
            return []
        path = item_path(api.FLAVORS, self.object_id(ctx)) + "/os-flavor-access"
        access = (await ctx.cloud.request(api.COMPUTE, "GET", path)).json["flavor_access"]
        return sorted(grant["tenant_id"] for grant in access)


def _tenants(ctx: Context) -> list[str]:
    """The projects that should have access: by default the stack's."""
    if ctx.properties["is_public"]:
        return []
    return sorted(set(ctx.properties["tenants"] or [ctx.cloud.project_id]))
