"""OS::Cinder::VolumeType."""

from collections.abc import Iterator, Set

from stoker.model.cloud import Json
from stoker.model.diagnostics import PropertyIssue
from stoker.model.errors import Blocker
from stoker.model.facts import Claim, Peers
from stoker.model.resource import LAST_READ, Context
from stoker.model.values import Properties, Value
from stoker.resources.bodies import as_specs
from stoker.resources.cinder import api
from stoker.resources.lookup import owner_of
from stoker.resources.rest import RestType
from stoker.resources.shared_entries import removable
from stoker.resources.specs import set_members, set_specs

_ACCESS = ("addProjectAccess", "removeProjectAccess", "project")


class VolumeType(RestType):
    collection = api.TYPES
    keeps_added_entries = {"metadata", "projects"}
    unsent = {"metadata", "projects"}
    resets = {"description": ""}
    named_as = ("volume_type", "name")
    natural_key = ("name",)
    unfiltered = {"is_public": "None"}

    def check(self, properties: Properties) -> Iterator[PropertyIssue]:
        if properties["projects"] and properties["is_public"] is True:
            yield PropertyIssue(
                "a public type cannot have projects", "projects", "set is_public to false"
            )

    def claims(self, properties: Properties, peers: Peers) -> Iterator[Claim]:
        yield Claim("volume type", "name", properties["name"])

    async def create_body(self, ctx: Context) -> Json:
        body = await super().create_body(ctx)
        body["os-volume-type-access:is_public"] = body.pop("is_public")
        return body | {"extra_specs": as_specs(ctx.properties["metadata"])}

    async def observe(self, ctx: Context) -> Properties:
        live, specs = await super().observe(ctx), (await self.current(ctx))["extra_specs"]
        return live | {"metadata": specs, "projects": await self._projects(ctx)}

    def wanted(self, ctx: Context) -> Properties:
        return super().wanted(ctx) | {
            "metadata": as_specs(ctx.properties["metadata"]),
            "projects": sorted(set(ctx.properties["projects"] or ())),
        }

    def matches(self, ctx: Context, name: str, wanted: Value, actual: Value) -> bool:
        if name in self.unsent:
            return bool(wanted == actual)
        return super().matches(ctx, name, wanted, actual)

    async def blockers(self, ctx: Context) -> list[Blocker]:
        return await volumes_of_type(ctx, self.object_id(ctx)) if ctx.physical_id else []

    async def follow_up(self, ctx: Context, changed: Set[str] | None) -> None:
        path, found = f"/types/{ctx.physical_id}", await self.current(ctx, fresh=bool(changed))
        admitted, specs = await self._projects(ctx), as_specs(ctx.properties["metadata"])
        del ctx.memo[LAST_READ]
        held = found["extra_specs"]
        ours = removable(ctx, "metadata", held)
        await set_specs(ctx.cloud, api.STORAGE, f"{path}/extra_specs", held, specs, ours)
        projects, ours = ctx.properties["projects"] or (), removable(ctx, "projects", admitted)
        await set_members(ctx.cloud, api.STORAGE, path, _ACCESS, admitted, projects, ours)

    async def _projects(self, ctx: Context) -> list[str]:
        if (await self.current(ctx))["is_public"]:
            return []
        path = f"/types/{ctx.physical_id}/os-volume-type-access"
        access = (await ctx.cloud.request(api.STORAGE, "GET", path)).json["volume_type_access"]
        return sorted(grant["project_id"] for grant in access)


async def volumes_of_type(ctx: Context, id: str) -> list[Blocker]:
    found = await ctx.cloud.get(api.TYPES, id)
    listed = await ctx.cloud.list(api.VOLUMES, {"all_tenants": True}) if found else []
    return [
        Blocker(
            "volume",
            volume["id"],
            volume["name"] or "",
            f"project {owner_of(volume)}",
            f"openstack volume delete {volume['id']}",
        )
        for volume in listed
        if found and volume["volume_type"] in (id, found["name"]) and volume["status"] != "deleting"
    ]
