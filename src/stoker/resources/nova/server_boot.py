"""The request that creates a server, finding the server again, and deleting it."""

import base64
import re
from collections.abc import Sequence
from contextlib import suppress

from stoker.model.cloud import Json
from stoker.model.errors import Gone, InUse, Invalid, Refused, ResourceFailed
from stoker.model.instance import Intent
from stoker.model.resource import Context
from stoker.model.values import Properties
from stoker.resources.bodies import as_texts, present
from stoker.resources.cinder import api as cinder
from stoker.resources.cinder import removal
from stoker.resources.nova import api, server_disks, server_kept_volumes, server_nics

MARK = "stoker:mark"
"""The metadata key that marks a server with a user-given name, until its ID is recorded."""

FAILED_SNAPSHOT = frozenset({"queued", "killed", "deleted"})
"""An image that is still empty after the server's snapshot task will never get its data."""

MOST_USER_DATA = 65535 // 4 * 3
"""In bytes, before base64."""


def too_long(size: int) -> str:
    return f"the user data is {size:,} bytes long, and Nova takes {MOST_USER_DATA:,}"


def encoded(text: str) -> str:
    if len(raw := text.encode()) > MOST_USER_DATA:
        raise Refused(too_long(len(raw)), hint="Shorten it, or have it fetch the rest.")
    return base64.b64encode(raw).decode()


def files(properties: Properties) -> list[Json]:
    return [
        {"path": path, "contents": base64.b64encode(str(text or "").encode()).decode()}
        for path, text in (properties.get("personality") or {}).items()
    ]


async def send(ctx: Context, spec: Properties, networks: Sequence[Json], user_data: str) -> str:
    name, mappings = spec["name"] or ctx.generated_name, server_disks.for_nova(spec)
    for mapping in mappings:
        if mapping["source_type"] == "volume":
            asked = mapping["delete_on_termination"]
            mapping["delete_on_termination"] = await server_disks.may_delete(
                ctx, mapping["uuid"], asked
            )
    nova_makes_ports = server_nics.is_automatic(spec) or any(
        "uuid" in network for network in networks
    )
    groups = spec["security_groups"] if nova_makes_ports else None
    fields = {"name": name, "flavorRef": spec["flavor"], "imageRef": ""} | present(
        imageRef=None if server_disks.boots_from_volume(spec) else spec["image"],
        block_device_mapping_v2=mappings,
        metadata=as_texts(spec["metadata"]) | ({MARK: ctx.mark} if spec["name"] else {}),
        security_groups=[{"name": group} for group in dict.fromkeys(groups or ())],
        key_name=spec["key_name"],
        availability_zone=spec["availability_zone"],
        config_drive=spec["config_drive"],
        adminPass=spec["admin_pass"],
        personality=files(spec),
        user_data=user_data,
        **{"OS-DCF:diskConfig": spec["diskConfig"]},
    )
    # Only before 2.37 may `networks` be left out, and only before 2.57 may files be injected.
    version = "2.36" if not (spec["networks"] or mappings) else "2.56" if files(spec) else "2.67"
    if version != "2.36":
        fields["networks"] = networks or ("auto" if server_nics.is_automatic(spec) else "none")
        if spec["tags"] and await ctx.cloud.supports(api.COMPUTE, "2.52"):
            fields["tags"] = sorted(set(spec["tags"]))
    body: Json = {"server": fields}
    if hints := {k: v for k, v in (spec["scheduler_hints"] or {}).items() if v not in (None, "")}:
        if (group := hints.get("group")) and not ctx.peer(group):
            hints["group"] = await ctx.lookup("server_group", group)
        body["os:scheduler_hints"] = hints
    reply = await ctx.cloud.request(
        api.COMPUTE, "POST", "/servers", json=body, microversion=version
    )
    return str(reply.json["server"]["id"])


async def find(ctx: Context, intent: Intent) -> list[str]:
    """A working server is listed before a duplicate that failed to get the ports."""
    name = intent.hint["name"]
    # Nova treats the name as a regular expression, in the dialect of its database.
    listed = await ctx.cloud.list(api.SERVERS, {"name": re.sub(r"[^A-Za-z0-9_-]+", ".+", name)})
    ours = [
        server
        for server in listed
        if server["status"] != "DELETED"
        and (server["name"] == ctx.generated_name or server["metadata"].get(MARK) == ctx.mark)
    ]
    ours.sort(key=lambda each: (each["status"] == "ERROR", each["created"]))
    return [server["id"] for server in ours]


async def remove(ctx: Context, id: str, spec: Properties, *, unused: bool) -> None:
    """Delete a server permanently. If it is `unused`, also delete the volumes that Nova created."""
    if server := await ctx.cloud.get(api.SERVERS, id):
        if server.get("locked"):
            raise InUse(f"server {id} is locked")
        named = server_disks.volumes_named(spec)
        made = [volume for volume in server[api.VOLUMES_HELD] if volume["id"] not in named]
        to_delete = [
            volume["id"] for volume in made if unused or volume.get("delete_on_termination")
        ]
        if to_delete := [each for each in to_delete if not server_kept_volumes.is_kept(ctx, each)]:
            ctx.data["doomed"] = sorted({*ctx.data.get("doomed", ()), *to_delete})
        with suppress(Gone):
            await server_kept_volumes.keep_volumes(ctx, server, spec)
            await destroy(ctx, server)
    for volume in ctx.data.get("doomed", ()):
        # Nova, too, leaves a volume that has snapshots.
        if not await cinder.snapshots_of(ctx.cloud, volume):
            await removal.remove(ctx, volume)
    ctx.data.pop("doomed", None)


async def remove_unread(ctx: Context, id: str) -> bool:
    """Delete a server with no volumes without reading it first. False if it must be read."""
    if not api.enforces_locks(ctx.cloud):
        return False
    with suppress(Gone):
        try:
            await ctx.cloud.request(api.COMPUTE, "DELETE", f"/servers/{id}")
        except Invalid:
            return False
        await _finish(ctx, id, await _gone_or(ctx, id, "SOFT_DELETED"))
    return True


async def destroy(ctx: Context, server: Json) -> None:
    id = server["id"]
    if server["status"] not in api.DELETED and server.get(api.TASK) != "deleting":
        await ctx.cloud.request(api.COMPUTE, "DELETE", f"/servers/{id}")
    left = server if server["status"] == "SOFT_DELETED" else await _gone_or(ctx, id, "SOFT_DELETED")
    await _finish(ctx, id, left)


async def _finish(ctx: Context, id: str, left: Json | None) -> None:
    """A soft-deleted server keeps its ports and volumes, so force the deletion."""
    if left and left["status"] == "SOFT_DELETED":
        await api.act(ctx.cloud, id, "forceDelete")
        left = await _gone_or(ctx, id)
    if left:
        raise ResourceFailed(f"server {id} could not be deleted{api.fault_of(left)}")


async def _gone_or(ctx: Context, id: str, *statuses: str) -> Json | None:
    def done(now: Json | None) -> bool:
        return now is None or (now["status"] in ("ERROR", *statuses) and not now.get(api.TASK))

    ctx.waiting(awaited := f"server {id} to be deleted")
    return await ctx.cloud.watch(api.SERVERS, id, done, awaited)
