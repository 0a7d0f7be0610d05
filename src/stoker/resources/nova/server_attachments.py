"""A server's changes to objects that outlive it: floating IPs, and existing ports.

Private data records each change beforehand, so that it can be undone. `floating` has the port that
each floating IP was bound to. `lent` has the security groups added to and removed from each port.
"""

from collections.abc import Sequence

from stoker.model.resource import Context
from stoker.model.values import Properties
from stoker.resources.neutron import api as neutron
from stoker.resources.neutron import port_operations
from stoker.resources.nova.server_nics import nics


async def bind(ctx: Context, wanted: Sequence[Properties], ports: Sequence[str | None]) -> None:
    for nic, port in zip(wanted, ports, strict=True):
        if port and (floating := nic.get("floating_ip")):
            known = ctx.data.setdefault("floating", {}).get(floating) == port
            address = await ctx.cloud.get(neutron.FLOATING_IPS, floating) if known else None
            if not address or address["port_id"] != port:
                ctx.data["floating"][floating] = port
                await port_operations.bind(ctx.cloud, floating, port, nic.get("fixed_ip"))


async def unbind(ctx: Context, but: dict[str | None, str]) -> None:
    for floating, port in list(ctx.data.get("floating", {}).items()):
        if but.get(floating) != port:
            await port_operations.unbind(ctx.cloud, floating, port)
            del ctx.data["floating"][floating]


async def sync_security_groups(ctx: Context, properties: Properties) -> None:
    """Add the server's security groups to the ports that it names, and undo that elsewhere."""
    groups = properties.get("security_groups") or []
    named = [nic["port"] for nic in nics(properties) if nic.get("port")] if groups else []
    for id in dict.fromkeys([*ctx.data.get("lent", ()), *named]):
        lent = ctx.data.setdefault("lent", {})
        if port := await ctx.cloud.get(neutron.PORTS, id):
            held, group_changes = set(port["security_groups"]), lent.get(id, {"on": [], "off": []})
            own = held - set(group_changes["on"]) | set(group_changes["off"])
            wanted = (
                own if id not in named else set(groups) | (own if _chose_groups(ctx, id) else set())
            )
            group_changes = {"on": sorted(wanted - own), "off": sorted(own - wanted)}
            # Until Neutron answers, the port may have the old or the new groups, so record both.
            lent[id] = {
                k: sorted({*v, *lent.get(id, group_changes)[k]}) for k, v in group_changes.items()
            }
            if wanted != held:
                await neutron.put(ctx.cloud, neutron.PORTS, id, {"security_groups": sorted(wanted)})
            lent[id] = group_changes
        if not port or id not in named:
            lent.pop(id, None)


def _chose_groups(ctx: Context, port_id: str) -> bool:
    """A port of the stack that names no security group has `default` only as a fallback."""
    peer = ctx.peer(port_id)
    return peer is None or any(peer.properties.get(key) for key in ("security_groups", "GroupSet"))
