"""The changes that Nova makes to a server in place, and their impact.

Every step compares first, so an interrupted update does not resize or rebuild a server twice.
"""

import hashlib
from collections.abc import Sequence, Set
from contextlib import suppress
from urllib.parse import quote

from stoker.model.cloud import Json
from stoker.model.errors import CloudError, Gone, ResourceFailed, Unsure
from stoker.model.resource import Context, Harm, Impact
from stoker.model.values import Properties, is_known, same
from stoker.resources.bodies import as_texts, present
from stoker.resources.glance.api import IMAGES
from stoker.resources.nova import api, server_boot, server_disks, server_nics
from stoker.resources.shared_entries import merged_list, merged_map

ADDRESSES = frozenset({"addresses", "networks", "first_address"})


def impact(before: Properties, after: Properties, changed: Set[str]) -> Impact:
    replace, rebuild, harms, attributes = set[str](), set[str](), set[Harm](), set[str]()
    for name in changed & {"flavor", "image", "user_data"}:
        policy = after[f"{name}_update_policy"]
        on_volume = server_disks.boots_from_volume(before) or server_disks.boots_from_volume(after)
        if not is_known(policy) or policy == "REPLACE":
            replace.add(name)
        elif policy == "RESIZE":
            harms.add(Harm.DOWNTIME)
        elif policy != "IGNORE":
            (replace if on_volume else rebuild).add(name)
    if disks := changed & set(server_disks.PROPERTIES):
        if same(server_disks.fixed_devices(before), server_disks.fixed_devices(after)):
            harms.add(Harm.DOWNTIME)
        else:
            replace |= disks
    if "networks" in changed:
        attributes |= ADDRESSES
        if any(nic not in server_nics.nics(after) for nic in server_nics.nics(before) or [{}]):
            harms |= {Harm.NEW_ADDRESS, Harm.DOWNTIME}
    if rebuild:
        harms |= {Harm.DOWNTIME, Harm.DATA_LOSS}
    if changed & {"software_config_transport", "deployment_swift_data"}:
        attributes.add("os_collect_config")
    return Impact(replace, rebuild, harms, attributes)


def digest(spec: Properties) -> str:
    return hashlib.sha256((spec["user_data"] or "").encode()).hexdigest()[:16]


async def relabel(
    ctx: Context, server: Json, spec: Properties, earlier: Sequence[Properties], changed: Set[str]
) -> Json:
    """Update the name, metadata and tags, keeping entries that others set.

    Returns the new metadata and tags.
    """
    path, name = f"/servers/{server['id']}", spec["name"] or ctx.generated_name

    async def send(method: str, where: str, body: Json | None = None) -> None:
        await ctx.cloud.request(
            api.COMPUTE, method, path + where, json=body, microversion="2.26", repeatable=True
        )

    if "name" in changed and server["name"] != name:
        await send("PUT", "", {"server": {"name": name}})
    metadata, tags = server["metadata"], server.get("tags", [])
    if "metadata" in changed:
        ours = {
            server_boot.MARK,
            *(key for properties in earlier for key in as_texts(properties["metadata"])),
        }
        held, metadata = metadata, merged_map(metadata, ours, as_texts(spec["metadata"]))
        for key in sorted(held.keys() - metadata.keys()):
            with suppress(Gone):
                await send("DELETE", f"/metadata/{quote(key, safe='')}")
        if news := {key: value for key, value in metadata.items() if held.get(key) != value}:
            await send("POST", "/metadata", {"metadata": news})
    if "tags" in changed:
        ours = {tag for properties in earlier for tag in properties["tags"] or ()}
        ours |= set(tags) if "tags" in ctx.repairs else set()
        tags = sorted(merged_list(tags, ours, spec["tags"] or ()))
        if tags != sorted(server.get("tags", ())):
            await send("PUT", "/tags", {"tags": tags})
    return {"metadata": metadata, "tags": tags}


def _disk_config(server: Json) -> Json:
    """A resize or a rebuild resets `diskConfig`, unless the request repeats it."""
    return {"OS-DCF:diskConfig": "AUTO"} if server.get("OS-DCF:diskConfig") == "AUTO" else {}


async def resize(ctx: Context, server: Json, flavor: str) -> Json:
    if server["flavor"]["id"] == flavor:
        return server
    id = server["id"]
    await api.act(ctx.cloud, id, "resize", {"flavorRef": flavor} | _disk_config(server))
    server = await api.confirmed(ctx, await api.wait(ctx, id, "be resized"))
    api.require_status(server, "ACTIVE", "SHUTOFF")
    if server["flavor"]["id"] != flavor:
        raise ResourceFailed(
            f"Nova did not resize server {id}, which has the flavor that it had",
            hint=f"`openstack server event list {id}` gives the reason, such as no host with room.",
        )
    return server


async def needs_image(ctx: Context, server: Json, before: Properties, spec: Properties) -> bool:
    """Whether to rebuild.

    The same image needs it only if the server's snapshot is restored again.
    """
    if not server["image"] or server["image"]["id"] != spec["image"]:
        return bool(server["image"])
    again = before["image"] == spec["image"]
    image = await ctx.cloud.get(IMAGES, spec["image"]) if again else None
    return image is not None and image.get("instance_uuid") == server["id"]


async def rebuild(ctx: Context, server: Json, spec: Properties, user_data: str | None) -> None:
    """If `user_data` is None, the server keeps its current user data."""
    body = {"imageRef": spec["image"]} | present(adminPass=spec["admin_pass"])
    body |= _disk_config(server)
    if spec["image_update_policy"] == "REBUILD_PRESERVE_EPHEMERAL":
        body["preserve_ephemeral"] = True
    booted_with = ctx.data.get("user_data")
    if user_data is None:
        body |= present(personality=server_boot.files(spec))
    else:
        body["user_data"] = server_boot.encoded(user_data) or None
        ctx.data["user_data"] = "unknown"
    try:
        await api.act(
            ctx.cloud, server["id"], "rebuild", body, "2.57" if "user_data" in body else "2.46"
        )
    except CloudError as error:
        if not isinstance(error, Unsure):
            ctx.data["user_data"] = booted_with
        raise
    if user_data is not None:
        ctx.data["user_data"] = digest(spec)
    api.require_status(await api.wait(ctx, server["id"], "be rebuilt"), "ACTIVE", "SHUTOFF")
