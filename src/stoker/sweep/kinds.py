"""The kinds of object that a sweep lists, and `Item`, which represents an object of any kind."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from stoker.model.cloud import Collection, Json
from stoker.model.errors import Blocker
from stoker.model.shell import shell_command
from stoker.resources.barbican import api as barbican
from stoker.resources.cinder import api as cinder
from stoker.resources.designate.zone import RECORD_SET, ZONES
from stoker.resources.glance.api import IMAGES
from stoker.resources.manila import api as manila
from stoker.resources.neutron import api as neutron
from stoker.resources.neutron.addons import ADDONS
from stoker.resources.nova import api as nova
from stoker.resources.octavia.api import BALANCERS
from stoker.resources.swift.api import SWIFT
from stoker.resources.zun.container import CONTAINERS

APP_CONTAINER = "application container"
INTERFACE, ROUTE, FORWARDING = "router interface", "route", "port forwarding"

# These are listed only to learn which objects hold parts of stacks.
BALANCER_PART, NETWORK_PART = "load balancer part", "network part"


@dataclass(frozen=True, slots=True)
class Kind:
    collection: Collection
    command: str
    """The delete command, without `openstack` and the ID."""
    extension: str | None = None
    holds_data: bool = False
    markable: bool = True
    """If False, only `--project` selects this kind."""
    held_by: tuple[str, ...] = ()
    """The kinds that may use this kind. If one cannot be listed, this kind is not deleted."""
    swept: bool = True
    """If False, an object is only reported, unless it is named with `--remove-blocker`."""


KINDS: Mapping[str, Kind] = {
    "server": Kind(nova.SERVERS, "server delete", holds_data=True),
    "server group": Kind(nova.SERVER_GROUPS, "server group delete", held_by=("server",)),
    "port": Kind(neutron.PORTS, "port delete", held_by=("trunk",)),
    "trunk": Kind(neutron.TRUNKS, "network trunk delete", "trunk", held_by=("port",)),
    "floating IP": Kind(
        neutron.FLOATING_IPS, "floating ip delete", "router", held_by=(FORWARDING,)
    ),
    "router": Kind(neutron.ROUTERS, "router delete", "router", held_by=("port", "floating IP")),
    "subnet": Kind(neutron.SUBNETS, "subnet delete", held_by=("port", "router", "floating IP")),
    "subnet pool": Kind(
        neutron.SUBNET_POOLS, "subnet pool delete", "subnet_allocation", held_by=("subnet",)
    ),
    "network": Kind(neutron.NETWORKS, "network delete", held_by=("port", "subnet", NETWORK_PART)),
    "security group": Kind(
        neutron.SECURITY_GROUPS, "security group delete", "security-group", held_by=("port",)
    ),
    "load balancer": Kind(BALANCERS, "loadbalancer delete --cascade", held_by=(BALANCER_PART,)),
    # These versions are the first to show a volume's encryption key and a backup's metadata.
    "volume": Kind(
        replace(cinder.VOLUMES, microversion="3.64"),
        "volume delete",
        holds_data=True,
        held_by=("snapshot",),
    ),
    "snapshot": Kind(cinder.SNAPSHOTS, "volume snapshot delete", holds_data=True),
    "backup": Kind(
        replace(cinder.BACKUPS, microversion="3.43"), "volume backup delete", holds_data=True
    ),
    "image": Kind(IMAGES, "image delete", holds_data=True, held_by=("server",)),
    "container": Kind(
        Collection(SWIFT, "", None, None, id_key="name"),
        "container delete --recursive",
        holds_data=True,
    ),
    "zone": Kind(ZONES, "zone delete", holds_data=True, markable=False, held_by=(RECORD_SET,)),
    "secret": Kind(
        barbican.SECRETS,
        "secret delete",
        holds_data=True,
        markable=False,
        held_by=("volume", "secret container", "load balancer", "listener"),
    ),
    "secret container": Kind(barbican.CONTAINERS, "secret container delete", markable=False),
    "secret order": Kind(barbican.ORDERS, "secret order delete", markable=False),
    "share": Kind(manila.SHARES, "share delete", holds_data=True, held_by=("share snapshot",)),
    "share snapshot": Kind(manila.SNAPSHOTS, "share snapshot delete", holds_data=True),
    "share network": Kind(manila.NETWORKS, "share network delete", swept=False),
    "security service": Kind(
        manila.SERVICES, "share security service delete", markable=False, swept=False
    ),
    APP_CONTAINER: Kind(CONTAINERS, "appcontainer delete", holds_data=True, swept=False),
    **{
        addon.kind: Kind(addon.collection, f"{addon.noun} delete", addon.extension, swept=False)
        for addon in ADDONS
    },
}

# Links. Removing a link does not delete the objects that it joins.
BINDING = "floating IP binding"
GROUP_USE = "security group use"
PORT_ATTACHMENT = "port attachment"
VOLUME_ATTACHMENT = "volume attachment"
SUBPORT = "subport"
LOCK = "server lock"
PROTECTION = "image protection"
TAG = "tag"
LINKS = frozenset(
    {BINDING, GROUP_USE, PORT_ATTACHMENT, VOLUME_ATTACHMENT, SUBPORT, LOCK, PROTECTION, TAG}
)


@dataclass(slots=True, eq=False)
class Item:
    """An object as it was listed, or a part or link that the listings imply."""

    kind: str
    id: str
    name: str = ""
    project: str | None = None
    """None if the object is known only from another object's reference."""
    body: Json = field(default_factory=dict)
    created: float | None = None
    aliases: tuple[str, ...] = ()
    """Other IDs under which a stack may record the object."""
    presented_as: Blocker | None = None

    @property
    def key(self) -> tuple[str, str]:
        return self.kind, self.id

    @property
    def ids(self) -> tuple[str, ...]:
        return self.id, *self.aliases

    @property
    def is_link(self) -> bool:
        return self.kind in LINKS

    @property
    def is_swept(self) -> bool:
        return self.kind not in KINDS or KINDS[self.kind].swept

    @property
    def holds_data(self) -> bool:
        if self.kind in KINDS:
            return KINDS[self.kind].holds_data
        return self.kind in ("object", RECORD_SET)

    @property
    def tags(self) -> list[str]:
        return self.body.get("tags") or []

    @property
    def description(self) -> str:
        return self.body.get("description") or ""

    def metadata(self, key: str) -> str | None:
        """Swift lowercases keys. An image's `metadata` is a text property, so it is ignored."""
        values: Mapping[str, str] = (self.kind != "image" and self.body.get("metadata")) or {}
        return values.get(key.lower() if self.kind == "container" else key)

    def as_blocker(self) -> Blocker:
        if self.presented_as:
            return self.presented_as
        owner = f"project {self.project}" if self.project else ""
        command = shell_command(f"openstack {KINDS[self.kind].command}", self.id)
        return Blocker(self.kind, self.id, self.name, owner, command)

    def __str__(self) -> str:
        return f"{self.kind} {self.name or self.id}"
