"""OS::Nova::Server. Its lifecycle is in `server_base`, shared with AWS::EC2::Instance."""

from collections.abc import Iterator, Mapping

from stoker.guests import agent
from stoker.model.diagnostics import PropertyIssue
from stoker.model.errors import ResourceFailed
from stoker.model.resource import Context
from stoker.model.values import Properties, Value
from stoker.resources import copies
from stoker.resources.glance.api import IMAGES
from stoker.resources.nova import (
    api,
    server_attributes,
    server_boot,
    server_disks,
    server_kept_ports,
    server_nics,
    server_ports,
)
from stoker.resources.nova.server_base import ServerBase


class Server(ServerBase):
    keeps_added_entries = {"networks", "tags"}
    fields = {"instance_name": "OS-EXT-SRV-ATTR:instance_name"}
    labels = {"metadata"}
    updates_metadata = True

    def check(self, properties: Properties) -> Iterator[PropertyIssue]:
        yield from server_nics.check(properties)
        yield from server_disks.check(properties)
        text = properties["user_data"]
        if isinstance(text, str) and (size := len(text.encode())) > server_boot.MOST_USER_DATA:
            yield PropertyIssue(server_boot.too_long(size), "user_data", "have it fetch the rest")
        if properties["user_data_format"] == "HEAT_CFNTOOLS":
            yield from agent.check_cfn_user_data(properties, "user_data")
        for name in ("admin_user", "reservation_id"):
            if properties[name]:
                yield PropertyIssue(f"{name} has no effect", name, "take it out", "warning")
        for tag in properties["tags"] if isinstance(properties["tags"], list) else ():
            if isinstance(tag, str) and (not 0 < len(tag) <= 60 or "," in tag or "/" in tag):
                yield PropertyIssue("a tag has 1 to 60 characters, and no comma or slash", "tags")

    def overridden(self, properties: Properties) -> Properties:
        return server_nics.overridden(properties, self.schema.properties["networks"])

    def predict(self, properties: Properties) -> Mapping[str, Value]:
        return {"name": properties["name"]} if properties["name"] else {}

    async def preflight(self, ctx: Context) -> list[PropertyIssue]:
        issues = [*await super().preflight(ctx), *await agent.preflight(ctx)]
        return [*issues, *server_kept_ports.detach_issues(ctx)]

    async def user_data(self, ctx: Context) -> str:
        return await agent.user_data(ctx)

    async def connect(self, ctx: Context) -> None:
        await agent.connect(ctx)

    def matches(self, ctx: Context, name: str, wanted: Value, actual: Value) -> bool:
        """A restored image is not drift. Otherwise a repair would erase the disk."""
        restored = ctx.data.get(copies.RESTORED, {}).get("image")
        is_restored = name == "image" and restored is not None and actual == restored
        return is_restored or super().matches(ctx, name, wanted, actual)

    async def snapshot(self, ctx: Context, name: str) -> Properties | None:
        """A server that boots from a volume has no disk of its own to snapshot."""
        server = await api.idle(ctx, await self.current(ctx, fresh=True))
        if not server["image"]:
            made = server_disks.volumes_made(ctx.properties)
            if any(device["boot_index"] == 0 for device in made):
                raise ResourceFailed(
                    "it boots from a volume that Nova made, of which a snapshot can keep no copy",
                    hint="Back that volume up with Cinder, or boot from an OS::Cinder::Volume.",
                )
            return None

        async def send() -> str:
            made = await api.act(ctx.cloud, server["id"], "createImage", {"name": name})
            await api.wait(ctx, server["id"], "finish its snapshot")
            return str(made["image_id"])

        failed = server_boot.FAILED_SNAPSHOT
        return {"image": await copies.make(ctx, IMAGES, name, send, ready="active", failed=failed)}

    async def delete_snapshot(self, ctx: Context, name: str) -> None:
        await copies.delete(ctx, IMAGES, name)

    async def attribute(self, ctx: Context, name: str) -> Value:
        if name == "os_collect_config":
            return agent.collect_config(ctx)
        if name == "console_urls":
            return await server_attributes.console_urls(ctx.cloud, self.object_id(ctx))
        if name not in ("first_address", "addresses", "networks"):
            return await super().attribute(ctx, name)
        ports = await server_ports.with_addresses(ctx, ctx.properties)
        if name == "first_address":
            return next(iter(server_attributes.fixed_addresses(ports)), "")
        found = await server_attributes.addresses(ctx.cloud, ports, in_full=name == "addresses")
        if name == "addresses":
            return found
        return {network: [address["addr"] for address in held] for network, held in found.items()}
