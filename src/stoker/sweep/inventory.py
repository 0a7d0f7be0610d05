"""Lists a project: all kinds concurrently, each in as few requests as its service allows."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from urllib.parse import unquote

from stoker.cloud.secrets import is_state_key
from stoker.cloud.stack_marks import is_mark
from stoker.model.cloud import Cloud, Json, Query
from stoker.model.errors import CloudError, Forbidden
from stoker.resources.barbican.api import BARBICAN, LONGEST_PAGE, uuid_in
from stoker.resources.lookup import is_uuid, owner_of
from stoker.resources.neutron import api as neutron
from stoker.resources.neutron import blockers, routing
from stoker.resources.neutron.port_roles import has_compute_owner
from stoker.resources.octavia.api import LISTENERS
from stoker.resources.swift import api as swift
from stoker.sweep.kinds import APP_CONTAINER, FORWARDING, KINDS, Item

_NETWORKS_PER_QUERY = 50
# Before this microversion, Nova's listing leaves out the servers of a cell that it cannot reach.
# A filter or a page size has the same effect.
_LISTS_DOWN_CELLS = "2.69"
_CONTAINER_META = "x-container-meta-"
_OWNER_KEYS = (
    "owner",
    "os-extended-snapshot-attributes:project_id",
    "os-backup-project-attr:project_id",
)
# These services list only the token's project by default, and may omit an object's project.
_SCOPED_BY_TOKEN = ("block-storage", "object-store", "key-manager", "shared-file-system")


@dataclass(slots=True)
class ProjectInventory:
    project: str
    unread: dict[str, str] = field(default_factory=dict)
    """The error for each kind that could not be listed."""
    listed: set[str] = field(default_factory=set)
    """The kinds that were listed completely."""
    dead_servers: set[str] = field(default_factory=set)
    """The IDs that ports or volumes still refer to, though Nova has no such server."""
    _items: dict[str, dict[str, Item]] = field(default_factory=lambda: defaultdict(dict))
    forbidden: set[str] = field(default_factory=set)
    """The kinds that the cloud does not let this user list."""

    def add(self, item: Item) -> Item:
        return self._items[item.kind].setdefault(item.id, item)

    def drop(self, item: Item) -> None:
        del self._items[item.kind][item.id]

    def of(self, *kinds: str) -> list[Item]:
        return [item for kind in kinds for item in self._items[kind].values()]

    def get(self, kind: str, id: str | None) -> Item | None:
        return self._items[kind].get(id or "")

    def everything(self) -> list[Item]:
        return self.of(*self._items)


async def list_project(
    cloud: Cloud, kinds: Iterable[str], *, unread: Mapping[str, str], container_metadata: bool
) -> ProjectInventory:
    """Kinds in `unread` have failed before, and are not requested again."""
    inventory = ProjectInventory(cloud.project_id, dict(unread))
    kinds = [kind for kind in kinds if kind not in unread]

    async def read(kind: str) -> list[Json]:
        try:
            listed = await _list(cloud, kind)
            return (
                await _with_metadata(cloud, listed)
                if kind == "container" and container_metadata
                else listed
            )
        except CloudError as error:
            # Some of Neutron's add-ons are for admins only.
            is_addon = KINDS[kind].extension and not KINDS[kind].swept
            if not (is_addon and isinstance(error, Forbidden)):
                inventory.unread[kind] = error.message
            if isinstance(error, Forbidden):
                inventory.forbidden.add(kind)
            return []

    for kind, listed in zip(kinds, await asyncio.gather(*map(read, kinds)), strict=True):
        for body in listed:
            if kind == "server" and "name" not in body:  # Nova then omits most fields.
                inventory.unread[kind] = f"Nova cannot reach the cell of server {body['id']}"
            elif "DELETED" not in (body.get("status"), body.get("provisioning_status")):
                inventory.add(_item(cloud, kind, body))
    inventory.listed = set(kinds) - inventory.unread.keys()
    if "server" in inventory.listed:
        await _find_unlisted_servers(cloud, inventory)
    if inventory.of("load balancer") and inventory.of("secret"):
        await _find_listeners(cloud, inventory)
    await asyncio.gather(
        *(_find_forwardings(cloud, inventory, ip) for ip in inventory.of("floating IP"))
    )
    return inventory


def server_of(port: Item) -> str | None:
    attached = has_compute_owner(port.body)
    return str(port.body["device_id"]) if attached and port.body["device_id"] else None


def parse_time(text: str | None) -> float | None:
    """A time without a zone is UTC in every service."""
    try:
        parsed = datetime.fromisoformat(text or "")
    except ValueError:
        return None
    return parsed.replace(tzinfo=parsed.tzinfo or UTC).timestamp()


async def _list(cloud: Cloud, name: str) -> list[Json]:
    kind = KINDS[name]
    # Neutron's 404 for a missing extension looks like the reply of a service that is starting.
    if kind.extension and not await cloud.supports(neutron.NETWORK, kind.extension):
        return []
    collection, queries = kind.collection, await _queries(cloud, name)
    if name == "server":
        collection = replace(collection, microversion=_LISTS_DOWN_CELLS)
    pages = await asyncio.gather(*(cloud.list(collection, query) for query in queries))
    return [body for page in pages for body in page if not (is_mark(body) or is_state_key(body))]


async def _queries(cloud: Cloud, kind: str) -> list[Query]:
    """Filters only save work: each object's project is checked afterwards."""
    own, service = {"project_id": cloud.project_id}, KINDS[kind].collection.service
    if kind == "port":
        # Other projects' ports on our networks matter too. A member sees only those anyway.
        if "admin" not in cloud.roles:
            return [{}]
        ids = [network["id"] for network in await neutron.having(cloud, neutron.NETWORKS, **own)]
        starts = range(0, len(ids), _NETWORKS_PER_QUERY)
        return [own, *({"network_id": ids[at : at + _NETWORKS_PER_QUERY]} for at in starts)]
    if service in (neutron.NETWORK, "load-balancer"):
        return [own]
    if kind == "image":
        query = {"owner": cloud.project_id, "limit": 1000}
        return [query, query | {"os_hidden": True}]
    if service == BARBICAN:
        return [{"limit": LONGEST_PAGE}]
    return [{"format": "json"}] if kind == "container" else [{}]


async def _with_metadata(cloud: Cloud, containers: list[Json]) -> list[Json]:
    all_headers = await asyncio.gather(
        *(swift.headers_of(cloud, container["name"]) for container in containers)
    )
    return [
        container | {"metadata": _metadata_in(headers)}
        for container, headers in zip(containers, all_headers, strict=True)
        if headers is not None
    ]


def _metadata_in(headers: Mapping[str, str]) -> dict[str, str]:
    return {
        name.removeprefix(_CONTAINER_META): unquote(value)
        for name, value in headers.items()
        if name.startswith(_CONTAINER_META)
    }


def _item(cloud: Cloud, kind: str, body: Json) -> Item:
    collection = KINDS[kind].collection
    id = str(body[collection.id_key])
    project = owner_of(body) or next(filter(None, map(body.get, _OWNER_KEYS)), None)
    if kind == "image":  # An image can have a property of any name, such as project_id.
        project = body.get("owner")
    if project is None and collection.service in _SCOPED_BY_TOKEN:
        project = cloud.project_id
    name = body.get("name") or body.get("floating_ip_address") or ""
    created = parse_time(body.get("created_at") or body.get("created") or body.get("last_modified"))
    if collection.service == BARBICAN:
        return Item(kind, uuid_in(id), name, project, body, created, aliases=(id,))
    return Item(kind, id, name, project, body, created)


async def _find_unlisted_servers(cloud: Cloud, inventory: ProjectInventory) -> None:
    """Nova does not list a soft-deleted server, but the server keeps its ports and volumes."""
    ids = {server_of(port) for port in inventory.of("port") if port.project == inventory.project}
    ids |= {
        attachment["server_id"]
        for v in inventory.of("volume")
        for attachment in v.body["attachments"]
    }

    async def look_for(id: str) -> None:
        try:
            server = await cloud.get(KINDS["server"].collection, id)
        except CloudError:
            return  # The server stays unknown, so it counts as a holder.
        if server and server["status"] != "DELETED":
            inventory.add(_item(cloud, "server", server))
        elif APP_CONTAINER not in inventory.unread:  # Zun's ports and volumes look like Nova's.
            inventory.dead_servers.add(id)

    ids -= {device.id for device in inventory.of("server", APP_CONTAINER)}
    unlisted = sorted(id for id in ids if id and is_uuid(id))
    await asyncio.gather(*map(look_for, unlisted))


async def _find_forwardings(cloud: Cloud, inventory: ProjectInventory, address: Item) -> None:
    try:
        for forwarding in await routing.forwardings(cloud, address.body):
            blocker, body = (
                blockers.forwarding(address.body, forwarding),
                forwarding | {"address": address.id},
            )
            item = Item(FORWARDING, forwarding["id"], blocker.name, address.project, body)
            inventory.add(item).presented_as = blocker
    except CloudError as error:
        inventory.unread[FORWARDING] = error.message


async def _find_listeners(cloud: Cloud, inventory: ProjectInventory) -> None:
    """Listeners are deleted with their load balancers, and listed only for their certificates."""
    try:
        for body in await cloud.list(LISTENERS, {"project_id": cloud.project_id}):
            inventory.add(Item("listener", body["id"], body["name"], cloud.project_id, body))
    except CloudError as error:
        inventory.unread["listener"] = error.message
