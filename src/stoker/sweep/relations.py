"""Reads the web out of a survey: servers, storage and the rest. Neutron's is in `plumbing`."""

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


def weave(survey: ProjectInventory, borrowed_tags: Mapping[str, str]) -> DependencyGraph:
    """The survey gains an item for each part and link."""
    web = DependencyGraph(survey)
    for relate in _servers, _volumes, _backups, _images, _shares, _zones, _secrets:
        relate(web)
    neutron.relate(web, borrowed_tags)
    return web


def _servers(web: DependencyGraph) -> None:
    survey = web.survey
    for server in survey.of("server"):
        web.uses(server, survey.get("image", (server.body["image"] or {}).get("id")))
        for blocker in nova.lock_on(server.body):
            lock = Item(LOCK, server.id, server.name, server.project, presented_as=blocker)
            web.holds(survey.add(lock), server)
    for group in survey.of("server group"):
        members = [each for id in group.body["members"] if (each := survey.get("server", id))]
        # Nova does not say when a group was made, but it is older than any of its members.
        group.created = min(filter(None, (each.created for each in members)), default=None)
        for member in members:
            web.uses(member, group)


def _volumes(web: DependencyGraph) -> None:
    survey = web.survey
    # Nova knows of an attachment before Cinder does, and Cinder may remember one for longer.
    attached = {
        (each["server_id"], volume.id): False
        for volume in survey.of("volume")
        for each in volume.body["attachments"]
        if each["server_id"] not in survey.dead_servers
    } | {
        (server.id, each["id"]): bool(each.get("delete_on_termination"))
        for server in survey.of("server")
        for each in server.body.get(nova.VOLUMES_HELD, ())
    }
    for (server_id, volume_id), is_doomed in attached.items():
        if container := survey.get(APP_CONTAINER, server_id):
            web.holds(container, survey.get("volume", volume_id))
        elif volume := survey.get("volume", volume_id):
            _attachment(web, server_id or "", volume)
            if is_doomed:
                web.dies_with(volume, survey.get("server", server_id))
    for volume in survey.of("volume"):
        # Some back ends refuse to delete what a clone was made from.
        web.precedes(volume, survey.get("snapshot", volume.body.get("snapshot_id")))
        web.precedes(volume, survey.get("volume", volume.body.get("source_volid")))
        image = (volume.body.get("volume_image_metadata") or {}).get("image_id")
        web.precedes(volume, survey.get("image", image))
    for snapshot in survey.of("snapshot"):
        web.holds(snapshot, survey.get("volume", snapshot.body["volume_id"]))


def _attachment(web: DependencyGraph, server_id: str, volume: Item) -> None:
    server, id = web.survey.get("server", server_id), link_id(server_id, volume.id)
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
    web.holds(web.survey.add(link), volume)
    web.holds(web.survey.get(LOCK, server_id), link)
    if server:
        web.ends_with(link, server)


def _backups(web: DependencyGraph) -> None:
    """An incremental backup does not name its parent, which is the one before it."""
    chains = defaultdict(list)
    # Cinder lists the newest first, which settles the order of two made in one second.
    backups = web.survey.of("backup")[::-1]
    for backup in sorted(backups, key=lambda each: each.created or 0):
        chains[backup.body["volume_id"]].append(backup)
        web.precedes(backup, web.survey.get("volume", backup.body["volume_id"]))
    for chain in chains.values():
        sound = [each for each in chain if each.body["status"] != "error"]
        for older, newer in pairwise(chain):
            web.precedes(newer, older)
        for older, newer in pairwise(sound):
            if older.body.get("has_dependent_backups") and newer.body.get("is_incremental"):
                web.holds(newer, older)


def _images(web: DependencyGraph) -> None:
    for image in web.survey.of("image"):
        if image.body.get("protected"):
            command = f"openstack image set --unprotected {image.id}"
            owner = f"project {image.project}"
            blocker = Blocker("protected image", image.id, image.name, owner, command)
            protection = Item(PROTECTION, image.id, image.name, image.project, presented_as=blocker)
            web.holds(web.survey.add(protection), image)


def _shares(web: DependencyGraph) -> None:
    survey = web.survey
    for snapshot in survey.of("share snapshot"):
        web.part(snapshot, survey.get("share", snapshot.body["share_id"]))
    for share in survey.of("share"):
        web.precedes(share, survey.get("share snapshot", share.body.get("snapshot_id")))
        web.holds(share, survey.get("share network", share.body.get("share_network_id")))


def _zones(web: DependencyGraph) -> None:
    by_name = {zone.name.lower(): zone for zone in web.survey.of("zone")}
    for name, zone in by_name.items():
        while name := name.partition(".")[2]:
            web.holds(zone, by_name.get(name))


def _secrets(web: DependencyGraph) -> None:
    survey = web.survey
    for container in survey.of("secret container"):
        for each in container.body.get("secret_refs") or ():
            web.uses(container, survey.get("secret", uuid_in(each["secret_ref"])))
    for order in survey.of("secret order"):
        web.uses(
            order, _secret(web, order.body.get("secret_ref") or order.body.get("container_ref"))
        )
    # Without its key, encrypted data is lost.
    for item in survey.of("volume", "backup", "image"):
        key = item.body.get("encryption_key_id") or item.body.get("cinder_encryption_key_id")
        web.holds(item, survey.get("secret", key))
    for listener in survey.of("listener"):
        balancer = survey.get("load balancer", listener.body["loadbalancers"][0]["id"])
        for url in _certificates(listener):
            web.uses(balancer, _secret(web, url))


def _secret(web: DependencyGraph, url: str | None) -> Item | None:
    id = uuid_in(url or "")
    return web.survey.get("secret", id) or web.survey.get("secret container", id)


def _certificates(listener: Item) -> list[str]:
    single = [value for key, value in listener.body.items() if key.endswith("_container_ref")]
    return [*filter(None, single), *(listener.body.get("sni_container_refs") or ())]
