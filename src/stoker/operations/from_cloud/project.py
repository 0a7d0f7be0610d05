"""Lists a project's objects with their parts, so that no object needs a request of its own."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from stoker.cloud import Connection
from stoker.model.cloud import Collection, Json
from stoker.model.errors import Refused
from stoker.model.values import Properties
from stoker.operations.from_cloud.kinds import TYPES
from stoker.resources.cinder import api as cinder
from stoker.resources.designate.zone import DNS, RECORD_SET, recordsets_of
from stoker.resources.neutron import api as neutron
from stoker.resources.neutron.port_roles import PortUse, classify
from stoker.resources.nova import api as nova
from stoker.resources.octavia import api as octavia
from stoker.resources.swift.api import SWIFT
from stoker.sweep.inventory import ProjectInventory, list_project, parse_time
from stoker.sweep.kinds import FORWARDING, KINDS, Item

_RECORD_SETS = Collection(DNS, "/recordsets", None, "recordsets")
_OPTIONAL = ("load balancer", "zone", "container")
"""Many clouds give these to only some users, and no other kind is made of them."""


@dataclass(slots=True)
class Project:
    inventory: ProjectInventory
    region: str | None
    parents: dict[Item, Item] = field(default_factory=dict)
    """For each part, the object that the cloud deletes it with."""
    followers: dict[Item, list[Item]] = field(default_factory=lambda: defaultdict(list))
    """The items that are selected with an item: its parts, and the links that block its deletion.
    """
    known: dict[Item, Properties] = field(default_factory=dict)
    """The properties that say where a part is, or which objects a link joins."""
    port_uses: dict[str, PortUse] = field(default_factory=dict)
    """By port ID."""
    ports_of: dict[str, list[Item]] = field(default_factory=lambda: defaultdict(list))
    """By the ID of their device."""

    def get(self, kind: str, id: str | None) -> Item | None:
        return self.inventory.get(kind, id)

    def own(self, *kinds: str) -> list[Item]:
        """An admin's listings, and a shared network, show the objects of other projects too."""
        return [item for item in self.inventory.of(*kinds) if self.is_own(item)]

    def is_own(self, item: Item) -> bool:
        return item.project == self.inventory.project

    def parts_of(self, item: Item) -> list[Item]:
        return [part for part in self.followers[item] if self.parents.get(part) is item]

    def add(self, kind: str, id: str, body: Json, parent: Item | None, **known: str) -> Item:
        name, created = body.get("name") or "", parse_time(body.get("created_at"))
        item = self.inventory.add(Item(kind, id, name, self.inventory.project, body, created))
        self.known[item] = known
        self.add_part(item, parent)
        return item

    def add_part(self, part: Item, parent: Item | None) -> None:
        if parent:
            self.parents[part] = parent
            self.add_follower(part, parent)

    def add_follower(self, follower: Item | None, *leaders: Item | None) -> None:
        for leader in leaders:
            if follower and leader:
                self.followers[leader].append(follower)


async def read_project(cloud: Connection, *, every_kind: bool) -> Project:
    """`cloud` is a view that shares reads. `every_kind` adds the kinds that cannot be imported."""
    kinds = [
        name
        for name, kind in KINDS.items()
        if (every_kind or name in TYPES) and cloud.endpoint(kind.collection.service)
    ]
    if "container" in kinds and not await cloud.supports(SWIFT, "account"):
        kinds.remove("container")
    inventory = await list_project(cloud, kinds, unread={}, container_metadata=True)
    for kind, error in inventory.unread.items():
        if kind in TYPES and not (kind in _OPTIONAL and kind in inventory.forbidden):
            raise Refused(
                f"The objects of the kind {kind} could not be listed: {error}",
                hint="The template would be incomplete. Try again when the service works. If the "
                "project never used the service, turn it off in clouds.yaml, as in "
                "`has_dns: false`.",
            )
    project = Project(inventory, cloud.region)
    _index_ports(project)
    await asyncio.gather(
        _remember(cloud, project), _balancer_parts(cloud, project), _record_sets(cloud, project)
    )
    return project


def _index_ports(project: Project) -> None:
    inventory, vip_ports = project.inventory, None
    if "load balancer" in inventory.listed:
        vip_ports = {lb.id: lb.body["vip_port_id"] for lb in inventory.of("load balancer")}
    for port in inventory.of("port"):
        project.port_uses[port.id] = classify(port.body, vip_ports)
        project.ports_of[port.body["device_id"]].append(port)


async def _remember(cloud: Connection, project: Project) -> None:
    """Give the listings to the view, under the collections that the types read."""
    inventory, reads = project.inventory, cloud.shared_reads
    for kind in TYPES.keys() & KINDS.keys() - {"server", "container"}:
        collection = cinder.VOLUMES if kind == "volume" else KINDS[kind].collection
        reads.remember(collection, _bodies(inventory.of(kind)))
    for group in inventory.of("security group"):
        reads.remember(neutron.SECURITY_GROUP_RULES, group.body["security_group_rules"])
    for forwarding in inventory.of(FORWARDING):
        address = forwarding.body["address"]
        reads.remember(neutron.forwardings_of(address), [forwarding.body])
        project.known[forwarding] = {"floating_ip": address}
        project.add_part(forwarding, project.get("floating IP", address))
        project.add_follower(forwarding, project.get("port", forwarding.body["internal_port_id"]))
    ports = {server.id: _bodies(project.ports_of[server.id]) for server in inventory.of("server")}
    reads.remember_groups(neutron.PORTS, "device_id", ports)
    subnets: dict[str, list[Json]] = {network.id: [] for network in project.own("network")}
    for subnet in inventory.of("subnet"):
        subnets.get(subnet.body["network_id"], []).append(subnet.body)
    reads.remember_groups(neutron.SUBNETS, "network_id", subnets)
    if ports:  # The inventory's listing is at a microversion that does not show a flavor's ID.
        reads.remember(nova.SERVERS, await cloud.list(nova.SERVERS))


def _bodies(items: Iterable[Item]) -> list[Json]:
    return [item.body for item in items]


async def _balancer_parts(cloud: Connection, project: Project) -> None:
    if not project.own("load balancer"):
        return

    async def listed(collection: Collection, **query: str) -> list[Json]:
        bodies = await cloud.list(collection, query)
        cloud.shared_reads.remember(collection, bodies)
        return [body for body in bodies if body[octavia.STATUS] != "DELETED"]

    async def add_children(kind: str, collection: Collection, parent: Item, key: str) -> None:
        for body in await listed(collection):
            project.add(kind, body["id"], body, parent, **{key: parent.id})

    for kind, collection, parent_kind, key in (
        ("listener", octavia.LISTENERS, "load balancer", "loadbalancers"),
        ("pool", octavia.POOLS, "load balancer", "loadbalancers"),
        ("health monitor", octavia.MONITORS, "pool", "pools"),
        ("L7 policy", octavia.POLICIES, "listener", "listener_id"),
    ):
        for body in await listed(collection, project_id=cloud.project_id):
            ids = [body[key]] if isinstance(body[key], str) else [ref["id"] for ref in body[key]]
            if parent := project.get(parent_kind, next(iter(ids), None)):
                project.add(kind, body["id"], body, parent)
    await asyncio.gather(
        *(
            add_children("member", octavia.members_of(pool.id), pool, "pool")
            for pool in project.own("pool")
            if pool.body["members"]
        ),
        *(
            add_children("L7 rule", octavia.rules_of(policy.id), policy, "l7policy")
            for policy in project.own("L7 policy")
            if policy.body["rules"]
        ),
    )


async def _record_sets(cloud: Connection, project: Project) -> None:
    """Designate writes a zone's SOA and NS records, and every record of a secondary zone."""
    for body in await cloud.list(_RECORD_SETS) if project.own("zone") else ():
        zone = project.get("zone", body["zone_id"])
        if zone is None or zone.body["type"] == "SECONDARY" or body["action"] == "DELETE":
            continue
        if body["type"] not in ("SOA", "NS") or body["name"] != zone.name:
            cloud.shared_reads.remember(recordsets_of(zone.id), [body])
            project.add(RECORD_SET, body["id"], body, zone, zone=zone.id)
