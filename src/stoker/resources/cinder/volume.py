"""OS::Cinder::Volume. It holds data, so it counts as broken only if it never became usable."""

import json
from collections.abc import AsyncIterator, Iterator, Mapping, Set
from contextlib import asynccontextmanager
from functools import partial
from typing import ClassVar

from stoker.model.cloud import Collection, Json, Query
from stoker.model.diagnostics import PropertyIssue
from stoker.model.errors import Blocker, Refused, ResourceFailed
from stoker.model.facts import Need, Peer, Peers
from stoker.model.instance import Intent
from stoker.model.resource import LAST_READ, Context, Harm, Health, Impact
from stoker.model.shell import shell_option
from stoker.model.values import Properties, Unknown, Value
from stoker.resources import backup_on_delete, copies, shared_entries
from stoker.resources.bodies import as_texts, present
from stoker.resources.cinder import api, attach_waits, attached_servers, attaching, removal
from stoker.resources.nova import api as nova
from stoker.resources.removals import no_default
from stoker.resources.rest import RestType, gone_error

_SOURCES = ("image", "snapshot_id", "source_volid", "backup_id")
_NEED_A_HOST = ("size", "volume_type", "read_only", "backup_id")
_ADMINS_METADATA = ("readonly", "attached_mode")
"""Cinder shows these among a volume's metadata, but keeps them elsewhere."""
_CANNOT_SHRINK = "Cinder cannot shrink a volume, and this one has {} GB"


class Volume(RestType):
    collection = api.VOLUMES
    fields = {
        "image": "imageRef",
        "display_name": "name",
        "display_description": "description",
        "metadata_values": "metadata",
        "attachments_list": "attachments",
    }
    unsent = {"scheduler_hints", "read_only", "multiattach"}
    labels = {"metadata"}
    named_as: ClassVar[tuple[str, str] | None] = ("volume", "name")
    harms = frozenset({Harm.DATA_LOSS, Harm.DOWNTIME})
    ready = {*api.USABLE, *api.ATTACHING_OR_DETACHING}
    failed = {"error", "error_restoring", "error_deleting", "error_extending"}

    def to_spec(self, properties: Properties) -> Properties:
        """The properties under OS::Cinder::Volume's names."""
        return properties

    def check(self, properties: Properties) -> Iterator[PropertyIssue]:
        named = [name for name in _SOURCES if properties[name]]
        certain = [n for n in named if not isinstance(properties[n], Unknown)]
        if len(certain) > 1:
            yield PropertyIssue(
                f"a volume cannot be made from both {certain[0]} and {certain[1]}", certain[1]
            )
        if properties["size"] is None and named in ([], ["image"]):
            yield PropertyIssue(
                "a volume needs a size, unless it copies a snapshot, volume or backup", "size"
            )
        if properties["multiattach"] is True:
            advice = "give a volume_type that allows it"
            yield PropertyIssue("multiattach has no effect", "multiattach", advice, "warning")

    def needs(self, properties: Properties, peers: Peers) -> Iterator[Need]:
        if volume_type := self.to_spec(properties)["volume_type"]:
            yield Need(api.type_ready(volume_type), "a volume needs its type's encryption and QoS")

    def let_go(self, properties: Properties, other: Peer) -> Properties | None:
        """The volume's source can be deleted, but its volume type cannot."""
        return None if other.kind.endswith("VolumeType") else properties

    def impact(self, before: Properties, after: Properties, changed: Set[str]) -> Impact:
        restores = changed & {"backup_id"} if after.get("backup_id") else set()
        harms = self.harms if restores else {Harm.DOWNTIME} if "read_only" in changed else set()
        attributes = {name for name, field in self.fields.items() if field in changed}
        attributes |= {"metadata", "metadata_values"} if "read_only" in changed else set()
        return Impact(super().impact(before, after, changed).replace, restores, harms, attributes)

    # Reading.

    async def attribute(self, ctx: Context, name: str) -> Value:
        """Heat returns most attributes as strings."""
        value = await super().attribute(ctx, name)
        if name == "metadata":
            return json.dumps(value)
        return (
            value if name in ("show", "multiattach", *self.fields) or value is None else str(value)
        )

    async def health(self, ctx: Context) -> Health:
        volume = await self.read(ctx)
        if volume is None or volume["status"] == "deleting":
            return Health.MISSING
        failed_to_create = ctx.data.get("creating") and volume["status"] in self.failed
        return Health.BROKEN if failed_to_create else Health.HEALTHY

    async def preflight(self, ctx: Context) -> list[PropertyIssue]:
        spec, before = self.to_spec(ctx.properties), self.to_spec(ctx.before)
        if spec["backup_id"] and not await ctx.cloud.supports(api.STORAGE, "3.47"):
            return [PropertyIssue("this Cinder is too old to make a volume from a backup")]
        if before["volume_type"] and not spec["volume_type"] and ctx.physical_id:
            # A new volume takes its type from its source, its image or the cloud's settings.
            default = await ctx.cloud.request(api.STORAGE, "GET", "/types/default")
            if before["volume_type"] != default.json["volume_type"]["id"] and not ctx.reverting:
                return [no_default(ctx, "volume_type", "volume_type")]
        changed = [n for n in _NEED_A_HOST if spec[n] not in (None, before[n])]
        if not (ctx.physical_id and changed and (volume := await self.read(ctx))):
            return []
        size, held = spec["size"], volume["size"]
        if "size" in changed and isinstance(size, int) and size < held:
            if ctx.reverting:
                return [
                    PropertyIssue(_CANNOT_SHRINK.format(held), "size", "it stays so", "warning")
                ]
            return [_cannot_shrink(held)]
        if shelved := await _shelved_holder(ctx, volume):
            reason = f"while the shelved server {shelved} holds the volume"
            advice = f"run `openstack server unshelve {shelved}` first"
            return [
                PropertyIssue(f"Cinder cannot change {name} {reason}", name, advice)
                for name in changed
                if spec[name] != volume.get(name)
            ]
        flips = "read_only" in changed and spec["read_only"] != _is_read_only(volume)
        if flips and (foreign := _foreign_servers(ctx, volume)):
            message = f"the change would detach the volume from server {foreign[0]}"
            advice = f"run `openstack server remove volume {foreign[0]} {volume['id']}` first"
            return [PropertyIssue(f"{message}, which is not this stack's", "read_only", advice)]
        return []

    async def quota_usage(self, ctx: Context) -> Mapping[tuple[str, str], int]:
        size = self.to_spec(ctx.properties)["size"]
        return {
            (api.STORAGE, "volumes"): 1,
            (api.STORAGE, "gigabytes"): size if isinstance(size, int) else 0,
        }

    async def observe(self, ctx: Context) -> Properties:
        live, volume = await super().observe(ctx), await self.current(ctx)
        live["metadata"] = {
            k: v for k, v in volume["metadata"].items() if k not in _ADMINS_METADATA
        }
        live["read_only"] = _is_read_only(volume)
        if ctx.properties["volume_type"] or volume.get("volume_type_id"):
            live["volume_type"] = await _type_of(ctx, volume)
        # A copy, or a restored volume, shows the image of its source.
        is_copy = live.get("snapshot_id") or live.get("source_volid") or ctx.properties["backup_id"]
        if not is_copy and "volume_image_metadata" in volume:
            live |= present(image=volume["volume_image_metadata"].get("image_id"))
        return live

    def wanted(self, ctx: Context) -> Properties:
        spec = ctx.properties
        metadata = {
            k: v for k, v in as_texts(spec["metadata"]).items() if k not in _ADMINS_METADATA
        }
        given = present(**super().wanted(ctx), read_only=spec["read_only"])
        return {"description": ""} | given | {"metadata": metadata}

    def obstacle(self, ctx: Context, name: str, actual: Value) -> PropertyIssue | None:
        if name == "size" and ctx.properties[name] < actual:
            return _cannot_shrink(actual)
        return super().obstacle(ctx, name, actual)

    async def blockers(self, ctx: Context) -> list[Blocker]:
        volume = await self.read(ctx) if ctx.physical_id else None
        return await removal.blockers(ctx, volume) if volume else []

    async def find(self, ctx: Context, intent: Intent) -> list[str]:
        if intent.part == backup_on_delete.PART:
            return await backup_on_delete.find(ctx, api.BACKUPS, intent)
        return await super().find(ctx, intent)

    def mark_query(self, mark: str) -> Query:
        """Cinder refuses a filter on the description."""
        return {}

    # Writing.

    async def create_body(self, ctx: Context) -> Json:
        spec = self.to_spec(ctx.properties)
        sent = {self.fields.get(name, name): spec[name] for name in spec if name not in self.unsent}
        sent |= {"imageRef": spec.get("image"), "metadata": as_texts(spec["metadata"])}
        return present(**sent)

    async def send(self, ctx: Context, method: str, body: Json, id: str | None = None) -> Json:
        hints = self.to_spec(ctx.properties)["scheduler_hints"]
        if id or not hints:
            return await super().send(ctx, method, body, id)
        request = {"volume": body, "OS-SCH-HNT:scheduler_hints": hints}
        version = self.collection.microversion
        reply = await ctx.cloud.request(
            api.STORAGE, "POST", "/volumes", json=request, microversion=version
        )
        return dict(reply.json["volume"])

    async def make(self, ctx: Context, body: Json) -> str:
        if not ctx.physical_id:
            ctx.data["creating"] = True
        return await super().make(ctx, body)

    async def follow_up(self, ctx: Context, changed: Set[str] | None) -> None:
        ctx.data.pop("creating", None)
        if self.to_spec(ctx.properties)["read_only"]:
            await api.act(ctx.cloud, self.object_id(ctx), "os-update_readonly_flag", readonly=True)
            ctx.memo.pop(LAST_READ, None)

    async def update(self, ctx: Context, changed: Set[str]) -> None:
        spec, volume = ctx.properties, await self._at_rest(ctx)
        size = spec["size"] if "size" in changed and spec["size"] else volume["size"]
        # An interrupted update may have grown the volume past the template's size.
        if size < volume["size"] and size != ctx.before["size"] and not ctx.reverting:
            raise Refused(_CANNOT_SHRINK.format(volume["size"]), hint="Give that as its size.")
        ours = shared_entries.written(ctx, "metadata")
        others = {k: v for k, v in volume["metadata"].items() if k not in _ADMINS_METADATA}
        labels = {
            "name": spec["name"] or ctx.generated_name,
            "description": spec["description"] or "",
            "metadata": shared_entries.merged_map(others, ours, as_texts(spec["metadata"])),
        }
        if labels := {name: value for name, value in labels.items() if name in changed}:
            await self.send(ctx, "PUT", labels, volume["id"])
        if "volume_type" in changed and spec["volume_type"]:
            await self._retype(ctx, volume, spec["volume_type"])
        if size > volume["size"]:
            await api.act(ctx.cloud, volume["id"], "os-extend", new_size=size)
            if (await self._at_rest(ctx))["size"] < size:
                raise ResourceFailed(f"Cinder did not extend volume {volume['id']}")
        restores = "backup_id" in changed and spec["backup_id"]
        flips = "read_only" in changed and bool(spec["read_only"]) != _is_read_only(volume)
        if restores or flips or "holders" in ctx.data:
            async with _detached(ctx, volume):
                if restores:
                    path, body = (
                        f"/backups/{spec['backup_id']}/restore",
                        {"volume_id": volume["id"]},
                    )
                    await ctx.cloud.request(api.STORAGE, "POST", path, json={"restore": body})
                    await self._at_rest(ctx)
                if flips:
                    flag = bool(spec["read_only"])
                    await api.act(ctx.cloud, volume["id"], "os-update_readonly_flag", readonly=flag)

    async def _at_rest(self, ctx: Context) -> Json:
        ctx.memo.pop(LAST_READ, None)
        volume = await attach_waits.settled(ctx, id := self.object_id(ctx))
        if volume is None:
            raise gone_error(f"volume {id}")
        if volume["status"] not in api.USABLE and not await _shelved_holder(ctx, volume):
            raise ResourceFailed(
                f"volume {id} is {volume['status']}, and is kept for the data on it",
                hint="Have an admin reset its state, or use "
                f"`stoker up {shell_option('--replace', ctx.path)}`.",
            )
        return volume

    async def _retype(self, ctx: Context, volume: Json, wanted: str) -> None:
        if await _type_of(ctx, volume) == wanted:
            return
        await api.act(
            ctx.cloud, volume["id"], "os-retype", new_type=wanted, migration_policy="never"
        )
        if await _type_of(ctx, await self._at_rest(ctx)) != wanted:
            raise ResourceFailed(
                f"Cinder did not change the type of volume {volume['id']}",
                hint="It may have to move: see `openstack volume set --retype-policy on-demand`.",
            )

    async def remove(self, ctx: Context, collection: Collection, id: str) -> None:
        # After a failed create or delete, the volume may be in any state.
        is_suspect = "creating" in ctx.data or "deleting" in ctx.data
        ctx.data["deleting"] = True
        await (removal.remove if is_suspect else removal.remove_unread)(ctx, id)

    async def discard(self, ctx: Context, intent: Intent, id: str) -> None:
        if intent.part == backup_on_delete.PART:
            await backup_on_delete.discard(ctx, api.BACKUPS, id)
        else:
            await removal.remove(ctx, id)

    async def snapshot(self, ctx: Context, name: str) -> Properties | None:
        if "backup_id" not in self.schema.properties:
            return None
        send = partial(_send_backup, ctx, (await self._at_rest(ctx))["id"], name)
        id = await copies.make(ctx, api.BACKUPS, name, send, ready="available", failed={"error"})
        return {"backup_id": id}

    async def delete_snapshot(self, ctx: Context, name: str) -> None:
        await copies.delete(ctx, api.BACKUPS, name)

    async def back_up(self, ctx: Context) -> None:
        volume = await attach_waits.settled(ctx, id := self.object_id(ctx))
        if volume is None:
            return
        send = partial(_send_backup, ctx, id)
        await backup_on_delete.keep(ctx, api.BACKUPS, send, ready="available", failed={"error"})


async def _send_backup(ctx: Context, id: str, name: str) -> str:
    body = {"backup": {"volume_id": id, "name": name, "force": True}}
    reply = await ctx.cloud.request(api.STORAGE, "POST", "/backups", json=body)
    return str(reply.json["backup"]["id"])


@asynccontextmanager
async def _detached(ctx: Context, volume: Json) -> AsyncIterator[None]:
    """Detach a volume from its servers temporarily. The servers are recorded in case of a crash."""
    if await attached_servers.outside_nova(ctx, volume):
        raise Refused(
            f"volume {volume['id']} is attached to a host or a container",
            hint="Detach it there first.",
        )
    id, devices = volume["id"], ctx.data.setdefault("holders", {})
    devices |= {
        attachment["server_id"]: attachment["device"] for attachment in volume["attachments"]
    }
    for server_id in devices:
        await attaching.detach(ctx, server_id, id)
    yield
    for server_id, device in devices.items():
        await attaching.attach(ctx, server_id, id, device)
    del ctx.data["holders"]


def _cannot_shrink(size: int) -> PropertyIssue:
    advice = f"put {size} in the template, or give the resource a new name to get an empty volume"
    return PropertyIssue(_CANNOT_SHRINK.format(size), "size", advice)


async def _shelved_holder(ctx: Context, volume: Json) -> str | None:
    """The ID of the shelved server that the volume is reserved for."""
    servers = await attached_servers.servers(ctx, volume) if volume["status"] == "reserved" else []
    return next((server["id"] for server in servers if nova.is_offloaded(server)), None)


def _foreign_servers(ctx: Context, volume: Json) -> list[str]:
    """The attached servers that are not the stack's, and that the stack did not attach."""
    attachments = ctx.peers.having("OS::Cinder::VolumeAttachment", "volume_id", volume["id"])
    own = {attachment.properties["instance_uuid"] for attachment in attachments}
    return [
        id
        for id in attached_servers.attached_to(volume)
        if id and id not in own and not ctx.peer(id)
    ]


def _is_read_only(volume: Json) -> bool:
    return bool(volume["metadata"].get("readonly") == "True")


async def _type_of(ctx: Context, volume: Json) -> str:
    """Before 3.63, a volume shows only the name of its type."""
    return volume.get("volume_type_id") or await ctx.lookup("volume_type", volume["volume_type"])
