"""The server lifecycle that OS::Nova::Server and AWS::EC2::Instance share.

A subclass converts its properties to a server spec, which has OS::Nova::Server's property names.
"""

from collections.abc import Iterable, Iterator, Mapping, Set
from functools import partial
from typing import ClassVar

from stoker.guests import agent
from stoker.model.cloud import Json
from stoker.model.diagnostics import PropertyIssue
from stoker.model.errors import Blocker
from stoker.model.facts import Claim, Fact, Need, Peer, Peers
from stoker.model.instance import Instance, Intent
from stoker.model.resource import (
    LAST_READ,
    Context,
    DataKind,
    Deletion,
    Difference,
    Harm,
    Health,
    Impact,
    cannot_update,
)
from stoker.model.values import Properties, Value, leaves, same
from stoker.resources import backup_on_delete, ordering
from stoker.resources.cinder import attach_waits, attaching
from stoker.resources.cinder.api import STORAGE, use_of
from stoker.resources.glance.api import IMAGES
from stoker.resources.import_hooks import AGENT_POLLS_HEAT, HeatResource, ImportHooks
from stoker.resources.neutron import claim_subjects, port_operations
from stoker.resources.nova import (
    aggregate,
    api,
    group_places,
    server_boot,
    server_changes,
    server_disks,
    server_kept_ports,
    server_kept_volumes,
    server_nics,
    server_observation,
    server_port_updates,
    server_ports,
)
from stoker.resources.rest import RestType


class ServerBase(RestType, ImportHooks):
    collection = api.SERVERS
    harms = frozenset(Harm)
    property_names: ClassVar[Mapping[str, str]] = {}
    """Maps a property to its key in the server spec, where the names differ."""

    def to_spec(self, properties: Properties) -> Properties:
        return properties

    def from_spec(self, properties: Properties, spec: Properties) -> Properties | None:
        """The properties for a spec from which some ports or volumes were removed."""
        return spec

    def spelled(self, properties: Properties, observed: Properties) -> Properties:
        """An observed spec as this type's properties, in the spelling that `properties` uses."""
        return observed

    async def user_data(self, ctx: Context) -> str:
        raise NotImplementedError

    def _spec_keys(self, names: Iterable[str]) -> set[str]:
        return {self.property_names.get(name, name) for name in names}

    def _property_name(self, properties: Properties, key: str) -> str:
        names = [name for name in self.property_names if self.property_names[name] == key] or [key]
        return next((name for name in names if properties.get(name)), names[0])

    # Order and change.

    def provides(self, reference: Value, properties: Properties, peers: Peers) -> Iterator[Fact]:
        return map(ordering.server_on, ordering.ports_of(self.name, properties))

    def needs(self, properties: Properties, peers: Peers) -> Iterator[Need]:
        spec = self.to_spec(properties)
        if server_nics.nics(spec) or server_nics.is_automatic(spec):
            yield from ordering.needs_to_boot(self.name, properties, peers)
        if name := spec["availability_zone"]:
            yield Need(aggregate.zone(name), "a server waits for its availability zone", False)
        for nic in server_nics.nics(spec):
            if nic.get("port") and not (ordering.subject(nic["port"]) and peers.get(nic["port"])):
                yield from ordering.needs_subnets([ordering.Location()], "a server")
            if nic.get("floating_ip"):
                where = ordering.locations_of_entry(nic, peers)
                yield from ordering.needs_to_bind(nic["floating_ip"], where, peers)

    def claims(self, properties: Properties, peers: Peers) -> Iterator[Claim]:
        spec = self.to_spec(properties)
        for nic in server_nics.nics(spec):
            yield from server_nics.claims_of(nic, peers)
        yield from (use_of(volume, peers) for volume in server_disks.volumes_named(spec))
        yield from group_places.claims(spec, peers)

    def claims_to_free(
        self, properties: Properties, changed: Set[str], peers: Peers
    ) -> Iterator[Claim]:
        for nic in server_nics.nics(self.to_spec(properties)):
            yield from server_nics.claims_to_free(nic, peers)

    def assigned_claims(self, data: Mapping[str, Value]) -> list[Claim]:
        return [ordering.address_claim(*pair) for pair in data.get("addresses", ())]

    def give_up(self, properties: Properties, claim: Claim) -> Properties | None:
        spec = self.to_spec(properties)
        if claim.kind == group_places.PLACE:
            return None
        if claim.kind == ordering.volume_claim(None).kind:
            less = server_disks.without(spec, claim.within)
        else:
            less = server_nics.give_up(spec, claim)
        return less and self.from_spec(properties, less)

    def can_give_up(self, data: Mapping[str, Value], claim: Claim) -> bool:
        return claim not in map(ordering.port_claim, data.get(server_kept_ports.MADE_BY_NOVA, ()))

    def let_go(self, properties: Properties, other: Peer) -> Properties | None:
        """A key pair, flavor, image or server group can be deleted while the server runs."""
        spec = self.to_spec(properties)
        if other.kind.endswith("::Volume"):
            less = server_disks.without(spec, other.reference)
        elif other.kind.endswith("::SecurityGroup"):
            return None
        else:
            less = server_nics.let_go(spec, other)
        return properties if less == spec else less and self.from_spec(properties, less)

    def impact(self, before: Properties, after: Properties, changed: Set[str]) -> Impact:
        old, new = self.to_spec(before), self.to_spec(after)
        found = server_changes.impact(old, new, self._spec_keys(changed))

        def own(keys: Set[str]) -> set[str]:
            return {name for name in changed if self._spec_keys([name]) <= keys}

        replace = own(found.replace) | set(super().impact(before, after, changed).replace)
        return Impact(replace, own(found.rebuild), found.harms, found.attributes)

    def keeps_addresses(
        self, before: Properties, after: Properties, data: Mapping[str, Value], peers: Peers
    ) -> bool:
        return server_nics.keeps_addresses(self.to_spec(before), self.to_spec(after), peers)

    def data_lost(self, deletion: Deletion) -> Set[DataKind]:
        return server_disks.data_lost(self.to_spec(deletion.properties), deletion)

    # Reading.

    async def read(self, ctx: Context) -> Json | None:
        found = await super().read(ctx)
        return None if found and found["status"] in api.DELETED else found

    async def health(self, ctx: Context) -> Health:
        found = await self.read(ctx)
        return (
            Health.MISSING
            if found and found.get(api.TASK) == "deleting"
            else await super().health(ctx)
        )

    async def is_restorable(self, ctx: Context) -> bool:
        found = await super().read(ctx)
        return found is not None and found["status"] == "SOFT_DELETED"

    async def preflight(self, ctx: Context) -> list[PropertyIssue]:
        """Check the image. An existing server is not affected if its image was retired since."""
        spec = self.to_spec(ctx.properties)
        if (
            not isinstance(spec["image"], str)
            or not spec["image"]
            or not ctx.cloud.endpoint("image")
        ):
            return []
        if ctx.physical_id and self.to_spec(ctx.before)["image"] == spec["image"]:
            return []
        image, flavor = (
            await api.cached_get(ctx.cloud, IMAGES, spec["image"]),
            await self._flavor(ctx),
        )
        problems = []
        if image and image["status"] != "active" and not ctx.peer(image["id"]):
            problems.append(f"is {image['status']}, and a server needs an active one")
        if image and flavor and flavor["ram"] < image["min_ram"]:
            problems.append(
                f"needs {image['min_ram']} MB of memory, and the flavor has {flavor['ram']}"
            )
        if image and flavor and 0 < flavor["disk"] < image["min_disk"]:
            problems.append(
                f"needs a disk of {image['min_disk']} GB, and the flavor has {flavor['disk']}"
            )
        return [
            PropertyIssue(f"the image {problem}", self._property_name(ctx.properties, "image"))
            for problem in problems
        ]

    async def claim_subjects(self, ctx: Context) -> Mapping[str, Peer]:
        spec = self.to_spec(ctx.properties)
        fixed = [nic for nic in server_nics.nics(spec) if nic.get("fixed_ip")]
        subnets = [nic.get("subnet") for nic in fixed if not nic.get("network")]
        return await claim_subjects.subnets(ctx, subnets) | await group_places.full_group(ctx, spec)

    async def _flavor(self, ctx: Context) -> Json | None:
        id = self.to_spec(ctx.properties)["flavor"]
        return await api.cached_get(ctx.cloud, api.FLAVORS, id) if isinstance(id, str) else None

    async def quota_usage(self, ctx: Context) -> Mapping[tuple[str, str], int]:
        spec, flavor = self.to_spec(ctx.properties), await self._flavor(ctx) or {}
        sizes = [volume.get("volume_size") for volume in server_disks.volumes_made(spec)]
        taken = {
            (api.COMPUTE, "instances"): 1,
            (api.COMPUTE, "cores"): flavor.get("vcpus", 0),
            (api.COMPUTE, "ram"): flavor.get("ram", 0),
            ("network", "port"): sum(not nic.get("port") for nic in server_nics.nics(spec)),
            (STORAGE, "volumes"): len(sizes),
            (STORAGE, "gigabytes"): sum(size for size in sizes if isinstance(size, int)),
        }
        return {key: amount for key, amount in taken.items() if amount}

    async def observe(self, ctx: Context) -> Properties:
        server, spec = await self.current(ctx), self.to_spec(ctx.properties)
        return self.spelled(ctx.properties, await server_observation.observe(ctx, server, spec))

    async def missing_parts(self, ctx: Context) -> Iterable[Difference]:
        """A port that the template gives by ID is only detached, which is a change made by hand."""
        spec = self.to_spec(ctx.properties)
        is_given = any(nic.get("port") for nic in server_nics.nics(spec))
        if is_given or not await server_ports.has_lost_all(ctx, spec):
            return ()
        return [Difference(self._property_name(ctx.properties, "networks"), "a port", None)]

    def wanted(self, ctx: Context) -> Properties:
        return self.spelled(ctx.properties, server_observation.wanted(self.to_spec(ctx.properties)))

    def matches(self, ctx: Context, name: str, wanted: Value, actual: Value) -> bool:
        return same(wanted, actual)

    def obstacle(self, ctx: Context, name: str, actual: Value) -> PropertyIssue | None:
        spec, key = self.to_spec(ctx.properties), self.property_names.get(name, name)
        if key == "image" and actual is None:  # The server boots from a volume.
            return cannot_update(name, ctx.path)
        if name in server_disks.PROPERTIES:
            wanted = server_disks.fixed_devices(server_observation.wanted(spec))
            if server_disks.fixed_devices({name: actual}) != wanted:
                return cannot_update(name, ctx.path)
        return super().obstacle(ctx, name, actual)

    async def blockers(self, ctx: Context) -> list[Blocker]:
        server = await self.read(ctx) if ctx.physical_id else None
        return api.lock_on(server) if server else []

    async def implicit_parts(self, ctx: Context, kind: str) -> Iterable[str]:
        if kind != "port" or not ctx.physical_id:
            return ()
        given = [*leaves(ctx.properties)]
        ports = await port_operations.ports_of_device(ctx.cloud, ctx.physical_id)
        # Ports that Nova creates have no name.
        return [port["id"] for port in ports if not port["name"] and port["id"] not in given]

    async def collateral(self, ctx: Context) -> Mapping[str, PropertyIssue]:
        return await server_kept_volumes.cannot_keep(ctx, self.to_spec(ctx.properties))

    async def find(self, ctx: Context, intent: Intent) -> list[str]:
        if intent.part == backup_on_delete.PART:
            return await backup_on_delete.find(ctx, IMAGES, intent)
        return await (server_ports.find if intent.part else server_boot.find)(ctx, intent)

    # Writing.

    async def create(self, ctx: Context) -> None:
        spec = self.to_spec(ctx.properties)
        async with attach_waits.lock_volumes(ctx, server_disks.volumes_named(spec)):
            server = await self._boot(ctx, spec)
        await group_places.explain_no_host(ctx, spec, server)
        # A guest may power itself off as soon as its work is done.
        api.require_status(server, "ACTIVE", "SHUTOFF", "SUSPENDED", "PAUSED")
        if ctx.data.pop("booting", None):
            server_ports.note_addresses(ctx, server, spec)
            ctx.data["no_volumes"] = not server[api.VOLUMES_HELD]
        await self._note_ephemeral_disk(ctx, spec)
        ctx.memo[LAST_READ] = server | await self._relabel(ctx, server, {"metadata", "tags"})

    async def _note_ephemeral_disk(self, ctx: Context, spec: Properties) -> None:
        """A flavor can give a local disk to a server that boots from a volume."""
        if server_disks.boots_from_volume(spec):
            flavor = await self._flavor(ctx) or {}
            if flavor.get("OS-FLV-EXT-DATA:ephemeral"):
                ctx.data["ephemeral_disk"] = True

    async def _boot(self, ctx: Context, spec: Properties) -> Json:
        if (id := ctx.physical_id) is None:
            for volume in server_disks.volumes_named(spec):
                await attaching.await_shared(ctx, volume)
            user_data = server_boot.encoded(await self.user_data(ctx))
            networks = await server_ports.prepare(ctx, spec)
            ctx.data["booting"] = True

            async def send(_: Intent) -> str:
                ctx.data["user_data"] = server_changes.digest(spec)
                return await server_boot.send(ctx, spec, networks, user_data)

            id = await ctx.make(send, hint={"name": spec["name"] or ctx.generated_name})
        await self.connect(ctx)
        return await api.confirmed(ctx, await api.wait(ctx, id, "boot"))

    async def _relabel(self, ctx: Context, server: Json, changed: Set[str]) -> Json:
        earlier = [self.to_spec(properties) for properties in ctx.possible_properties]
        return await server_changes.relabel(
            ctx, server, self.to_spec(ctx.properties), earlier, changed
        )

    async def connect(self, ctx: Context) -> None:
        """Set up the source that the server's agent polls."""

    async def update(self, ctx: Context, changed: Set[str]) -> None:
        before, spec, changed = (
            self.to_spec(ctx.before),
            self.to_spec(ctx.properties),
            self._spec_keys(changed),
        )
        if changed & {"@metadata", "software_config_transport", "deployment_swift_data"}:
            await self.connect(ctx)
        server = await api.confirmed(ctx, await self.current(ctx, fresh=True))
        del ctx.memo[LAST_READ]
        await self._relabel(ctx, server, changed)
        if changed & {"networks", "security_groups"}:
            await server_port_updates.rearrange(ctx, server, before, spec)
        if changed & set(server_disks.PROPERTIES):
            ctx.data.pop("no_volumes", None)
            await server_disks.rearrange(ctx, server, before, spec)
        if "flavor" in changed:
            server = await server_changes.resize(ctx, server, spec["flavor"])
            await self._note_ephemeral_disk(ctx, spec)
        new_image = "image" in changed and await server_changes.needs_image(
            ctx, server, before, spec
        )
        new_data = (
            "user_data" in changed
            and spec["user_data_update_policy"] == "REBUILD"
            and ctx.data.get("user_data") != server_changes.digest(spec)
        )
        if new_image or new_data:
            text = await self.user_data(ctx) if new_data else None
            await server_changes.rebuild(ctx, server, spec, text)
        elif "admin_pass" in changed and spec["admin_pass"]:
            await api.act(
                ctx.cloud, server["id"], "changePassword", {"adminPass": spec["admin_pass"]}
            )
        elif changed & {"flavor", "image", "user_data"} and server["status"] == "ERROR":
            api.require_status(server, "ACTIVE")

    async def delete(self, ctx: Context) -> None:
        id, spec = ctx.physical_id, self.to_spec(ctx.properties)
        # The flag is removed here, so that a second attempt reads the server first.
        is_plain = ctx.data.pop("no_volumes", False)
        if id and not (is_plain and await server_boot.remove_unread(ctx, id)):
            await server_ports.inherit(ctx, spec)
            unused = bool(ctx.data.get("booting")) and await self.health(ctx) is Health.BROKEN
            async with server_kept_ports.keeping(ctx):
                await server_boot.remove(ctx, id, spec, unused=unused)
        ctx.memo.pop(LAST_READ, None)
        await server_ports.release(ctx)
        await agent.disconnect(ctx)

    async def discard(self, ctx: Context, intent: Intent, id: str) -> None:
        if intent.part == backup_on_delete.PART:
            await backup_on_delete.discard(ctx, IMAGES, id)
        elif intent.part:
            await port_operations.delete_port(ctx.cloud, id)
        else:
            await server_boot.remove(ctx, id, self.to_spec(ctx.properties), unused=True)

    async def back_up(self, ctx: Context) -> None:
        """As in Heat, a server's backup is an image."""
        server = await self.read(ctx)
        if server is None or server.get(api.TASK) == "deleting":
            return

        async def send(name: str) -> str:
            await api.idle(ctx, server)
            return str(
                (await api.act(ctx.cloud, server["id"], "createImage", {"name": name}))["image_id"]
            )

        failed = server_boot.FAILED_SNAPSHOT
        copying = partial(api.wait, ctx, server["id"], "finish its snapshot")
        await backup_on_delete.keep(
            ctx, IMAGES, send, ready="active", failed=failed, copying=copying
        )

    async def suspend(self, ctx: Context) -> None:
        await self._switch(ctx, "ACTIVE", "suspend", "SUSPENDED")

    async def resume(self, ctx: Context) -> None:
        await self._switch(ctx, "SUSPENDED", "resume", "ACTIVE")

    async def _switch(self, ctx: Context, start: str, action: str, end: str) -> None:
        """A server that is shut off stays shut off."""
        server = await api.idle(ctx, await self.current(ctx, fresh=True))
        api.require_status(server, start, end, "SHUTOFF")
        if server["status"] == start:
            server = await api.perform(ctx, server, action, end)
        ctx.memo[LAST_READ] = server

    async def import_from_heat(
        self, ctx: Context, instance: Instance, source: HeatResource
    ) -> None:
        ports = await server_ports.made_by_heat(ctx, self.to_spec(ctx.properties))
        for part, id in ports.items():
            instance.intents[part] = Intent(part, instance.mark, id=id)

    def import_warning(self, ctx: Context) -> tuple[str, str] | None:
        has_agent = ctx.properties.get("user_data_format") == "SOFTWARE_CONFIG"
        return AGENT_POLLS_HEAT if has_agent else None
