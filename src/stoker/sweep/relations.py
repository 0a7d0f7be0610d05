"""Builds the dependency graph from an inventory. Neutron's relations are in `neutron`."""

from collections import defaultdict
from collections.abc import Mapping
from itertools import pairwise

from stoker.model.errors import Blocker
from stoker.resources.barbican.api import uuid_in
from stoker.resources.cinder.removal import link_id
from stoker.resources.nova import api as nova
from stoker.sweep import neutron
from stoker.sweep.graph import DependencyGraph
from stoker.sweep.inventory import ProjectInventory
from stoker.sweep.kinds import APP_CONTAINER, LOCK, PROTECTION, VOLUME_ATTACHMENT, Item


def build_graph(inventory: ProjectInventory, borrowed_tags: Mapping[str, str]) -> DependencyGraph:
    """Also adds an item to the inventory for each part and link."""
    graph = DependencyGraph(inventory)
    for relate in _servers, _volumes, _backups, _images, _shares, _zones, _secrets:
        relate(graph)
    neutron.relate(graph, borrowed_tags)
    return graph


def _servers(graph: DependencyGraph) -> None:
    inventory = graph.inventory
    for server in inventory.of("server"):
        graph.uses(server, inventory.get("image", (server.body["image"] or {}).get("id")))
        for blocker in nova.lock_on(server.body):
            lock = Item(LOCK, server.id, server.name, server.project, presented_as=blocker)
            graph.holds(inventory.add(lock), server)
    for group in inventory.of("server group"):
        members = [each for id in group.body["members"] if (each := inventory.get("server", id))]
        # Nova does not say when a group was created, but it is older than any of its members.
        group.created = min(filter(None, (member.created for member in members)), default=None)
        for member in members:
            graph.uses(member, group)


def _volumes(graph: DependencyGraph) -> None:
    inventory = graph.inventory
    # Nova knows of an attachment before Cinder does, and Cinder may remember one for longer.
    attached = {
        (attachment["server_id"], volume.id): False
        for volume in inventory.of("volume")
        for attachment in volume.body["attachments"]
        if attachment["server_id"] not in inventory.dead_servers
    } | {
        (server.id, held["id"]): bool(held.get("delete_on_termination"))
        for server in inventory.of("server")
        for held in server.body.get(nova.VOLUMES_HELD, ())
    }
    for (server_id, volume_id), delete_on_termination in attached.items():
        if container := inventory.get(APP_CONTAINER, server_id):
            graph.holds(container, inventory.get("volume", volume_id))
        elif volume := inventory.get("volume", volume_id):
            _attachment(graph, server_id or "", volume)
            if delete_on_termination:
                graph.deleted_with_parent(volume, inventory.get("server", server_id))
    for volume in inventory.of("volume"):
        # Some back ends refuse to delete the source of a clone.
        graph.precedes(volume, inventory.get("snapshot", volume.body.get("snapshot_id")))
        graph.precedes(volume, inventory.get("volume", volume.body.get("source_volid")))
        image = (volume.body.get("volume_image_metadata") or {}).get("image_id")
        graph.precedes(volume, inventory.get("image", image))
    for snapshot in inventory.of("snapshot"):
        graph.holds(snapshot, inventory.get("volume", snapshot.body["volume_id"]))


def _attachment(graph: DependencyGraph, server_id: str, volume: Item) -> None:
    server, id = graph.inventory.get("server", server_id), link_id(server_id, volume.id)
    holder = server.name if server else server_id
    command = f"openstack server remove volume {server_id} {volume.id}"
    link = Item(
        VOLUME_ATTACHMENT,
        id,
        f"{volume.name or volume.id} on {holder}",
        volume.project,
        {"server": server_id, "volume": volume.id},
        presented_as=Blocker(VOLUME_ATTACHMENT, id, holder, f"server {server_id}", command),
    )
    graph.holds(graph.inventory.add(link), volume)
    graph.holds(graph.inventory.get(LOCK, server_id), link)
    if server:
        graph.removed_with_parent(link, server)


def _backups(graph: DependencyGraph) -> None:
    """An incremental backup does not name its parent, which is the previous backup."""
    chains = defaultdict(list)
    # Cinder lists the newest first, which settles the order of two created in the same second.
    backups = graph.inventory.of("backup")[::-1]
    for backup in sorted(backups, key=lambda backup: backup.created or 0):
        chains[backup.body["volume_id"]].append(backup)
        graph.precedes(backup, graph.inventory.get("volume", backup.body["volume_id"]))
    for chain in chains.values():
        healthy = [backup for backup in chain if backup.body["status"] != "error"]
        for older, newer in pairwise(chain):
            graph.precedes(newer, older)
        for older, newer in pairwise(healthy):
            if older.body.get("has_dependent_backups") and newer.body.get("is_incremental"):
                graph.holds(newer, older)


def _images(graph: DependencyGraph) -> None:
    for image in graph.inventory.of("image"):
        if image.body.get("protected"):
            command = f"openstack image set --unprotected {image.id}"
            owner = f"project {image.project}"
            blocker = Blocker("protected image", image.id, image.name, owner, command)
            protection = Item(PROTECTION, image.id, image.name, image.project, presented_as=blocker)
            graph.holds(graph.inventory.add(protection), image)


def _shares(graph: DependencyGraph) -> None:
    inventory = graph.inventory
    for snapshot in inventory.of("share snapshot"):
        graph.part(snapshot, inventory.get("share", snapshot.body["share_id"]))
    for share in inventory.of("share"):
        graph.precedes(share, inventory.get("share snapshot", share.body.get("snapshot_id")))
        graph.holds(share, inventory.get("share network", share.body.get("share_network_id")))


def _zones(graph: DependencyGraph) -> None:
    by_name = {zone.name.lower(): zone for zone in graph.inventory.of("zone")}
    for name, zone in by_name.items():
        while name := name.partition(".")[2]:
            graph.holds(zone, by_name.get(name))


def _secrets(graph: DependencyGraph) -> None:
    inventory = graph.inventory
    for container in inventory.of("secret container"):
        for ref in container.body.get("secret_refs") or ():
            graph.uses(container, inventory.get("secret", uuid_in(ref["secret_ref"])))
    for order in inventory.of("secret order"):
        graph.uses(
            order, _secret(graph, order.body.get("secret_ref") or order.body.get("container_ref"))
        )
    # Without its key, encrypted data is lost.
    for item in inventory.of("volume", "backup", "image"):
        key = item.body.get("encryption_key_id") or item.body.get("cinder_encryption_key_id")
        graph.holds(item, inventory.get("secret", key))
    for listener in inventory.of("listener"):
        balancer = inventory.get("load balancer", listener.body["loadbalancers"][0]["id"])
        for url in _certificates(listener):
            graph.uses(balancer, _secret(graph, url))


def _secret(graph: DependencyGraph, url: str | None) -> Item | None:
    id = uuid_in(url or "")
    return graph.inventory.get("secret", id) or graph.inventory.get("secret container", id)


def _certificates(listener: Item) -> list[str]:
    single = [value for key, value in listener.body.items() if key.endswith("_container_ref")]
    return [*filter(None, single), *(listener.body.get("sni_container_refs") or ())]
