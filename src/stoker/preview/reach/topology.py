"""A project's networking objects, indexed for following packets, and the names to show for them."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

from stoker.model.cloud import Json
from stoker.preview.project import Project
from stoker.preview.reach.addresses import EVERYWHERE, Address, parse_range
from stoker.resources.compare import Range
from stoker.resources.lookup import owner_of
from stoker.resources.neutron.port_roles import INTERFACE_OWNERS, has_compute_owner


@dataclass(slots=True)
class StackObjects:
    """Relates a stack's resources to a project's objects."""

    ends: dict[str, tuple[str, str]] = field(default_factory=dict)
    """By path, the kind and ID of each server, port, floating IP and load balancer."""
    paths: dict[str, str] = field(default_factory=dict)
    """By ID, the path of the resource that has the object."""
    unknown_ends: dict[str, str] = field(default_factory=dict)
    """By path, why nothing is known about a resource's own connections."""
    unknown_links: dict[str, str] = field(default_factory=dict)
    """By path, why the effect of a resource on others' connections is not known."""
    searched: set[str] | None = None
    """If only the stack's surroundings were read, the addresses whose ports were looked for."""


@dataclass(slots=True, eq=False)
class Host:
    """A server with all its ports, a load balancer, or a port that has no device."""

    id: str
    name: str
    ports: list[Json]
    balancer: Json | None = None


class Topology:
    def __init__(self, project: Project, stack: StackObjects) -> None:
        self.project = project
        self.stack = stack
        self._addresses: dict[str, list[Address]] = {}
        self._by_field: dict[tuple[str, str], dict[str, list[Json]]] = {}
        self.balancer_at = {one["vip_port_id"]: one for one in project.of("load balancer")}
        self.ports = project.of("port") + [
            _vip_port(balancer)
            for id, balancer in self.balancer_at.items()
            if not project.get("port", id)
        ]
        self.ports_with: dict[str, list[Json]] = defaultdict(list)
        """By fixed address. Networks may overlap, so several ports can have one address."""
        self.pairs_for: dict[tuple[str, str], list[Json]] = defaultdict(list)
        """By network and address, the ports that have the address as an allowed address pair."""
        self.interfaces: dict[str, dict[str, Json]] = defaultdict(dict)
        """By router and subnet."""
        self.routers_on: dict[str, list[str]] = defaultdict(list)
        """By subnet."""
        self.hosts: dict[str, Host] = {}
        self.host_of: dict[str, Host] = {}
        """By port."""
        for port in self.ports:
            self._index(port)
        self.floating = {one["floating_ip_address"]: one for one in project.of("floating IP")}
        self.gateways = {
            address.text: router
            for router in project.of("router")
            for address in self.gateway_addresses(router)
        }

    def _index(self, port: Json) -> None:
        for address in self.addresses(port):
            self.ports_with[address.text].append(port)
        for pair in port.get("allowed_address_pairs") or ():
            paired = parse_range(pair["ip_address"])
            if paired is None or paired.num_addresses == 1:
                self.pairs_for[port["network_id"], Address.of(pair["ip_address"]).text].append(port)
        if is_interface(port):
            for fixed in port["fixed_ips"]:
                self.interfaces[port["device_id"]][fixed["subnet_id"]] = port
                self.routers_on[fixed["subnet_id"]].append(port["device_id"])
        elif not port.get("device_owner", "").startswith("network:"):
            balancer = self.balancer_at.get(port["id"])
            device = port.get("device_id") if has_compute_owner(port) else None
            id = balancer["id"] if balancer else device or port["id"]
            if id not in self.hosts:
                self.hosts[id] = Host(id, self._host_name(id, port), [], balancer)
            self.hosts[id].ports.append(port)
            self.host_of[port["id"]] = self.hosts[id]

    def _host_name(self, id: str, port: Json) -> str:
        if path := self.stack.paths.get(id) or self.stack.paths.get(port["id"]):
            return path
        if id == port["id"]:
            return self.name("port", id)
        return self.name("load balancer" if port["id"] in self.balancer_at else "server", id)

    def hosts_by_key(self) -> dict[str, Host]:
        """By path, which outlasts a replacement, or by ID for a host outside the stack."""
        paths = self.stack.paths
        return {
            paths.get(id) or paths.get(host.ports[0]["id"]) or id: host
            for id, host in self.hosts.items()
        }

    def name(self, kind: str, id: str) -> str:
        """Such as `router edge`. An object of the stack goes by its path."""
        body = self.project.get(kind, id) or {}
        own_name = body.get("name") or body.get("floating_ip_address")
        return f"{kind} {self.stack.paths.get(id) or own_name or id}"

    def port_name(self, port: Json) -> str:
        if is_interface(port):
            return f"the interface of {self.name('router', port['device_id'])}"
        host = self.host_of.get(port["id"])
        return host.name if host else port.get("name") or self.name("port", port["id"])

    def having(self, kind: str, name: str, value: str | None) -> list[Json]:
        if (kind, name) not in self._by_field:
            index = self._by_field[kind, name] = defaultdict(list)
            for body in self.project.of(kind):
                index[body.get(name) or ""].append(body)
        return self._by_field[kind, name].get(value, []) if value else []

    def addresses(self, port: Json) -> list[Address]:
        if port["id"] not in self._addresses:
            self._addresses[port["id"]] = [self.address(fixed) for fixed in port["fixed_ips"]]
        return self._addresses[port["id"]]

    def address(self, fixed: Json) -> Address:
        """The address of an entry in `fixed_ips`."""
        subnet = self.project.get("subnet", fixed.get("subnet_id")) or {}
        address = Address.of(fixed["ip_address"], subnet.get("ip_version", 4))
        cidr = subnet.get("cidr")
        possible = address.range if address.range.prefixlen else parse_range(cidr)
        possible = possible or EVERYWHERE[address.version]
        return replace(address, range=possible, subnet_id=fixed.get("subnet_id"), cidr=cidr)

    def gateway_addresses(self, router: Json) -> list[Address]:
        gateway = router.get("external_gateway_info") or {}
        return [self.address(fixed) for fixed in gateway.get("external_fixed_ips") or ()]

    def port_at(self, network_id: str, address: str) -> Json | None:
        ports = self.ports_with.get(address, ())
        return next((port for port in ports if port["network_id"] == network_id), None)

    def held_as(self, text: str) -> list[Address]:
        """The address with its subnet, once for each port that has it."""
        ports = self.ports_with.get(text, ())
        return [one for port in ports for one in self.addresses(port) if one.text == text]

    def address_on(self, port_id: str, text: str | None) -> Address | None:
        ports = (port for port in self.ports_with.get(text or "", ()) if port["id"] == port_id)
        return next((one for p in ports for one in self.addresses(p) if one.text == text), None)

    def is_inside(self, addresses: Range) -> bool:
        """Whether a range lies within a subnet that is not external."""
        return any(
            addresses.supernet(new_prefix=length) in self._inner_cidrs
            for length in self._inner_lengths
            if length <= addresses.prefixlen
        )

    @cached_property
    def _inner_cidrs(self) -> set[Range]:
        inner = (
            one for one in self.project.of("subnet") if not self.is_external(one["network_id"])
        )
        return {cidr for subnet in inner if (cidr := parse_range(subnet["cidr"]))}

    @cached_property
    def _inner_lengths(self) -> set[int]:
        return {cidr.prefixlen for cidr in self._inner_cidrs}

    def holders(self, port: Json, address: Address) -> list[Json]:
        """The ports that use an address. A port with no device may only reserve it for others."""
        is_reserved = not port.get("device_id") and port["id"] not in self.balancer_at
        sharing = self.pairs_for.get((port["network_id"], address.text)) if is_reserved else None
        return sharing or [port]

    def floating_ip_of(self, router_id: str, address: Address) -> Json | None:
        candidates = self.having("floating IP", "fixed_ip_address", address.text)
        return next((one for one in candidates if one.get("router_id") == router_id), None)

    def is_external(self, network_id: str) -> bool:
        return bool((self.project.get("network", network_id) or {}).get("router:external"))

    def may_hide_devices(self, network_id: str) -> bool:
        """Whether the network can have devices that this project does not see."""
        network = self.project.get("network", network_id)
        return network is None or bool(
            owner_of(network) not in (None, self.project.id)
            or network.get("provider:physical_network")
        )

    def listeners(self, balancer: Json) -> Iterator[Json]:
        for entry in balancer.get("listeners") or ():
            if listener := self.project.get("listener", entry["id"]):
                yield listener


def is_interface(port: Json) -> bool:
    return port.get("device_owner") in INTERFACE_OWNERS


def _vip_port(balancer: Json) -> Json:
    """Octavia may keep the port in a project of its own."""
    vips = [{"subnet_id": balancer["vip_subnet_id"], "ip_address": balancer["vip_address"]}]
    return {
        "id": balancer["vip_port_id"],
        "network_id": balancer["vip_network_id"],
        "fixed_ips": vips + (balancer.get("additional_vips") or []),
    }
