"""Fills a new sandbox with a real project's objects, in place of the seed objects.

Objects are stored directly, with no checks, because the real cloud has accepted them. An object
that is in a pending state is stored as finished, as nothing in the sandbox would finish it.
"""

from collections.abc import Callable, Set

from stoker.sandbox.cinder import attachments
from stoker.sandbox.cloud_copy import CloudCopy
from stoker.sandbox.copying import cinder, neutron, nova, octavia, other_services, quotas
from stoker.sandbox.core import World, stable_id
from stoker.sandbox.keystone import accounts

_NOT_SEEDED = ("network", "image", "block-storage", "compute")


def load(world: World, copy: CloudCopy) -> None:
    for service in _NOT_SEEDED:
        world["_seeded"].put({"id": service})
    _load_account(world, copy)
    _load_settings(world, copy)
    for module in (neutron, cinder, nova, octavia, other_services, quotas):
        module.load(world, copy)


def release_device(world: World, id: str) -> None:
    for device_id in (id, f"lb-{id}"):  # Octavia prefixes the device ID of a VIP port.
        for port in world["port"].where(device_id=device_id):
            _delete_port(world, port["id"])
    for attachment in world["volume_attachment"].where(instance=id):
        attachments.release(world, attachment["volume_id"], id)


def release_service_ports(world: World, places: Set[str], is_kept: Callable[[str], bool]) -> None:
    for port in list(world["port"]):
        owner, device_id = port["device_owner"], port["device_id"]
        if not owner or owner.startswith(("network:", "Octavia", "trunk:")) or is_kept(port["id"]):
            continue
        place = {port["network_id"], *(fixed["subnet_id"] for fixed in port["fixed_ips"])}
        if place & places and device_id not in world["server"]:
            _delete_port(world, port["id"])


def _delete_port(world: World, id: str) -> None:
    world.call(world.admin, "network", "DELETE", f"/v2.0/ports/{id}")


def _load_account(world: World, copy: CloudCopy) -> None:
    world.service("identity")
    for region in world["region"]:
        world["region"].delete(region["id"])
        with world.seeding("copied"):  # Only a seed region is in the catalog.
            world["region"].put({**region, "id": copy.region})
    project, user = world["project"][stable_id("project/demo")], world["user"].named("demo")
    assert user
    world["project"].delete(project["id"])
    world["project"].put({**project, "id": copy.project_id, "name": copy.project_name})
    world["user"].delete(user["id"])
    world["user"].put({**user, "id": copy.user_id})
    # The cloud's own name for the member role is not known.
    for role in {"member", *({"admin", "manager"} & {*copy.roles})}:
        accounts.grant(world, copy.user_id, copy.project_id, stable_id(f"role/{role}"))


def _load_settings(world: World, copy: CloudCopy) -> None:
    settings = {
        "extensions": None if copy.extensions is None else sorted(copy.extensions),
        "default volume type": copy.default_volume_type,
        "providers": copy.providers,
        **{f"{service} version": version for service, version in copy.versions.items()},
        **{f"{service} zones": zones for service, zones in copy.zones.items()},
    }
    for name, value in settings.items():
        if value is not None:
            world["_copied"].put({"id": name, "value": value})
    # The cloud's hosts and physical networks are not known, so they must not cause a refusal.
    for trait in (*copy.traits, "many_hosts", "consoles", "any_zone"):
        world["_trait"].put({"id": trait})
    world["_fabric"].put({"id": "any"})
