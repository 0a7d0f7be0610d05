"""Trunks: one port that carries others on VLANs."""

from collections.abc import Iterable, Set
from dataclasses import replace

from stoker.model.cloud import Collection, Json
from stoker.model.errors import Blocker
from stoker.model.facts import Claim, Fact, Peers
from stoker.model.resource import LAST_READ, Context, Harm, Impact
from stoker.model.values import Properties, Value
from stoker.resources import ordering
from stoker.resources.bodies import compact
from stoker.resources.compare import satisfies
from stoker.resources.neutron import api, port_operations
from stoker.resources.neutron.base import UP_OR_DOWN, NeutronType


class Trunk(NeutronType):
    collection = api.TRUNKS
    extension = "trunk"
    fields = {"port": "port_id"}
    resets = {"admin_state_up": True, "description": "", "sub_ports": []}
    ready = UP_OR_DOWN
    failed = {"ERROR", "DEGRADED"}
    quota = "trunk"
    harms = {Harm.DOWNTIME}

    def encode(self, name: str, value: Value) -> Json:
        if name == "sub_ports":
            return {name: [compact(subport, port="port_id") for subport in value]}
        return super().encode(name, value)

    def provides(self, reference: Value, properties: Properties, peers: Peers) -> Iterable[Fact]:
        return [ordering.trunk_on(properties["port"])]

    def claims(self, properties: Properties, peers: Peers) -> Iterable[Claim]:
        yield Claim("trunk", properties["port"])
        for entry in ordering.entries(properties["sub_ports"]):
            if entry.get("port"):
                yield ordering.port_claim(entry["port"])
                yield Claim("trunk", entry["port"])  # A subport cannot be a parent too.

    def give_up(self, properties: Properties, claim: Claim) -> Properties | None:
        if claim.within == properties["port"]:
            return None
        kept = [subport for subport in properties["sub_ports"] if subport["port"] != claim.within]
        return properties | {"sub_ports": kept}

    def impact(self, before: Properties, after: Properties, changed: Set[str]) -> Impact:
        """Neutron changes a VLAN by removing the subport and adding it again."""
        impact = super().impact(before, after, changed)
        kept = ordering.entries(after["sub_ports"])
        if any(subport not in kept for subport in ordering.entries(before["sub_ports"])):
            return replace(impact, harms={*impact.harms, Harm.DOWNTIME})
        return impact

    async def update(self, ctx: Context, changed: Set[str]) -> None:
        if "sub_ports" in changed:
            await self._update_subports(ctx)
        await super().update(ctx, changed - {"sub_ports"})

    async def remove(self, ctx: Context, collection: Collection, id: str) -> None:
        if (found := await ctx.cloud.get(collection, id)) is None:
            return
        await port_operations.enable_trunk(ctx.cloud, found)
        await super().remove(ctx, collection, id)

    async def _update_subports(self, ctx: Context) -> None:
        trunk = await self.current(ctx, fresh=True)
        held, wanted = trunk["sub_ports"], self.expected(ctx, "sub_ports")["sub_ports"]
        stale = [
            {"port_id": subport["port_id"]}
            for subport in held
            if not any(satisfies(subport, w) for w in wanted)
        ]
        missing = [subport for subport in wanted if not any(satisfies(h, subport) for h in held)]
        # A trunk that is down refuses any change to its subports.
        if (stale or missing) and not trunk["admin_state_up"]:
            await self.put(ctx, {"admin_state_up": True})
        for action, ports in ("remove_subports", stale), ("add_subports", missing):
            if ports:
                ctx.memo.pop(LAST_READ, None)
                await api.act(ctx.cloud, api.TRUNKS, trunk["id"], action, {"sub_ports": ports})
        if (await self.settle(ctx))["admin_state_up"] and ctx.properties["admin_state_up"] is False:
            await self.put(ctx, {"admin_state_up": False})

    async def blockers(self, ctx: Context) -> Iterable[Blocker]:
        port = await ctx.cloud.get(api.PORTS, ctx.properties["port"])
        server = await port_operations.server_holding(ctx.cloud, port) if port else None
        return [server] if server else []
