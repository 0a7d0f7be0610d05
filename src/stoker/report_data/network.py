"""The network as an operator draws it: subnets merge into networks, and ports into their devices.

Only a few chosen properties are shown, so user data and the like can never reach a report.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from stoker.model.report_data import Device, DeviceKind, NetworkLink
from stoker.model.scrub import scrub
from stoker.model.values import Unknown, Value
from stoker.report_data.network_roles import DiagramResource

_LINK_ROLES = ("interface", "gateway", "association")
"""Resources with these roles may have the ID of an object that they join."""
_BOUND_TO = ("port_id", "server_id", "InstanceId", "NetworkInterfaceId")
_UNALLOCATED = "floating IP"


def network_diagram(
    resources: Sequence[DiagramResource], names: Mapping[str, str], secrets: set[str]
) -> tuple[list[Device], list[NetworkLink]]:
    """`names` has the names of objects outside the stack, by ID."""
    diagram = _Diagram([resource for resource in resources if resource.role], names)
    # A device also shows values of other resources, such as the address of a server's port.
    for device in diagram.devices:
        device.details = list(dict.fromkeys(scrub(text, secrets) for text in device.details))
        device.floating_ips = [scrub(text, secrets) for text in device.floating_ips]
    return diagram.devices, list(diagram.wires)


class _Diagram:
    def __init__(self, resources: Sequence[DiagramResource], names: Mapping[str, str]) -> None:
        self._names = names
        self.devices: list[Device] = []
        self.wires: dict[NetworkLink, None] = {}
        self._by_path = {resource.path: resource for resource in resources}
        self._by_reference = {
            id: resource
            for resource in resources
            if resource.role not in _LINK_ROLES
            for id in resource.ids
        }
        self._by_address = {
            address: resource for resource in resources for address in resource.addresses
        }
        self._drawn_as: dict[DiagramResource, int] = {}
        """The device that each resource is drawn as, or as a part of."""
        self._outside: dict[Value, int] = {}
        roles = defaultdict(list)
        for resource in resources:
            roles[resource.role].append(resource)
        # Each step may look up the devices of the earlier steps.
        for role, draw in {
            "network": self._network,
            "subnet": self._subnet,
            "router": self._router,
            "gateway": self._gateway,
            "interface": self._interface,
            "server": self._server,
            "trunk": self._trunk,
            "port": self._unattached_port,
            "balancer": self._balancer,
            "listener": self._listener,
            "pool": self._pool,
            "member": self._member,
            "floating": self._floating,
            "association": self._association,
        }.items():
            for resource in roles[role]:
                draw(resource)

    def _network(self, resource: DiagramResource) -> None:
        is_external = True in resource.values("router_external")
        self._add(resource, "external" if is_external else "network")

    def _subnet(self, resource: DiagramResource) -> None:
        for network in self._networks(resource, "network", "VpcId"):
            self._drawn_as[resource] = network
            self.devices[network].details += resource.details("cidr", "CidrBlock")

    def _router(self, resource: DiagramResource) -> None:
        router = self._add(resource, "router")
        for network in self._networks(resource, "external_gateway_info.network", kind="external"):
            self.wires[NetworkLink(network, router)] = None

    def _gateway(self, resource: DiagramResource) -> None:
        for router in self._devices(resource, "router_id", kind="router"):
            for network in self._networks(resource, "network", kind="external"):
                self.wires[NetworkLink(network, router)] = None

    def _interface(self, resource: DiagramResource) -> None:
        for router in self._devices(resource, "router", "RouteTableId", kind="router"):
            for network in self._networks(resource, "subnet", "port", "SubnetId"):
                self.wires[NetworkLink(router, network)] = None
            self._drawn_as |= dict.fromkeys(self._resources(resource, "port"), router)

    def _server(self, resource: DiagramResource) -> None:
        server = self._add(resource, "server")
        ports = ("networks.port", "NetworkInterfaces", "NetworkInterfaces.NetworkInterfaceId")
        for port in self._resources(resource, *ports):
            self._plug(port, server)
        self._attach(resource, server, "networks.port", "NetworkInterfaces.NetworkInterfaceId")
        self._attach(resource, server, "networks.network", "SubnetId")
        if not resource.values("networks.network"):
            self._attach(resource, server, "networks.subnet")
        device = self.devices[server]
        device.details += [
            address
            for address in map(resource.shown, resource.addresses)
            if address not in device.details
        ]
        device.details += resource.details("flavor", "image", "InstanceType", "ImageId")
        device.floating_ips += map(
            self._floating_ip, self._resources(resource, "networks.floating_ip")
        )

    def _trunk(self, resource: DiagramResource) -> None:
        for server in self._devices(resource, "port"):
            for port in self._resources(resource, "sub_ports.port"):
                self._plug(port, server)

    def _unattached_port(self, resource: DiagramResource) -> None:
        if resource not in self._drawn_as:
            self._plug(resource, self._add(resource, "port"))

    def _balancer(self, resource: DiagramResource) -> None:
        balancer = self._add(resource, "balancer")
        self._attach(resource, balancer, "vip_subnet", "subnet", "Subnets")
        self.devices[balancer].details += map(resource.shown, resource.addresses)
        for server in self._devices(resource, "Instances"):
            self.wires[NetworkLink(balancer, server, balanced=True)] = None

    def _listener(self, resource: DiagramResource) -> None:
        for balancer in self._devices(resource, "loadbalancer", kind="balancer"):
            for part in (resource, *self._resources(resource, "default_pool")):
                self._drawn_as[part] = balancer
            self.devices[balancer].details.append(
                " ".join(resource.details("protocol", "protocol_port"))
            )

    def _pool(self, resource: DiagramResource) -> None:
        for balancer in self._devices(resource, "listener", "loadbalancer"):
            self._drawn_as[resource] = balancer

    def _member(self, resource: DiagramResource) -> None:
        for balancer in self._devices(resource, "pool", "pool_id"):
            for server in self._devices(resource, "address", "members"):
                self.wires[NetworkLink(balancer, server, balanced=True)] = None

    def _floating(self, resource: DiagramResource) -> None:
        self._networks(resource, "floating_network", "pool", kind="external")
        for device in self._devices(resource, *_BOUND_TO):
            self.devices[device].floating_ips.append(self._floating_ip(resource))

    def _association(self, resource: DiagramResource) -> None:
        own = self._resources(resource, "floatingip_id", "floating_ip", "AllocationId", "EIP")
        for device in self._devices(resource, *_BOUND_TO):
            self.devices[device].floating_ips += [*map(self._floating_ip, own)] or [_UNALLOCATED]

    def _floating_ip(self, resource: DiagramResource) -> str:
        return resource.floating_address or _UNALLOCATED

    def _add(self, resource: DiagramResource, kind: DeviceKind) -> int:
        self._drawn_as[resource] = len(self.devices)
        self.devices.append(Device(kind, resource.path, resource.path))
        return self._drawn_as[resource]

    def _plug(self, port: DiagramResource, device: int) -> None:
        self._drawn_as[port] = device
        self._attach(port, device, "network", "SubnetId")
        self.devices[device].details += map(port.shown, port.addresses)

    def _attach(self, resource: DiagramResource, device: int, *names: str) -> None:
        for network in self._networks(resource, *names):
            self.wires[NetworkLink(network, device)] = None

    def _networks(
        self, resource: DiagramResource, *names: str, kind: DeviceKind = "network"
    ) -> list[int]:
        """The networks that the properties refer to, directly or through a subnet or port."""
        networks = []
        for value in resource.values(*names):
            own = self._resource(value)
            if own and own.role == "port" and own is not resource:
                networks += self._networks(own, "network", "SubnetId")
            elif own and own.role in ("network", "subnet") and own in self._drawn_as:
                networks.append(self._drawn_as[own])
            else:
                networks.append(self._outside_device(resource, value, kind))
        return networks

    def _devices(
        self, resource: DiagramResource, *names: str, kind: DeviceKind | None = None
    ) -> Iterator[int]:
        """If `kind` is given, a device outside the stack is drawn too."""
        for value in resource.values(*names):
            own = self._resource(value)
            if own and own in self._drawn_as:
                yield self._drawn_as[own]
            elif kind:
                yield self._outside_device(resource, value, kind)

    def _resources(self, resource: DiagramResource, *names: str) -> list[DiagramResource]:
        return [own for value in resource.values(*names) if (own := self._resource(value))]

    def _resource(self, value: Value) -> DiagramResource | None:
        """Finds a resource by its ID, its address, or one of its attributes that is Unknown."""
        if found := self._by_reference.get(value) or self._by_address.get(value):
            return found
        source = value.source if isinstance(value, Unknown) else ""
        while source and source not in self._by_path:
            source = source.rpartition(".")[0]
        return self._by_path.get(source)

    def _outside_device(self, resource: DiagramResource, value: Value, kind: DeviceKind) -> int:
        if value not in self._outside:
            self._outside[value] = len(self.devices)
            self.devices.append(Device(kind, self._names.get(value) or resource.shown(value)))
        if kind == "external":
            self.devices[self._outside[value]].kind = kind
        return self._outside[value]
