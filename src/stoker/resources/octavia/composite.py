"""The base class of types that consist of several Octavia objects.

Such a type computes a layout: the components that its properties require, parents first. Create,
update and the search for missing parts all compare that layout with the cloud.
"""

from collections.abc import Container, Iterable, Mapping, Set
from dataclasses import dataclass, field
from typing import ClassVar

from stoker.model.cloud import Collection, Json
from stoker.model.errors import Blocker, ResourceFailed
from stoker.model.instance import Intent
from stoker.model.resource import Context, Difference, Health, ResourceType
from stoker.resources.compare import satisfies
from stoker.resources.neutron.api import PORTS, having
from stoker.resources.octavia import api
from stoker.resources.octavia.part import balancer_above
from stoker.resources.rest import item_path


@dataclass(frozen=True, slots=True)
class Component:
    collection: Collection
    property: str
    """The property under which drift is reported if the object is missing."""
    fixed: Json
    """The fields that cannot be updated. If one changes, the object is recreated."""
    settings: Mapping[str, Json] = field(default_factory=dict)
    """The fields that can be updated, by the property that they come from."""

    def fields(self, properties: Container[str]) -> Json:
        """The updatable fields that come from these properties."""
        chosen = (fields for name, fields in self.settings.items() if name in properties)
        return {key: value for fields in chosen for key, value in fields.items()}


def id_of(ctx: Context, name: str) -> str:
    """The ID of a component, or "" if it has not been created."""
    return (intent.id or "") if (intent := ctx.parts.get(name)) else ""


async def read_component(ctx: Context, name: str) -> Json | None:
    id = id_of(ctx, name)
    return await ctx.cloud.get(_collection_of(ctx.parts[name]), id) if id else None


async def present_address(ctx: Context, server: str, subnet: str | None) -> Json | None:
    """A member's fields for a server: its address on the subnet, or else its first."""
    ports = await having(ctx.cloud, PORTS, device_id=server)
    if not (addresses := [fixed_ip for port in ports for fixed_ip in port["fixed_ips"]]):
        return None
    best = min(addresses, key=lambda at: (at["subnet_id"] != subnet, ":" in at["ip_address"]))
    return {"address": best["ip_address"], "subnet_id": best["subnet_id"]}


async def address_of(ctx: Context, server: str, subnet: str | None) -> Json:
    """Like `present_address`, but falls back to the server's last known address."""
    known: dict[str, Json] = ctx.data.setdefault("addresses", {})
    if address := await present_address(ctx, server, subnet):
        known[server] = address
    elif server not in known:  # A server that was deleted since must not block other changes.
        raise ResourceFailed(f"server {server} does not exist, or has no address to balance to")
    return known[server]


class CompositeType(ResourceType):
    service = api.OCTAVIA
    balancer_component: ClassVar[str | None] = None
    """The name of the load balancer component, if the type has its own load balancer."""

    async def layout(self, ctx: Context) -> dict[str, Component]:
        """The components by name. Computed again after each parent component is created."""
        raise NotImplementedError

    async def balancer(self, ctx: Context) -> str:
        if self.balancer_component is None:
            return await balancer_above(ctx)
        return id_of(ctx, self.balancer_component)

    async def health(self, ctx: Context) -> Health:
        if self.balancer_component is None:
            return Health.HEALTHY
        if (balancer := await read_component(ctx, self.balancer_component)) is None:
            return Health.MISSING
        main = await read_component(ctx, "")
        is_healthy = main and "ERROR" not in (main[api.STATUS], balancer[api.STATUS])
        return Health.HEALTHY if is_healthy else Health.BROKEN

    async def missing_parts(self, ctx: Context) -> Iterable[Difference]:
        return [
            Difference(component.property, f"a {component.collection.item_key}", None)
            for name, component in (await self.layout(ctx)).items()
            if await read_component(ctx, name) is None
        ]

    async def find(self, ctx: Context, intent: Intent) -> list[str]:
        return await api.tagged(ctx.cloud, _collection_of(intent), _tag(intent))

    async def blockers(self, ctx: Context) -> Iterable[Blocker]:
        if self.balancer_component is None:
            return ()
        balancer = await read_component(ctx, self.balancer_component)
        return await api.blocking_parts(ctx, balancer, _own_ids(ctx))

    async def create(self, ctx: Context) -> None:
        await self.converge(ctx, ctx.properties.keys())

    async def update(self, ctx: Context, changed: Set[str]) -> None:
        await self.converge(ctx, changed)

    async def converge(self, ctx: Context, changed: Set[str]) -> None:
        """Give the cloud the layout. An existing component gets only the `changed` settings."""
        layout = await self.layout(ctx)
        for name in reversed(list(ctx.parts)):
            if name not in layout:
                await self._drop(ctx, name)
        for name in list(layout):
            if await self._ensure(ctx, name, layout[name], changed) and _is_parent(layout[name]):
                layout = await self.layout(ctx)
        for server in list(ctx.data.get("addresses", ())):
            if not any(name.endswith(server) for name in layout):
                del ctx.data["addresses"][server]

    async def delete(self, ctx: Context) -> None:
        if self.balancer_component is None:
            for name in list(ctx.parts):
                await self._drop(ctx, name)
        elif id := id_of(ctx, self.balancer_component):
            await api.delete_balancer(ctx, id, _own_ids(ctx))

    async def discard(self, ctx: Context, intent: Intent, id: str) -> None:
        if _collection_of(intent) == api.BALANCERS:
            await api.delete_balancer(ctx, id, _own_ids(ctx))
        else:
            await api.delete_part(ctx, ctx.data["balancer"], _collection_of(intent), id)

    async def _ensure(
        self, ctx: Context, name: str, component: Component, changed: Set[str]
    ) -> bool:
        """Create or update one component. Returns whether it was created."""
        collection = component.collection
        hint = {"path": collection.path, "key": collection.item_key, "fixed": component.fixed}
        found = await read_component(ctx, name)
        if found and found[api.STATUS] != "ACTIVE":
            await api.idle(ctx, await self.balancer(ctx))
            found = await read_component(ctx, name)
        is_usable = found and found[api.STATUS] != "ERROR" and ctx.parts[name].hint == hint
        if id_of(ctx, name) and not is_usable:
            await self._drop(ctx, name)
            found = None
        if found is None:
            settings = component.fields(component.settings)
            given = {
                key: each for key, each in (component.fixed | settings).items() if each is not None
            }
            await self._make(ctx, name, collection, given, hint)
        elif changes := _differing(found, component.fields(changed)):
            await api.mutable(ctx, await self.balancer(ctx))
            path = item_path(collection, found["id"])
            await ctx.cloud.request(api.OCTAVIA, "PUT", path, json={collection.item_key: changes})
            await self._settle(ctx, name)
        return found is None

    async def _make(
        self, ctx: Context, name: str, collection: Collection, fields: Json, hint: Json
    ) -> None:
        async def send(intent: Intent) -> str:
            body = {collection.item_key: fields | {"tags": [_tag(intent)]}}
            reply = await ctx.cloud.request(api.OCTAVIA, "POST", collection.path, json=body)
            return str(reply.json[collection.item_key]["id"])

        if collection != api.BALANCERS:
            ctx.data["balancer"] = (await api.mutable(ctx, await self.balancer(ctx)))["id"]
        await ctx.make(send, part=name, hint=hint)
        await self._settle(ctx, name)

    async def _settle(self, ctx: Context, name: str) -> None:
        await api.finished(ctx, await self.balancer(ctx))
        found, intent = await read_component(ctx, name), ctx.parts[name]
        if found is None or found[api.STATUS] == "ERROR":
            outcome = "went to ERROR, and only Octavia's logs say why" if found else "was deleted"
            raise ResourceFailed(f"{intent.hint['key']} {intent.id} {outcome}")

    async def _drop(self, ctx: Context, name: str) -> None:
        if id := id_of(ctx, name):
            await self.discard(ctx, ctx.parts[name], id)
        ctx.forget(name)


def _collection_of(intent: Intent) -> Collection:
    return Collection(
        api.OCTAVIA, intent.hint["path"], intent.hint["key"], f"{intent.hint['key']}s"
    )


def _is_parent(component: Component) -> bool:
    return component.collection in (api.BALANCERS, api.LISTENERS, api.POOLS)


def _tag(intent: Intent) -> str:
    return f"stoker:{intent.mark}"


def _own_ids(ctx: Context) -> set[str]:
    return {intent.id for intent in ctx.parts.values() if intent.id}


def _differing(found: Json, wanted: Json) -> Json:
    return {key: each for key, each in wanted.items() if not satisfies(found.get(key), each)}
