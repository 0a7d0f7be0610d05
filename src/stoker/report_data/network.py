"""The network as an operator draws it: subnets merge into networks, and ports into their devices.

Only a few chosen properties are shown, so user data and the like can never reach a picture.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from stoker.model.report_data import Device, DeviceKind, NetworkLink
from stoker.model.values import Unknown, Value
from stoker.report_data.network_roles import Piece

_LINKS = ("interface", "gateway", "association")
"""These may bear the ID of what they join."""
_BOUND_TO = ("port_id", "server_id", "InstanceId", "NetworkInterfaceId")
_UNALLOCATED = "floating IP"


def wiring(pieces: Sequence[Piece]) -> tuple[list[Device], list[NetworkLink]]:
    diagram = _Diagram([each for each in pieces if each.role])
    return diagram.devices, list(diagram.wires)


class _Diagram:
    def __init__(self, pieces: Sequence[Piece]) -> None:
        self.devices: list[Device] = []
        self.wires: dict[NetworkLink, None] = {}
        self._by_path = {each.path: each for each in pieces}
        self._by_reference = {
            id: each for each in pieces if each.role not in _LINKS for id in each.ids
        }
        self._by_address = {address: each for each in pieces for address in each.addresses}
        self._drawn_as: dict[Piece, int] = {}
        """The device that each piece is, or is a part of."""
        self._outside: dict[Value, int] = {}
        roles = defaultdict(list)
        for piece in pieces:
            roles[piece.role].append(piece)
        # Each step may look up the devices of those before it.
        for role, draw in {
            "network": self._network,
            "subnet": self._subnet,
            "router": self._router,
            "gateway": self._gateway,
            "interface": self._interface,
            "server": self._server,
            "trunk": self._trunk,
            "port": self._loose_port,
            "balancer": self._balancer,
            "listener": self._listener,
            "pool": self._pool,
            "member": self._member,
            "floating": self._floating,
            "association": self._association,
        }.items():
            for piece in roles[role]:
                draw(piece)

    def _network(self, piece: Piece) -> None:
        is_external = True in piece.values("router_external")
        self._add(piece, "external" if is_external else "network")

    def _subnet(self, piece: Piece) -> None:
        for network in self._networks(piece, "network", "VpcId"):
            self._drawn_as[piece] = network
            self.devices[network].details += piece.details("cidr", "CidrBlock")

    def _router(self, piece: Piece) -> None:
        router = self._add(piece, "router")
        for network in self._networks(piece, "external_gateway_info.network", kind="external"):
            self.wires[NetworkLink(network, router)] = None

    def _gateway(self, piece: Piece) -> None:
        for router in self._devices(piece, "router_id", kind="router"):
            for network in self._networks(piece, "network", kind="external"):
                self.wires[NetworkLink(network, router)] = None

    def _interface(self, piece: Piece) -> None:
        for router in self._devices(piece, "router", "RouteTableId", kind="router"):
            for network in self._networks(piece, "subnet", "port", "SubnetId"):
                self.wires[NetworkLink(router, network)] = None
            self._drawn_as |= dict.fromkeys(self._pieces(piece, "port"), router)

    def _server(self, piece: Piece) -> None:
        server = self._add(piece, "server")
        ports = ("networks.port", "NetworkInterfaces", "NetworkInterfaces.NetworkInterfaceId")
        for port in self._pieces(piece, *ports):
            self._plug(port, server)
        self._attach(piece, server, "networks.port", "NetworkInterfaces.NetworkInterfaceId")
        self._attach(piece, server, "networks.network", "SubnetId")
        if not piece.values("networks.network"):
            self._attach(piece, server, "networks.subnet")
        device = self.devices[server]
        device.details += [
            each for each in map(piece.shown, piece.addresses) if each not in device.details
        ]
        device.details += piece.details("flavor", "image", "InstanceType", "ImageId")
        device.floating_ips += map(self._floating_ip, self._pieces(piece, "networks.floating_ip"))

    def _trunk(self, piece: Piece) -> None:
        for server in self._devices(piece, "port"):
            for port in self._pieces(piece, "sub_ports.port"):
                self._plug(port, server)

    def _loose_port(self, piece: Piece) -> None:
        if piece not in self._drawn_as:
            self._plug(piece, self._add(piece, "port"))

    def _balancer(self, piece: Piece) -> None:
        balancer = self._add(piece, "balancer")
        self._attach(piece, balancer, "vip_subnet", "subnet", "Subnets")
        self.devices[balancer].details += map(piece.shown, piece.addresses)
        for server in self._devices(piece, "Instances"):
            self.wires[NetworkLink(balancer, server, balanced=True)] = None

    def _listener(self, piece: Piece) -> None:
        for balancer in self._devices(piece, "loadbalancer", kind="balancer"):
            for part in (piece, *self._pieces(piece, "default_pool")):
                self._drawn_as[part] = balancer
            self.devices[balancer].details.append(
                " ".join(piece.details("protocol", "protocol_port"))
            )

    def _pool(self, piece: Piece) -> None:
        for balancer in self._devices(piece, "listener", "loadbalancer"):
            self._drawn_as[piece] = balancer

    def _member(self, piece: Piece) -> None:
        for balancer in self._devices(piece, "pool", "pool_id"):
            for server in self._devices(piece, "address", "members"):
                self.wires[NetworkLink(balancer, server, balanced=True)] = None

    def _floating(self, piece: Piece) -> None:
        self._networks(piece, "floating_network", "pool", kind="external")
        for device in self._devices(piece, *_BOUND_TO):
            self.devices[device].floating_ips.append(self._floating_ip(piece))

    def _association(self, piece: Piece) -> None:
        own = self._pieces(piece, "floatingip_id", "floating_ip", "AllocationId", "EIP")
        for device in self._devices(piece, *_BOUND_TO):
            self.devices[device].floating_ips += [*map(self._floating_ip, own)] or [_UNALLOCATED]

    def _floating_ip(self, piece: Piece) -> str:
        address = piece.remembered("address") or piece.remembered("floating_ip_address")
        asked = piece.details("floating_ip_address")
        return piece.shown(address) if address else next(iter(asked), _UNALLOCATED)

    def _add(self, piece: Piece, kind: DeviceKind) -> int:
        self._drawn_as[piece] = len(self.devices)
        self.devices.append(Device(kind, piece.path, piece.path))
        return self._drawn_as[piece]

    def _plug(self, port: Piece, device: int) -> None:
        self._drawn_as[port] = device
        self._attach(port, device, "network", "SubnetId")
        self.devices[device].details += map(port.shown, port.addresses)

    def _attach(self, piece: Piece, device: int, *names: str) -> None:
        for network in self._networks(piece, *names):
            self.wires[NetworkLink(network, device)] = None

    def _networks(self, piece: Piece, *names: str, kind: DeviceKind = "network") -> list[int]:
        """Given as networks, subnets or ports."""
        found = []
        for value in piece.values(*names):
            own = self._piece(value)
            if own and own.role == "port" and own is not piece:
                found += self._networks(own, "network", "SubnetId")
            elif own and own.role in ("network", "subnet") and own in self._drawn_as:
                found.append(self._drawn_as[own])
            else:
                found.append(self._stranger(piece, value, kind))
        return found

    def _devices(self, piece: Piece, *names: str, kind: DeviceKind | None = None) -> Iterator[int]:
        """With a `kind`, one that is not the stack's is drawn too."""
        for value in piece.values(*names):
            own = self._piece(value)
            if own and own in self._drawn_as:
                yield self._drawn_as[own]
            elif kind:
                yield self._stranger(piece, value, kind)

    def _pieces(self, piece: Piece, *names: str) -> list[Piece]:
        return [own for value in piece.values(*names) if (own := self._piece(value))]

    def _piece(self, value: Value) -> Piece | None:
        """By its ID, its address, or an attribute of it that is not known yet."""
        if found := self._by_reference.get(value) or self._by_address.get(value):
            return found
        source = value.source if isinstance(value, Unknown) else ""
        while source and source not in self._by_path:
            source = source.rpartition(".")[0]
        return self._by_path.get(source)

    def _stranger(self, piece: Piece, value: Value, kind: DeviceKind) -> int:
        if value not in self._outside:
            self._outside[value] = len(self.devices)
            self.devices.append(Device(kind, piece.shown(value)))
        if kind == "external":
            self.devices[self._outside[value]].kind = kind
        return self._outside[value]
