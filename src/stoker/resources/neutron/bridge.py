"""Gateways that bridge a Neutron network to a physical one."""

from collections.abc import Iterable, Set
from contextlib import suppress

from stoker.model.cloud import Json
from stoker.model.diagnostics import Remark
from stoker.model.errors import Gone
from stoker.model.facts import Claim, Peers
from stoker.model.resource import Context
from stoker.model.values import Properties, Value
from stoker.resources import ordering
from stoker.resources.compare import satisfies
from stoker.resources.neutron import api
from stoker.resources.neutron.base import NeutronType, compact
from stoker.resources.rest import SEEN


class L2Gateway(NeutronType):
    collection = api.collection("/l2-gateways", "l2_gateway")
    extension = "l2-gateway"
    natural_key = ("name",)

    def encode(self, name: str, value: Value) -> Json:
        if name == "devices":
            value = [e | {"interfaces": list(map(compact, e["interfaces"]))} for e in value]
        return super().encode(name, value)


class L2GatewayConnection(NeutronType):
    collection = api.collection("/l2-gateway-connections", "l2_gateway_connection")
    extension = "l2-gateway-connection"
    name_field = None
    natural_key = ("l2_gateway_id", "network_id")

    def claims(self, properties: Properties, peers: Peers) -> Iterable[Claim]:
        return [Claim("connection", properties["l2_gateway_id"], properties["network_id"])]


class NetworkGateway(NeutronType):
    collection = api.collection("/network-gateways", "network_gateway")
    extension = "network-gateway"
    unsent = {"connections"}
    natural_key = ("name", "devices")

    def mistakes(self, properties: Properties) -> Iterable[Remark]:
        for entry in ordering.entries(properties["connections"]):
            kind, number = entry.get("segmentation_type"), entry.get("segmentation_id")
            if kind == "vlan" and number is None:
                yield Remark("a vlan connection needs a segmentation_id", "connections")
            if kind == "flat" and isinstance(number, int) and number:
                yield Remark("a flat connection has no segmentation_id", "connections")

    async def follow_up(self, ctx: Context, changed: Set[str] | None) -> None:
        if changed is None or "connections" in changed:
            await self._connect(ctx, ctx.properties["connections"] or [])

    async def delete(self, ctx: Context) -> None:
        if ctx.physical_id:
            with suppress(Gone):
                await self._connect(ctx, [])
        await super().delete(ctx)

    async def _connect(self, ctx: Context, connections: list[Properties]) -> None:
        id = self.object_id(ctx)
        wanted = [compact(each, network="network_id") for each in connections]
        held = []
        for each in (await self.current(ctx, fresh=True))["ports"]:
            port = await ctx.cloud.get(api.PORTS, each["port_id"]) or {}
            segment = {key: each[key] for key in ("segmentation_type", "segmentation_id")}
            held.append(compact(segment | {"network_id": port.get("network_id")}))
        ctx.memo.pop(SEEN, None)
        for each in held:
            if not any(satisfies(each, entry) for entry in wanted):
                await api.act(ctx.cloud, self.collection, id, "disconnect_network", each)
        for entry in wanted:
            if not any(satisfies(each, entry) for each in held):
                await api.act(ctx.cloud, self.collection, id, "connect_network", entry)
