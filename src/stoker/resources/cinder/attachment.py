"""OS::Cinder::VolumeAttachment.

As in Heat, its physical ID is the volume's. The link itself is a part, whose ID names both ends.
"""

from collections.abc import Iterator, Set
from typing import ClassVar

from stoker.model.cloud import Json
from stoker.model.errors import Blocker
from stoker.model.facts import Claim, Fact, Peers
from stoker.model.instance import Intent
from stoker.model.resource import Context, Harm, Health, Impact, ResourceType
from stoker.model.values import Properties, Value
from stoker.resources import ordering
from stoker.resources.cinder import api, attached_servers, attaching
from stoker.resources.cinder.removal import link_id
from stoker.resources.nova import api as nova

_LINK = "link"
_JUST_READ = "server"
"""The key in `Context.memo` that caches the server, for the `find` that `make` calls first."""


class VolumeAttachment(ResourceType):
    service = api.STORAGE
    harms = frozenset({Harm.DOWNTIME})
    property_names: ClassVar[dict[str, str]] = {
        "server": "instance_uuid",
        "volume": "volume_id",
        "device": "mountpoint",
    }

    def ends(self, properties: Properties) -> Json:
        return {end: properties[name] or None for end, name in self.property_names.items()}

    def provides(self, reference: Value, properties: Properties, peers: Peers) -> Iterator[Fact]:
        yield ordering.volumes_of(self.ends(properties)["server"])

    def claims(self, properties: Properties, peers: Peers) -> Iterator[Claim]:
        ends = self.ends(properties)
        yield api.use_of(ends["volume"], peers)
        yield Claim("attachment of the volume", ends["server"], ends["volume"])
        if ends["device"]:
            yield Claim("device", ends["server"], ends["device"])

    def link_ends(self, properties: Properties) -> Value:
        ends = self.ends(properties)
        return [ends["server"], ends["volume"]]

    def lock(self, properties: Properties, peers: Peers) -> str | None:
        """One attachment per server at a time, since each may have to resume a suspended server."""
        return str(self.ends(properties)["server"])

    def impact(self, before: Properties, after: Properties, changed: Set[str]) -> Impact:
        return Impact(super().impact(before, after, changed).replace, harms=self.harms)

    def predict_reference(self, properties: Properties) -> Value:
        return self.ends(properties)["volume"]

    async def attribute(self, ctx: Context, name: str) -> Value:
        ends = self.ends(ctx.properties)
        path = f"/servers/{ends['server']}/os-volume_attachments/{ends['volume']}"
        return (await ctx.cloud.request(nova.COMPUTE, "GET", path)).json["volumeAttachment"]

    async def health(self, ctx: Context) -> Health:
        """An update interrupted after detaching counts as healthy, so it can resume."""
        ends = await self._observed_ends(ctx)
        there = ctx.data.get("moving") or (
            ends["server"] and await attached_servers.holding(ctx, ends["server"], ends["volume"])
        )
        return Health.HEALTHY if there else Health.MISSING

    async def observe(self, ctx: Context) -> Properties:
        ends = await self._observed_ends(ctx)
        return {name: ends[end] for end, name in self.property_names.items()}

    def wanted(self, ctx: Context) -> Properties:
        """An attachment with other ends is missing, and a hypervisor may choose another device."""
        return {}

    async def _observed_ends(self, ctx: Context) -> Json:
        """Given only the volume's ID, these are the ends of the volume's first attachment."""
        if (ends := self._joined(ctx))["server"]:
            return ends
        volume = await ctx.cloud.get(api.VOLUMES, str(ctx.physical_id)) or {}
        held: Json = next(iter(volume.get("attachments", ())), {})
        return {
            "server": held.get("server_id"),
            "volume": ctx.physical_id,
            "device": held.get("device"),
        }

    async def blockers(self, ctx: Context) -> list[Blocker]:
        ends = self._joined(ctx)
        server = await attached_servers.holding(ctx, ends["server"], ends["volume"])
        return nova.lock_on(server) if server and not ctx.peer(server["id"]) else []

    async def find(self, ctx: Context, intent: Intent) -> list[str]:
        id, volume = intent.hint["server"], intent.hint["volume"]
        server = ctx.memo.pop(_JUST_READ, None) or await ctx.cloud.get(nova.SERVERS, id)
        return [link_id(id, volume)] if attached_servers.holds(server, volume) else []

    async def create(self, ctx: Context) -> None:
        ends = self.ends(ctx.properties)
        server, volume = ends["server"], ends["volume"]
        if (earlier := ctx.parts.get(_LINK)) and earlier.id:
            if earlier.hint != ends:
                await attaching.detach(ctx, earlier.hint["server"], earlier.hint["volume"])
            if earlier.hint != ends or not await self.find(ctx, earlier):
                ctx.forget(_LINK)

        async def send(_: Intent) -> str:
            await attaching.send(ctx, server, volume, ends["device"])
            return link_id(server, volume)

        async with attaching.ready_for_volume(ctx, server, volume) as seen:
            if (
                _LINK not in ctx.parts
                and seen
                and seen["status"] == "ACTIVE"
                and nova.is_idle(seen)
            ):
                ctx.memo[_JUST_READ] = seen
            await ctx.make(send, part=_LINK, hint=ends, natural=True)
            if ctx.parts[_LINK].hint == ends:
                ctx.identify(volume)
                await attaching.settle(ctx, server, volume)
                return
        # An earlier attempt's request has only now taken effect, so start again.
        await self.create(ctx)

    async def update(self, ctx: Context, changed: Set[str]) -> None:
        if _LINK not in ctx.parts and not ctx.data.get("moving"):
            old = self.ends(ctx.before)
            await attaching.detach(ctx, old["server"], old["volume"])
        ctx.data["moving"] = True
        await self.create(ctx)
        del ctx.data["moving"]

    async def delete(self, ctx: Context) -> None:
        link = ctx.parts.get(_LINK)
        if link.id if link else ctx.physical_id and not ctx.data.get("moving"):
            ends = self._joined(ctx)
            await attaching.detach(ctx, ends["server"], ends["volume"])

    async def discard(self, ctx: Context, intent: Intent, id: str) -> None:
        await attaching.detach(ctx, intent.hint["server"], intent.hint["volume"])

    def _joined(self, ctx: Context) -> Json:
        """The linked server and volume. An adopted attachment has only its properties."""
        return ctx.parts[_LINK].hint if _LINK in ctx.parts else self.ends(ctx.properties)
