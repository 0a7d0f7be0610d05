"""OS::Cinder::EncryptedVolumeType. As in Heat, its physical ID is the volume type's."""

from collections.abc import Iterator, Set
from contextlib import suppress

from stoker.model.cloud import Json
from stoker.model.errors import Blocker, Gone
from stoker.model.facts import Claim, Fact, Peers
from stoker.model.resource import Context
from stoker.model.values import Properties, Value
from stoker.resources.bodies import present
from stoker.resources.cinder import api
from stoker.resources.cinder.volume_type import volumes_of_type
from stoker.resources.link import LinkType

_SETTINGS = ("provider", "control_location", "cipher", "key_size")


class EncryptedVolumeType(LinkType):
    service = api.STORAGE
    noun = "encryption"
    key_properties = ("volume_type",)

    def provides(self, reference: Value, properties: Properties, peers: Peers) -> Iterator[Fact]:
        yield api.type_ready(properties["volume_type"])

    def claims(self, properties: Properties, peers: Peers) -> Iterator[Claim]:
        yield Claim("encryption", properties["volume_type"])

    def link_ends(self, properties: Properties) -> Value:
        return [properties["volume_type"]]

    async def attribute(self, ctx: Context, name: str) -> Value:
        return await _read(ctx, self.key(ctx))

    async def observe(self, ctx: Context) -> Properties:
        held = await _read(ctx, self.key(ctx))
        return await super().observe(ctx) | {name: held[name] for name in _SETTINGS}

    def wanted(self, ctx: Context) -> Properties:
        return {name: ctx.properties[name] for name in _SETTINGS}

    async def blockers(self, ctx: Context) -> list[Blocker]:
        return await volumes_of_type(ctx, ctx.properties["volume_type"])

    async def locate(self, ctx: Context, key: Json) -> str | None:
        return key["volume_type"] if await _read(ctx, key) else None

    async def join(self, ctx: Context) -> str:
        body = {"encryption": present(**{name: ctx.properties[name] for name in _SETTINGS})}
        await ctx.cloud.request(api.STORAGE, "POST", _path(self.key(ctx)), json=body)
        return str(ctx.properties["volume_type"])

    async def update(self, ctx: Context, changed: Set[str]) -> None:
        body = {"encryption": {name: ctx.properties[name] for name in _SETTINGS}}
        await ctx.cloud.request(api.STORAGE, "PUT", f"{_path(self.key(ctx))}/provider", json=body)

    async def sever(self, ctx: Context, key: Json) -> None:
        await ctx.cloud.request(api.STORAGE, "DELETE", f"{_path(key)}/provider")


def _path(key: Json) -> str:
    return f"/types/{key['volume_type']}/encryption"


async def _read(ctx: Context, key: Json) -> Json:
    with suppress(Gone):
        return dict((await ctx.cloud.request(api.STORAGE, "GET", _path(key))).json)
    return {}
