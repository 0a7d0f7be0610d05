"""OS::Manila::ShareType, ShareNetwork and SecurityService."""

import asyncio
from collections.abc import Iterable, Set
from dataclasses import replace

from stoker.model.clock import backoff, now
from stoker.model.cloud import Json
from stoker.model.diagnostics import PropertyIssue
from stoker.model.errors import Blocker, NotFound
from stoker.model.resource import LAST_READ, Context, Impact
from stoker.model.values import Properties, Value
from stoker.resources.bodies import as_specs, compact
from stoker.resources.manila import api
from stoker.resources.named import NamedType
from stoker.resources.neutron import blockers
from stoker.resources.neutron.api import PORTS, SUBNETS
from stoker.resources.rest import RestType, item_path
from stoker.resources.specs import set_specs

_NETWORK_FIELDS = {"neutron_network": "neutron_net_id", "neutron_subnet": "neutron_subnet_id"}
_PORT_RELEASE_SECONDS = 600


def _specs(properties: Properties) -> dict[str, str]:
    flags = {key: properties[key] for key in ("driver_handles_share_servers", "snapshot_support")}
    return as_specs(flags | (properties["extra_specs"] or {}))


class ShareType(NamedType):
    collection = api.TYPES
    named_as = ("share_type", "name")

    def body(self, properties: Properties) -> Json:
        return {
            "name": properties["name"],
            "share_type_access:is_public": properties["is_public"],
            "extra_specs": _specs(properties),
        }

    def expected(self, ctx: Context, name: str) -> Json:
        return self.body(ctx.properties)

    def decode(self, name: str, found: Json) -> Properties:
        return super().decode(name, found | {"is_public": found.get("share_type_access:is_public")})

    async def update(self, ctx: Context, changed: Set[str]) -> None:
        held, wanted = (await self.current(ctx, fresh=True))["extra_specs"], _specs(ctx.properties)
        ours = held.keys() & _specs(ctx.before)
        path = f"{item_path(api.TYPES, self.object_id(ctx))}/extra_specs"
        del ctx.memo[LAST_READ]
        await set_specs(ctx.cloud, api.MANILA, path, held, wanted, ours)


class SecurityService(RestType):
    collection = api.SERVICES
    named_as = ("security_service", "name")

    async def attribute(self, ctx: Context, name: str) -> Value:
        return {key: value for key, value in (await self.current(ctx)).items() if key != "password"}


class ShareNetwork(RestType):
    collection = api.NETWORKS
    makes_unrecorded_ports = True
    named_as = ("share_network", "name")
    fields = _NETWORK_FIELDS
    unsent = {"security_services", "nova_network"}

    def check(self, properties: Properties) -> Iterable[PropertyIssue]:
        if properties["nova_network"]:
            yield PropertyIssue(
                "Nova has no networks any more", "nova_network", "Give a neutron_subnet."
            )
        if properties["neutron_network"] and not properties["neutron_subnet"]:
            yield PropertyIssue("a neutron_network needs a neutron_subnet", "neutron_network")

    def impact(self, before: Properties, after: Properties, changed: Set[str]) -> Impact:
        impact = super().impact(before, after, changed)
        return replace(impact, attributes={"*"}) if changed & _NETWORK_FIELDS.keys() else impact

    async def create_body(self, ctx: Context) -> Json:
        return await super().create_body(ctx) | compact(await self._network_fields(ctx))

    async def update_body(self, ctx: Context, changed: Set[str]) -> Json:
        body = await super().update_body(ctx, changed)
        return body | await self._network_fields(ctx) if changed & _NETWORK_FIELDS.keys() else body

    async def follow_up(self, ctx: Context, changed: Set[str] | None) -> None:
        if changed is not None and "security_services" not in changed:
            return
        held, wanted = await self._services(ctx), {*(ctx.properties["security_services"] or ())}
        # A network takes one service of each type, so the old ones go first.
        for verb, ids in (("remove", held - wanted), ("add", wanted - held)):
            for id in sorted(ids):
                action, body = f"{verb}_security_service", {"security_service_id": id}
                await api.act(ctx.cloud, api.NETWORKS, self.object_id(ctx), action, body)

    async def observe(self, ctx: Context) -> Properties:
        return await super().observe(ctx) | {"security_services": sorted(await self._services(ctx))}

    def wanted(self, ctx: Context) -> Properties:
        services = sorted({*(ctx.properties["security_services"] or ())})
        return super().wanted(ctx) | {"security_services": services}

    async def blockers(self, ctx: Context) -> Iterable[Blocker]:
        return [
            blockers.named("share", share)
            for share in await ctx.cloud.list(api.SHARES, {"share_network_id": ctx.physical_id})
            if share["share_network_id"] == ctx.physical_id
        ]

    async def delete(self, ctx: Context) -> None:
        """Manila answers at once, and only then deletes its share servers and their ports."""
        await super().delete(ctx)
        subnet = ctx.properties["neutron_subnet"]
        if not subnet or not ctx.peer(subnet):
            return
        networks = await ctx.cloud.list(api.NETWORKS)
        others = (network for network in networks if network["id"] != ctx.physical_id)
        if any(network["neutron_subnet_id"] == subnet for network in others):
            return
        query = {"device_owner": blockers.SHARE_SERVER, "fixed_ips": f"subnet_id={subnet}"}
        # A port that outlasts the wait is reported as the subnet's blocker.
        deadline, pauses = now() + _PORT_RELEASE_SECONDS, backoff(first=1)
        while now() < deadline and await ctx.cloud.list(PORTS, query):
            ctx.waiting(f"Manila to delete its ports on subnet {subnet}")
            await asyncio.sleep(next(pauses))

    async def _services(self, ctx: Context) -> set[str]:
        summaries = replace(api.SERVICES, detail_path=None)
        listed = await ctx.cloud.list(summaries, {"share_network_id": ctx.physical_id})
        return {service["id"] for service in listed}

    async def _network_fields(self, ctx: Context) -> Json:
        """Manila requires the network as well, but a template may give only the subnet."""
        network, subnet = (ctx.properties[name] for name in _NETWORK_FIELDS)
        if subnet and not network:
            if (found := await ctx.cloud.get(SUBNETS, subnet)) is None:
                raise NotFound(f"subnet {subnet} no longer exists")
            network = found["network_id"]
        return dict(zip(_NETWORK_FIELDS.values(), (network, subnet), strict=True))
