"""A project that is being changed as a plan would change it, one resource at a time."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Set
from dataclasses import dataclass, field

from stoker.engine.session import Session
from stoker.model.cloud import Json
from stoker.model.instance import Instance
from stoker.model.resource import ResourceType
from stoker.model.values import Properties, Unknown, Value, is_known, select
from stoker.preview.project import Project
from stoker.preview.reach import StackObjects
from stoker.preview.reach.addresses import STAND_IN, is_stand_in
from stoker.preview.surroundings import Want

_ATTRIBUTE_FIELDS = {
    "PrivateIpAddress": "fixed_ips.0.ip_address",
    "AllocationId": "id",
    "ip": "floating_ip_address",
    "DNSName": "vip_address",
    "vip.address": "vip_address",
    "vip.port_id": "vip_port_id",
}
_SPECS = (
    *("admin_state_up", "port_security_enabled", "security_groups", "allowed_address_pairs"),
    *("fixed_ips", "router:external", "cidr", "gateway_ip", "host_routes", "routes"),
    *("external_gateway_info", "ports", "router_ids"),
    *("port_id", "fixed_ip_address", "floating_network_id"),
)
"""The keys of `value_specs` whose values matter."""


class NotKnown(Exception):
    """A resource's effect cannot be predicted. The argument continues "because ..."."""


@dataclass(slots=True)
class Resource:
    """One resource, as it is stored or as it is planned."""

    path: str
    type: ResourceType
    id: str
    """The physical ID, or a stand-in."""
    properties: Properties
    """With every key, and no secret marks."""
    instance: Instance | None = None
    """None if the resource is still to be created."""
    before: Properties = field(default_factory=dict)
    changed: Set[str] = frozenset()
    metadata: Mapping[str, Value] = field(default_factory=dict)
    is_external: bool = False

    def __getitem__(self, name: str) -> Value:
        value = self.properties.get(name)
        if name == "value_specs" and isinstance(value, dict):
            value = {key: value[key] for key in value if key in _SPECS or is_known(value[key])}
        if not is_known(value):
            raise NotKnown(f"the value of {name} is not known yet")
        return value

    def changes(self, *names: str) -> bool:
        return self.instance is None or not self.changed.isdisjoint(names)

    def part(self, name: str) -> str:
        """The ID of one of the resource's objects, or a stand-in."""
        intent = self.instance.intents.get(name) if self.instance else None
        return intent.id if intent and intent.id else f"{STAND_IN}{self.path} {name}"

    @property
    def data(self) -> Mapping[str, Value]:
        return self.instance.data if self.instance else {}


@dataclass(frozen=True, slots=True)
class Effect:
    """What a type does to the objects that decide who can reach what."""

    properties: tuple[str, ...]
    """The properties that matter."""
    put: Callable[["Draft", Resource], None]
    """Creates or updates."""
    remove: Callable[["Draft", Resource], None] | None = None
    """By default the main object is removed."""
    kind: str | None = None
    """The kind of the main object. A link has none, and is updated by `remove` and then `put`."""
    part: str | None = None
    """The part that is the main object, if the physical ID belongs to another."""

    def main_id(self, resource: Resource) -> str:
        return resource.part(self.part) if self.part else resource.id


class Draft:
    def __init__(
        self,
        session: Session,
        project: Project,
        stack: StackObjects,
        resources: Mapping[str, tuple[Resource, Effect]],
    ) -> None:
        self.session = session
        self.project = project
        self.stack = stack
        self.resources = resources
        """By path, the resources that the stack has after the plan."""
        self.by_id = {resource.id: resource for resource, _ in resources.values()}
        self.wants: set[Want] = set()
        """The objects that were looked for. A project that has them gives a better draft."""
        self.removed: set[str] = set()
        self._ports: dict[str, dict[str, None]] = defaultdict(dict)
        for port in project.of("port"):
            self._ports[port.get("device_id") or ""][port["id"]] = None

    def find(self, kind: str, id: str | None) -> Json | None:
        found = self.project.get(kind, id)
        if id and not found and not is_stand_in(id) and id not in self.removed:
            self.wants.add(Want(kind, "id", id))
        return found

    def get(self, kind: str, id: str | None) -> Json:
        if found := self.find(kind, id):
            return found
        raise NotKnown(
            f"its {kind} is not known" if is_stand_in(id) else f"its {kind} cannot be read"
        )

    def search(self, kind: str, name: str, value: Value) -> list[Json]:
        if not is_stand_in(value):
            self.wants.add(Want(kind, name, value))
        return [body for body in self.project.of(kind) if body.get(name) == value]

    def ports_of(self, device_id: str) -> list[Json]:
        ports = (self.project.get("port", id) for id in self._ports[device_id])
        return [port for port in ports if port and port["device_id"] == device_id]

    def add(self, kind: str, resource: Resource, body: Json) -> None:
        self.stack.paths[body["id"]] = resource.path
        self._store(kind, body)

    def patch(self, kind: str, id: str, fields: Json) -> None:
        self._store(kind, self.get(kind, id) | fields)

    def remove(self, kind: str, id: str) -> None:
        self.removed.add(id)
        self.project.remove(kind, id)

    def _store(self, kind: str, body: Json) -> None:
        self.project.add(kind, body)
        if kind == "port":
            self._ports[body["device_id"]][body["id"]] = None

    def resolve(self, value: Value) -> Value:
        """Replace each Unknown that is an ID or an address of a predicted object."""
        if isinstance(value, dict):
            return {key: self.resolve(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.resolve(item) for item in value]
        if not isinstance(value, Unknown) or " via " in value.source:
            return value
        path = value.source
        while path and path not in self.resources:
            path = path.rpartition(".")[0]
        if not path:
            return value
        resource, effect = self.resources[path]
        if value.is_reference:
            return resource.id
        attribute = value.source[len(path) + 1 :].removeprefix("show.")
        if attribute in ("name", "id"):  # The properties that matter take a name only for an ID.
            return resource.id
        if effect.kind == "server":
            found = self._server_attribute(resource.id, attribute)
        else:
            body = self.project.get(effect.kind or "", effect.main_id(resource))
            found = select(body, _ATTRIBUTE_FIELDS.get(attribute, attribute).split("."))
        return value if found is None else found

    def _server_attribute(self, id: str, attribute: str) -> Value:
        """Such as `first_address`, `networks.NAME.0` or `addresses.NAME.0.port`."""
        name, _, rest = attribute.partition(".")
        ports = self.ports_of(id)
        if name in ("first_address", "PrivateIp", "PrivateDnsName"):
            return select(_address_entries(ports), [0, "addr"])
        if name not in ("networks", "addresses"):
            return None
        network, *steps = rest.rsplit(".", 1 if name == "networks" else 2)
        if len({port["network_id"] for port in ports}) > 1:
            ports = [port for port in ports if network in self._names_of(port["network_id"])]
        found = select(_address_entries(ports), [*steps, "addr"] if name == "networks" else steps)
        return found if isinstance(found, str) else None

    def _names_of(self, network_id: str) -> list[Value]:
        own = self.by_id.get(network_id)
        found = self.find("network", network_id) or {}
        return [network_id, found.get("name"), own and own.properties.get("name")]

    def version_of(self, fixed: Json) -> int:
        subnet = self.project.get("subnet", fixed.get("subnet_id")) or {}
        return int(subnet.get("ip_version") or (6 if ":" in fixed["ip_address"] else 4))


def _address_entries(ports: list[Json]) -> list[Json]:
    return [
        {"addr": fixed["ip_address"], "port": port["id"]}
        for port in ports
        for fixed in port["fixed_ips"]
    ]


def put_fields(draft: Draft, resource: Resource, names: tuple[str, ...], defaults: Json) -> Json:
    """The fields that the plan sets. An update leaves the other fields as the cloud has them."""
    type: Value = resource.type

    def body(properties: Properties) -> Json:
        return defaults | type.body(properties)  # type: ignore[no-any-return]

    wanted = body({name: resource[name] for name in names if name in resource.properties})
    if resource.instance is None:
        return {"id": resource.id, "project_id": draft.project.id} | wanted
    earlier = body({name: resource.before[name] for name in names if name in resource.before})
    repaired = {type.fields.get(name, name) for name in resource.changed}
    return {
        name: value
        for name, value in wanted.items()
        if name in repaired or value != earlier.get(name)
    }


def store(draft: Draft, resource: Resource, kind: str, fields: Json) -> None:
    if resource.instance:
        draft.patch(kind, resource.id, fields)
    else:
        draft.add(kind, resource, fields)
