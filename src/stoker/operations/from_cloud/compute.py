"""Refines the drafts of servers and volumes."""

from collections.abc import Set
from contextlib import suppress

from stoker.model.cloud import Cloud
from stoker.model.errors import Forbidden, Gone
from stoker.operations.from_cloud.draft import Draft, Drafts, Parameter, Reference
from stoker.operations.from_cloud.names import slug
from stoker.operations.from_cloud.relations import is_made_by_nova
from stoker.resources.cinder.api import STORAGE
from stoker.resources.cinder.removal import link_id
from stoker.resources.glance.api import IMAGES
from stoker.resources.neutron.port_roles import has_compute_owner
from stoker.resources.nova import api as nova
from stoker.resources.nova import server_disks, server_nics
from stoker.resources.nova.server_kept_ports import MADE_BY_NOVA
from stoker.resources.nova.server_kept_volumes import NOT_IMPORTED
from stoker.sweep.kinds import VOLUME_ATTACHMENT, Item

_UNREADABLE = "any admin password, injected files, scheduler hints and extra local disks"


async def refine(drafts: Drafts, named: Set[Item]) -> None:
    """The other tool created the `named` ports and attachments."""
    servers, volumes = drafts.of("server"), drafts.of("volume")
    for service, listed in (nova.COMPUTE, servers), (STORAGE, volumes):
        has_choice = bool(listed) and await _zone_count(drafts.cloud, service) != 1
        for draft in listed:
            _availability_zone(draft, has_choice)
    groups = {
        id: g for g in drafts.project.inventory.of("server group") for id in g.body["members"]
    }
    for draft in servers:
        _server(draft, groups.get(draft.item.id))
        _server_ports(drafts, draft, named)
        if not draft.item.body["image"]:
            flavor = await drafts.cloud.get(nova.FLAVORS, draft.properties["flavor"]) or {}
            draft.data["ephemeral_disk"] = bool(flavor.get("OS-FLV-EXT-DATA:ephemeral"))
    default_type = await _default_volume_type(drafts.cloud) if volumes else None
    roots = {id for draft in servers for id in server_disks.volumes_named(draft.properties)}
    for draft in volumes:
        if draft.properties.get("volume_type") == default_type:
            draft.drop("volume_type")
        if not draft.properties.get("read_only"):
            draft.drop("read_only")
        await _volume_source(drafts.cloud, draft, is_root=draft.item.id in roots)
    for draft in servers:
        _volumes_deleted_with_server(drafts, draft, named)
        _volumes_left_out(drafts, draft)


async def _zone_count(cloud: Cloud, service: str) -> int | None:
    with suppress(Forbidden, Gone):
        reply = await cloud.request(service, "GET", "/os-availability-zone")
        return len(reply.json["availabilityZoneInfo"])
    return None


async def _default_volume_type(cloud: Cloud) -> str | None:
    with suppress(Forbidden, Gone):
        return str(
            (await cloud.request(STORAGE, "GET", "/types/default")).json["volume_type"]["id"]
        )
    return None


def _availability_zone(draft: Draft, has_choice: bool) -> None:
    if (zone := draft.properties.pop("availability_zone", None)) and has_choice:
        kind = draft.item.kind
        name, description = f"{kind}_zone_{slug(zone)}", f"An availability zone for {kind}s"
        draft.properties["availability_zone"] = Parameter(name, description, zone)


def _server(draft: Draft, group: Item | None) -> None:
    properties = draft.properties
    draft.drop("security_groups", *(() if properties.get("config_drive") else ["config_drive"]))
    if properties.get("diskConfig") == "MANUAL":
        draft.drop("diskConfig")
    if group:
        properties["scheduler_hints"] = {"group": Reference("server_group", group.id)}
    if "user_data" not in draft.observed:
        draft.lacks.append("any user data, which could not be read")
    elif text := properties.get("user_data"):  # It often holds passwords.
        name = f"{slug(draft.item.name) or 'server'}_user_data"
        properties["user_data"] = Parameter(name, "A server's user data", text, hidden=True)
    draft.lacks.append(f"{_UNREADABLE}, which Nova does not show")


def _server_ports(drafts: Drafts, draft: Draft, named: Set[Item]) -> None:
    """Every port is a resource, so that its addresses outlast the server."""
    server = draft.item
    # Nova lists the addresses in the order of the guest's interfaces.
    listed = (address for held in server.body["addresses"].values() for address in held)
    macs = [address.get("OS-EXT-IPS-MAC:mac_addr") for address in listed]

    def position(port: Item) -> tuple[int, float, str]:
        mac = port.body["mac_address"]
        return macs.index(mac) if mac in macs else len(macs), port.created or 0, port.id

    of_device = drafts.project.ports_of[server.id]
    ports = sorted((port for port in of_device if has_compute_owner(port.body)), key=position)
    entries = [{"port": port.id} for port in ports]
    draft.properties["networks"] = entries or server_nics.UNPLUGGED
    draft.data[MADE_BY_NOVA] = [
        p.id for p in ports if p not in named and is_made_by_nova(p, server)
    ]


def _volumes_deleted_with_server(drafts: Drafts, draft: Draft, named: Set[Item]) -> None:
    """An attachment has no `delete_on_termination`, so these become the server's block devices."""
    server, devices = draft.item, {}
    for held in server.body[nova.VOLUMES_HELD]:
        link = drafts.get(VOLUME_ATTACHMENT, link_id(server.id, held["id"]))
        volume = drafts.get("volume", held["id"])
        if link and volume and held.get("delete_on_termination") and link.item not in named:
            del drafts.by_item[link.item]
            paths = {each["server_id"]: each["device"] for each in volume.item.body["attachments"]}
            devices[held["id"]] = paths.get(server.id) or ""
    for id in sorted(devices, key=lambda id: (devices[id], id)):
        device = {"volume_id": id, "boot_index": -1, "delete_on_termination": True}
        draft.properties.setdefault(server_disks.NEW, []).append(device)


def _volumes_left_out(drafts: Drafts, draft: Draft) -> None:
    """`down` must not let Nova delete a volume that is not imported."""
    left_out = draft.data[NOT_IMPORTED] = [
        held["id"]
        for held in draft.item.body[nova.VOLUMES_HELD]
        if held.get("delete_on_termination") and not drafts.get("volume", held["id"])
    ]
    for device in draft.properties.get(server_disks.NEW, ()):
        if not device["delete_on_termination"] or device["volume_id"] in left_out:
            del device["delete_on_termination"]


async def _volume_source(cloud: Cloud, draft: Draft, *, is_root: bool) -> None:
    """A snapshot or volume that this volume copied would tie the template to this project."""
    properties = draft.properties
    if properties.keys() & {"snapshot_id", "source_volid", "backup_id"}:
        draft.lacks.append("the snapshot, volume or backup that it was copied from")
    draft.drop("snapshot_id", "source_volid", "backup_id", "image")
    if image := (draft.item.body.get("volume_image_metadata") or {}).get("image_id"):
        if is_root or (cloud.endpoint(IMAGES.service) and await cloud.get(IMAGES, image)):
            properties["image"] = image
        else:
            draft.lacks.append("its image, which no longer exists")
    elif draft.item.body.get("bootable") == "true":
        draft.lacks.append("its bootable flag")
