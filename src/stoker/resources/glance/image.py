"""OS::Glance::WebImage, and the retired OS::Glance::Image. Glance downloads the image.

The create request includes the image's ID, so a repeated request cannot create a second image.
"""

import json
import uuid
from collections.abc import Iterator, Set

from stoker.model.cloud import Collection, Json
from stoker.model.diagnostics import PropertyIssue
from stoker.model.errors import Blocker, InUse, ResourceFailed
from stoker.model.facts import Claim, Peers
from stoker.model.instance import Intent
from stoker.model.resource import LAST_READ, Context, Health
from stoker.model.values import Properties, Value
from stoker.resources.bodies import as_specs, pointer
from stoker.resources.compare import satisfies
from stoker.resources.glance import imports
from stoker.resources.glance.api import IMAGE, IMAGES
from stoker.resources.glance.clones import clones_of
from stoker.resources.rest import RestType
from stoker.resources.shared_entries import merged_list, removable

_AMAZON_FORMATS = ("ami", "ari", "aki")
_OPTIONAL = ("architecture", "kernel_id", "ramdisk_id", "os_distro", "os_version")
_HAS_CLONES = "has clones"
_PATCH = {"content-type": "application/openstack-images-v2.1-json-patch"}


class WebImage(RestType):
    collection = IMAGES
    keeps_added_entries = {"members", "tags"}
    unsent = {"location", "active", "members"}
    resets = {"tags": []}
    named_as = ("image", "name")
    mark_field = None
    ready = {"active", "deactivated"}
    failed = {"killed", "deleted", "pending_delete"}

    def check(self, properties: Properties) -> Iterator[PropertyIssue]:
        disk, container = properties["disk_format"], properties["container_format"]
        if container in _AMAZON_FORMATS and isinstance(disk, str) and disk != container:
            yield PropertyIssue(
                f"the container format {container} needs the same disk format", "disk_format"
            )
        visibility = properties.get("visibility")
        if properties.get("members") and isinstance(visibility, str) and visibility != "shared":
            yield PropertyIssue(
                "only a shared image has members", "members", "set visibility to shared"
            )

    def claims(self, properties: Properties, peers: Peers) -> Iterator[Claim]:
        if properties["id"]:
            yield Claim("image", properties["id"])

    def encode(self, name: str, value: Value) -> Json:
        if name == "extra_properties":
            return dict(as_specs(value))
        return (
            {"tags": [str(tag) for tag in value]} if name == "tags" else super().encode(name, value)
        )

    def is_usable(self, found: Json) -> bool:
        if imports.shows_failure(found) or imports.is_idle(found):
            raise ResourceFailed(
                f"Glance could not download image {found['id']}",
                hint="Check that its location can be reached from the cloud.",
            )
        return super().is_usable(found)

    async def preflight(self, ctx: Context) -> list[PropertyIssue]:
        if ctx.physical_id:
            return []
        methods = (await ctx.cloud.request(IMAGE, "GET", "/info/import")).json["import-methods"]
        if "web-download" in methods["value"]:
            return []
        advice = "upload it with `openstack image create`, and refer to it by name"
        return [PropertyIssue("this cloud imports no image from a URL", "location", advice)]

    async def health(self, ctx: Context) -> Health:
        found = await self.read(ctx)
        if found and imports.shows_failure(found):
            return Health.BROKEN
        return await super().health(ctx)

    async def observe(self, ctx: Context) -> Properties:
        found = await self.current(ctx)
        # Glance keeps extra properties among the image's own fields.
        extras = {
            key: found[key] for key in ctx.properties.get("extra_properties") or () if key in found
        }
        return await super().observe(ctx) | {
            "extra_properties": extras,
            "active": found["status"] == "active",
            "members": await self._members(ctx, found),
        }

    def decode(self, name: str, found: Json) -> Properties:
        """Glance leaves out a field that has no value."""
        is_whole = "status" in found
        return super().decode(
            name, {self.fields.get(name, name): None} | found if is_whole else found
        )

    def wanted(self, ctx: Context) -> Properties:
        spec = ctx.properties
        return super().wanted(ctx) | {
            "extra_properties": as_specs(spec.get("extra_properties")),
            "active": spec.get("active", True),
            "members": sorted(set(spec.get("members") or ())),
        }

    async def blockers(self, ctx: Context) -> list[Blocker]:
        found = await self.read(ctx) if ctx.physical_id else None
        if not found:
            return []
        if not found["protected"]:
            # Most stores copy an image, and only Glance's refusal shows that this store clones it.
            return await clones_of(ctx.cloud, found["id"]) if ctx.memo.get(_HAS_CLONES) else []
        id, owner = found["id"], f"project {found['owner']}"
        command = f"openstack image set --unprotected {id}"
        return [Blocker("protected image", id, found["name"] or "", owner, command)]

    async def find(self, ctx: Context, intent: Intent) -> list[str]:
        return [intent.hint["id"]] if await ctx.cloud.get(IMAGES, intent.hint["id"]) else []

    async def make(self, ctx: Context, body: Json) -> str:
        """The image is protected only once complete, so that a failed image can be deleted."""
        id = body.get("id") or str(uuid.uuid5(uuid.NAMESPACE_OID, ctx.mark))
        body = body | {"id": id, "name": body.get("name") or ctx.generated_name, "protected": False}

        async def send(_: Intent) -> str:
            ctx.memo[LAST_READ] = await self.send(ctx, "POST", body)
            return id

        hint = {"path": IMAGES.path, "id": id}
        await ctx.make(send, hint=hint, natural=bool(ctx.properties["id"]))
        if imports.shows_no_import(await self.current(ctx)):
            del ctx.memo[LAST_READ]
            await imports.start(ctx.cloud, id, ctx.properties["location"])
        return id

    async def update(self, ctx: Context, changed: Set[str]) -> None:
        await self.follow_up(ctx, changed)

    async def follow_up(self, ctx: Context, changed: Set[str] | None) -> None:
        found, spec = await self.current(ctx), ctx.properties
        path, members = f"/images/{found['id']}", await self._members(ctx, found)
        del ctx.memo[LAST_READ]
        for member in sorted(removable(ctx, "members", members) - set(spec.get("members") or ())):
            await ctx.cloud.request(IMAGE, "DELETE", f"{path}/members/{member}")
        if patch := self._patch(ctx, found):
            data = json.dumps(patch).encode()
            await ctx.cloud.request(
                IMAGE, "PATCH", path, data=data, headers=_PATCH, repeatable=False
            )
        for member in sorted(set(spec.get("members") or ()) - set(members)):
            await ctx.cloud.request(IMAGE, "POST", f"{path}/members", json={"member": member})
        if spec.get("active", True) != (found["status"] == "active"):
            action = "deactivate" if found["status"] == "active" else "reactivate"
            await ctx.cloud.request(IMAGE, "POST", f"{path}/actions/{action}", repeatable=True)

    def _patch(self, ctx: Context, found: Json) -> list[Json]:
        changeable = {
            n: ctx.properties[n] for n, each in self.schema.properties.items() if each.update
        }
        wanted: Json = {"tags": [], **self.body(changeable)}
        if ctx.before["owner"]:
            wanted.setdefault("owner", ctx.cloud.project_id)
        ours = removable(ctx, "tags", found["tags"])
        wanted["tags"] = merged_list(found["tags"], ours, wanted["tags"])
        former = [
            *as_specs(ctx.before["extra_properties"]),
            *(n for n in _OPTIONAL if ctx.before.get(n)),
        ]
        steps: list[tuple[str, str, Json]]
        steps = [("remove", key, {}) for key in former if key in found and key not in wanted]
        steps += [
            ("add", k, {"value": v}) for k, v in wanted.items() if not satisfies(found.get(k), v)
        ]
        return [{"op": op, "path": pointer(key), **value} for op, key, value in steps]

    async def _members(self, ctx: Context, found: Json) -> list[str]:
        if found["visibility"] != "shared":
            return []
        reply = await ctx.cloud.request(IMAGE, "GET", f"/images/{found['id']}/members")
        return sorted(member["member_id"] for member in reply.json["members"])

    async def remove(self, ctx: Context, collection: Collection, id: str) -> None:
        found = await ctx.cloud.get(collection, id)
        if found and found["protected"]:
            raise InUse(f"image {id} is protected")
        if not found:
            return
        try:
            await super().remove(ctx, collection, id)
        except InUse as error:
            ctx.memo[_HAS_CLONES] = True
            error.hint = (
                "Servers or volumes that were made from the image still use its data, perhaps in"
                " other projects. Keep the image with --retain, or try again when they are gone."
            )
            raise


class LegacyImage(WebImage):
    def encode(self, name: str, value: Value) -> Json:
        if name == "is_public":
            return {"visibility": "public" if value else "private"}
        return super().encode(name, value)

    def decode(self, name: str, found: Json) -> Properties:
        if name == "is_public" and "visibility" in found:
            return {name: found["visibility"] == "public"}
        return super().decode(name, found)
