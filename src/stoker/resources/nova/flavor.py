"""OS::Nova::Flavor."""

from collections.abc import Iterator, Set

from stoker.model.diagnostics import PropertyIssue
from stoker.model.facts import Claim, Peers
from stoker.model.resource import LAST_READ, Context, Difference
from stoker.model.values import Properties
from stoker.resources.bodies import as_specs
from stoker.resources.compare import differences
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

    async def drift(self, ctx: Context) -> list[Difference]:
        pairs = {
            "extra_specs": (as_specs(ctx.properties["extra_specs"]), await self._specs(ctx)),
            "tenants": await self._tenants(ctx),
        }
        return differences(pairs)

    async def follow_up(self, ctx: Context, changed: Set[str] | None) -> None:
        path = item_path(api.FLAVORS, self.object_id(ctx))
        held, specs = await self._specs(ctx), as_specs(ctx.properties["extra_specs"])
        ctx.memo.pop(LAST_READ, None)
        ours = removable(ctx, "extra_specs", held)
        await set_specs(ctx.cloud, api.COMPUTE, f"{path}/os-extra_specs", held, specs, ours)
        wanted, admitted = await self._tenants(ctx)
        ours = removable(ctx, "tenants", admitted)
        if not all(properties["tenants"] for properties in ctx.possible_properties):
            ours |= {ctx.cloud.project_id} & {*admitted}
        await set_members(ctx.cloud, api.COMPUTE, path, _ACCESS, admitted, wanted, ours)

    async def _specs(self, ctx: Context) -> dict[str, str]:
        return dict((await self.current(ctx)).get("extra_specs") or {})

    async def _tenants(self, ctx: Context) -> tuple[list[str], list[str]]:
        """The projects that should have access (by default the stack's), and those that have it."""
        if ctx.properties["is_public"]:
            return [], []
        path = item_path(api.FLAVORS, self.object_id(ctx)) + "/os-flavor-access"
        access = (await ctx.cloud.request(api.COMPUTE, "GET", path)).json["flavor_access"]
        wanted = ctx.properties["tenants"] or [ctx.cloud.project_id]
        return sorted(set(wanted)), sorted(grant["tenant_id"] for grant in access)
