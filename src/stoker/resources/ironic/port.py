"""OS::Ironic::Port. A port is found by its MAC address, which is unique."""

from collections.abc import Iterable, Set
from dataclasses import replace

from stoker.model.cloud import Collection, Json
from stoker.model.diagnostics import PropertyIssue
from stoker.model.facts import Claim, Peers
from stoker.model.resource import LAST_READ, Context
from stoker.model.values import Properties, Value
from stoker.resources.bodies import json_patch
from stoker.resources.compare import canonical
from stoker.resources.lookup import ByName
from stoker.resources.rest import RestType, item_path

IRONIC = "baremetal"

_PORTS = Collection(IRONIC, "/ports", None, "ports", microversion="1.53", id_key="uuid")
_SINCE = {
    "pxe_enabled": "1.19",
    "local_link_connection": "1.19",
    "portgroup": "1.24",
    "physical_network": "1.34",
    "is_smartnic": "1.53",
}

node_by_name = ByName("node", replace(_PORTS, path="/nodes", list_key="nodes"), filtered=False)
group_by_name = ByName(
    "port group", replace(_PORTS, path="/portgroups", list_key="portgroups"), filtered=False
)


class Port(RestType):
    collection = _PORTS
    fields = {"node": "node_uuid", "portgroup": "portgroup_uuid"}
    resets = {"pxe_enabled": True, "is_smartnic": False, "physical_network": None}
    name_field = mark_field = None
    natural_key = ("address",)

    def claims(self, properties: Properties, peers: Peers) -> Iterable[Claim]:
        address = properties["address"]
        yield Claim(
            "MAC address", IRONIC, canonical(address) if isinstance(address, str) else address
        )

    def encode(self, name: str, value: Value) -> Json:
        return super().encode(name, canonical(value) if name == "address" else value)

    async def preflight(self, ctx: Context) -> Iterable[PropertyIssue]:
        return [
            PropertyIssue(f"{name} needs Ironic's API {version}, which this cloud lacks", name)
            for name, version in _SINCE.items()
            if ctx.properties[name] is not None and not await ctx.cloud.supports(IRONIC, version)
        ]

    async def update(self, ctx: Context, changed: Set[str]) -> None:
        steps = json_patch(await self.update_body(ctx, changed), "add")
        # Ironic notices a change of group only in the first step.
        steps.sort(key=lambda step: step["path"] != "/portgroup_uuid")
        reply = await ctx.cloud.request(
            IRONIC,
            "PATCH",
            item_path(_PORTS, self.object_id(ctx)),
            json=steps,
            microversion=_PORTS.microversion,
        )
        ctx.memo[LAST_READ] = reply.json
