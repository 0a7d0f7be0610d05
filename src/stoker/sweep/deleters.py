"""Deletes one item of each kind, and returns when the cloud shows that the item is gone.

`Gone` means that the item was gone before the request. `InUse` means that the listing was stale.
"""

import json
from collections.abc import Awaitable, Callable, Mapping
from urllib.parse import quote

from stoker.model.cloud import Cloud, Json
from stoker.model.errors import Blocker, Gone, InUse, ResourceFailed
from stoker.model.resource import Context
from stoker.resources.cinder import attaching
from stoker.resources.cinder import removal as volumes
from stoker.resources.designate.zone import RECORD_SET, recordsets_of
from stoker.resources.neutron import api as neutron
from stoker.resources.neutron import port_operations, routing
from stoker.resources.neutron.port_roles import has_compute_owner, has_octavia_owner
from stoker.resources.nova import api as nova
from stoker.resources.nova import server_boot, server_ports
from stoker.resources.octavia import api as octavia
from stoker.resources.rest import item_path
from stoker.resources.swift import api as swift
from stoker.sweep import kinds
from stoker.sweep.deletion_plan import DeletionPlan, Obstacle
from stoker.sweep.kinds import KINDS, Item

_ASYNCHRONOUS = ("snapshot", "backup", "share", "share snapshot")
_RESETS = {
    "volume": "volume set --state error",
    "snapshot": "volume snapshot set --state error",
    "backup": "volume backup set --state error",
}
_BALANCER_PARTS = {
    "listener": octavia.LISTENERS,
    "pool": octavia.POOLS,
    "L7 policy": octavia.POLICIES,
}

UNLISTED = frozenset({*_BALANCER_PARTS, "object", "security group rule", RECORD_SET})
"""Kinds of blocker that the inventory does not list, but that can be deleted by ID."""


async def remove(ctx: Context, item: Item, plan: DeletionPlan) -> None:
    if item.kind == "port":
        await _port(ctx, item, _presumed_device(plan, item))
    elif item.kind == kinds.BINDING:
        await _binding(ctx, item, _presumed_device(plan, item))
    elif item.kind == "security group":
        await _security_group(ctx, item, may_be_gone=item in plan.graph.parents)
    else:
        await _DELETERS.get(item.kind, _delete)(ctx, item)


def operator_obstacle(cloud: Cloud, item: Item) -> Obstacle | None:
    if item.kind == "load balancer" and (blockers := octavia.stuck(item.body or None)):
        return Obstacle(blockers=tuple(blockers))
    # Cinder does not retry a failed deletion unless an admin forces it.
    forced = item.kind == "volume" and "admin" in cloud.roles
    if item.kind not in _RESETS or item.body.get("status") != "error_deleting" or forced:
        return None
    command = f"openstack {_RESETS[item.kind]} {item.id}  # as an admin"
    kind, owner = f"error_deleting {item.kind}", f"project {item.project}"
    return Obstacle(blockers=(Blocker(kind, item.id, item.name, owner, command),))


async def _delete(ctx: Context, item: Item) -> None:
    collection = KINDS[item.kind].collection
    path = item_path(collection, item.id)
    await ctx.cloud.request(
        collection.service, "DELETE", path, microversion=collection.microversion
    )


async def _await(ctx: Context, item: Item, what: str, done: Callable[[Json], bool]) -> Json | None:
    collection, awaited = KINDS[item.kind].collection, f"{item.kind} {item.id} to {what}"
    return await ctx.cloud.watch(collection, item.id, lambda now: not now or done(now), awaited)


def _is_stable(body: Json) -> bool:
    status: str = body["status"]
    return "error" in status or status in ("available", "inactive")


async def _delete_and_wait(ctx: Context, item: Item) -> None:
    if not _is_stable(item.body) and not await _await(ctx, item, "settle", _is_stable):
        raise Gone(f"{item} was already being deleted")
    await _delete(ctx, item)
    if left := await _await(ctx, item, "be deleted", _is_stable):
        raise ResourceFailed(f"{item.kind} {item.id} went to {left['status']}")


async def _zone(ctx: Context, item: Item) -> None:
    await _delete(ctx, item)
    if await _await(ctx, item, "be deleted", lambda now: now["status"] == "ERROR"):
        raise ResourceFailed(f"the name servers failed to delete zone {item.name}")


def _presumed_device(plan: DeletionPlan, item: Item) -> str | None:
    """The device's ID, for a port that is deleted only because it seems to belong to that device.

    For a floating IP binding, the port is the bound port.
    """
    is_binding = item.kind == kinds.BINDING
    port = plan.graph.inventory.get("port", item.body["port"]) if is_binding else item
    if not port or port in plan.selected or item in plan.selected:
        return None
    return str(port.body["device_id"])


async def _still_there(ctx: Context, id: str, device: str | None) -> Json | None:
    """Raises `InUse` if the port outlived `device`, which proves that a user created the port."""
    port = await ctx.cloud.get(neutron.PORTS, id)
    if port and device and port["device_id"] != device:
        raise InUse(f"port {id} outlived its device, so it was not made for that")
    return port


async def _binding(ctx: Context, item: Item, device: str | None) -> None:
    if not device or await _still_there(ctx, item.body["port"], device):
        await port_operations.unbind(ctx.cloud, item.id, item.body["port"])


async def _port(ctx: Context, item: Item, device: str | None) -> None:
    """Reads an attached port again: it may be gone with its device, or still be attached."""
    if has_compute_owner(item.body) or has_octavia_owner(item.body):
        if (port := await _still_there(ctx, item.id, device)) is None:
            return
        if has_compute_owner(port):
            if server := await port_operations.server_holding(ctx.cloud, port):
                raise InUse(f"port {item.id} is attached to {server}")
            freed = {"device_owner": "", "device_id": ""}
            await neutron.put(ctx.cloud, neutron.PORTS, item.id, freed)
    await _delete(ctx, item)


async def _trunk(ctx: Context, item: Item) -> None:
    await port_operations.enable_trunk(ctx.cloud, item.body)
    await _delete(ctx, item)


async def _forwarding(ctx: Context, item: Item) -> None:
    path = item_path(neutron.forwardings_of(item.body["address"]), item.id)
    await ctx.cloud.request(neutron.NETWORK, "DELETE", path)


async def _security_group(ctx: Context, item: Item, *, may_be_gone: bool) -> None:
    if not may_be_gone or await ctx.cloud.get(neutron.SECURITY_GROUPS, item.id):
        await _delete(ctx, item)


async def _balancer(ctx: Context, item: Item) -> None:
    await octavia.delete_balancer(ctx, item.id, own_parts=None)


async def _balancer_part(ctx: Context, item: Item) -> None:
    collection = _BALANCER_PARTS[item.kind]
    if balancer := await octavia.balancer_of(ctx.cloud, collection, item.id):
        await octavia.delete_part(ctx, balancer, collection, item.id)


async def _container(ctx: Context, item: Item) -> None:
    await swift.empty(ctx.cloud, item.id)
    await ctx.cloud.request(swift.SWIFT, "DELETE", swift.path_of(item.id))


async def _object(ctx: Context, item: Item) -> None:
    await swift.delete(ctx.cloud, swift.path_of(*item.id.split("/", 1)))


async def _interface(ctx: Context, item: Item) -> None:
    router, target = item.body["device_id"], {"subnet_id": item.body["subnet_id"]}
    await neutron.act(ctx.cloud, neutron.ROUTERS, router, "remove_router_interface", target)


async def _route(ctx: Context, item: Item) -> None:
    await routing.change_routes(ctx.cloud, item.body["router"], remove=[item.body["route"]])


async def _group_use(ctx: Context, item: Item) -> None:
    if port := await ctx.cloud.get(neutron.PORTS, item.body["port"]):
        others = [group for group in port["security_groups"] if group != item.body["group"]]
        await neutron.put(ctx.cloud, neutron.PORTS, port["id"], {"security_groups": others})


async def _subport(ctx: Context, item: Item) -> None:
    body = {"sub_ports": [{"port_id": item.body["port"]}]}
    await neutron.act(ctx.cloud, neutron.TRUNKS, item.body["trunk"], "remove_subports", body)


async def _record_set(ctx: Context, item: Item) -> None:
    record_sets = recordsets_of(item.as_blocker().attached_to)
    await ctx.cloud.request(record_sets.service, "DELETE", item_path(record_sets, item.id))


async def _rule(ctx: Context, item: Item) -> None:
    await neutron.delete(ctx.cloud, neutron.SECURITY_GROUP_RULES, item.id)


async def _tag(ctx: Context, item: Item) -> None:
    path = item_path(KINDS[item.body["kind"]].collection, item.body["object"])
    tag = quote(item.body["tag"], safe="")
    await ctx.cloud.request(neutron.NETWORK, "DELETE", f"{path}/tags/{tag}")


async def _protection(ctx: Context, item: Item) -> None:
    patch = json.dumps([{"op": "replace", "path": "/protected", "value": False}]).encode()
    headers = {"content-type": "application/openstack-images-v2.1-json-patch"}
    path = item_path(KINDS["image"].collection, item.id)
    await ctx.cloud.request("image", "PATCH", path, data=patch, headers=headers)


_DELETERS: Mapping[str, Callable[[Context, Item], Awaitable[None]]] = {
    "server": lambda ctx, item: server_boot.destroy(ctx, item.body),
    "volume": lambda ctx, item: volumes.remove(ctx, item.id),
    "trunk": _trunk,
    "load balancer": _balancer,
    "container": _container,
    "object": _object,
    "zone": _zone,
    RECORD_SET: _record_set,
    "security group rule": _rule,
    **dict.fromkeys(_ASYNCHRONOUS, _delete_and_wait),
    **dict.fromkeys(_BALANCER_PARTS, _balancer_part),
    kinds.INTERFACE: _interface,
    kinds.ROUTE: _route,
    kinds.FORWARDING: _forwarding,
    kinds.GROUP_USE: _group_use,
    kinds.PORT_ATTACHMENT: lambda ctx, item: server_ports.detach(
        ctx, item.body["server"], item.body["port"]
    ),
    kinds.VOLUME_ATTACHMENT: lambda ctx, item: attaching.detach(
        ctx, item.body["server"], item.body["volume"]
    ),
    kinds.SUBPORT: _subport,
    kinds.LOCK: lambda ctx, item: nova.act(ctx.cloud, item.id, "unlock"),
    kinds.PROTECTION: _protection,
    kinds.TAG: _tag,
}
