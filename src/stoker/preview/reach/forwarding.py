"""Follows a packet and its reply through guests' routes, networks, routers and NAT.

Everything beyond the external networks is "outside". The outside is taken to deliver a packet to
any floating IP, router gateway or port on an external network.
"""

from dataclasses import dataclass, replace

from stoker.model.cloud import Json
from stoker.preview.reach.addresses import Address, Packet, Traffic, is_stand_in
from stoker.preview.reach.filters import may_use
from stoker.preview.reach.routes import guest_route, is_on, matching, prefix_length
from stoker.preview.reach.topology import Topology, is_interface
from stoker.preview.reach.trace import Dropped, Trace, Undecided
from stoker.preview.reach.unmodelled import Unmodelled

_MOST_HOPS = 16


@dataclass(frozen=True, slots=True)
class Arrival:
    packet: Packet
    port: Json | None = None
    """None if the packet has left the cloud, or is for a router's own address."""
    router: Json | None = None


class Forwarder:
    """Serves one connection, because the reply depends on the NAT of the request."""

    def __init__(self, topology: Topology, unmodelled: Unmodelled, trace: Trace) -> None:
        self._topology = topology
        self._project = topology.project
        self._unmodelled = unmodelled
        self.trace = trace
        self._hops = 0
        self._public_targets: dict[str, Address] = {}
        """By router, the address to which the request was sent before the router's NAT."""
        self._private_sources: dict[str, Address] = {}
        """By router, the address from which the request came before the router's NAT."""
        self._last_exit: Json | None = None
        self.is_reply = False
        self.forwarded_client: Address | None = None
        """The sender's own address, if the sender used a port forwarding of its own router."""
        self.reply_passed_nat_router = False
        """Whether the reply went through a router that translated the request's target."""

    def from_port(self, port: Json, packet: Packet) -> Arrival:
        topology, target = self._topology, packet.target
        self.pass_port(port)
        if (route := guest_route(topology, port, target)) is None:
            self._check_same_network(port, target)
            raise Dropped(
                f"{topology.port_name(port)} has no route to {target}: its subnet has no gateway"
            )
        if route.next_hop is None:
            return self._deliver(port["network_id"], packet)
        assert route.address.subnet_id
        try:
            holder = self._next_hop(port["network_id"], route.address.subnet_id, route.next_hop)
        except Dropped:
            self._check_same_network(port, target)
            raise
        return self._hand_to(holder, packet)

    def _check_same_network(self, port: Json, target: Address) -> None:
        subnet = self._project.get("subnet", target.subnet_id)
        if subnet and subnet["network_id"] == port["network_id"]:
            raise Undecided(
                "no router joins these two subnets of one network, "
                "and only some back ends give guests a direct route"
            )

    def pass_port(self, port: Json) -> None:
        topology = self._topology
        if port.get("admin_state_up") is False and port["id"] not in topology.balancer_at:
            raise Dropped(f"the port of {topology.port_name(port)} has admin_state_up false")
        network = self._project.get("network", port["network_id"])
        if network and network.get("admin_state_up") is False:
            self.trace.doubts.append(
                f"{topology.name('network', network['id'])} has admin_state_up false, "
                "which stops traffic on some back ends and not on OVN"
            )
        self._unmodelled.check_port(self.trace, port)

    def _next_hop(self, network_id: str, subnet_id: str, text: str) -> Json | None:
        """The port with the next hop's address. None if the next hop is the provider's router."""
        topology, address = self._topology, Address.of(text)
        if port := topology.port_at(network_id, address.text):
            return topology.holders(port, address)[0]
        if topology.is_external(network_id):
            return None
        subnet = topology.name("subnet", subnet_id)
        if topology.may_hide_devices(network_id):
            raise Undecided(f"this project cannot see the device that has {address} on {subnet}")
        if text == (self._project.get("subnet", subnet_id) or {}).get("gateway_ip"):
            raise Dropped(f"no router has an interface at the gateway of {subnet}")
        raise Dropped(f"no port has the next hop {address} on {subnet}")

    def _hand_to(self, port: Json | None, packet: Packet) -> Arrival:
        topology = self._topology
        if port is None or port.get("device_owner") == "network:router_gateway":
            return self.from_outside(packet)
        self.pass_port(port)
        if is_interface(port):
            return self._route(self._router(port["device_id"]), packet)
        name = topology.port_name(port)
        if not may_use(port, packet.target, topology.addresses(port)):
            raise Dropped(
                f"the next hop is {name}, whose port security drops traffic for {packet.target}: "
                "no allowed address pair covers that address"
            )
        raise Undecided(f"the next hop is {name}, and routing inside a server is not modelled")

    def _deliver(self, network_id: str, packet: Packet) -> Arrival:
        topology, target = self._topology, packet.target
        network = topology.name("network", network_id)
        port = topology.port_at(network_id, target.text)
        if topology.is_external(network_id) and (not port or port["id"] not in topology.host_of):
            return self.from_outside(packet)
        port = port or next(iter(topology.pairs_for.get((network_id, target.text), ())), None)
        if port is None:
            if topology.may_hide_devices(network_id):
                raise Undecided(f"this project cannot see a port with {target} on {network}")
            searched = topology.stack.searched
            if (
                searched is not None
                and target.text not in searched
                and not is_stand_in(target.text)
            ):
                raise Undecided(
                    f"{target} is not an address of the stack, so its port was not read"
                )
            raise Dropped(f"no port has {target} on {network}")
        self.trace.steps.append(f"{network} carries it to {target}")
        if is_interface(port):
            self.pass_port(port)
            return Arrival(packet, router=self._router(port["device_id"]))
        return Arrival(packet, port)

    # Routers.

    def _router(self, id: str) -> Json:
        name = self._topology.name("router", id)
        if (router := self._project.get("router", id)) is None:
            raise Undecided(f"{name} is on the path, and this project cannot read it")
        if router.get("admin_state_up") is False:
            raise Dropped(f"{name} has admin_state_up false")
        self._hops += 1
        if self._hops > _MOST_HOPS:
            raise Dropped(f"the routes of {name} form a loop")
        if self.is_reply and id in self._public_targets:
            self.reply_passed_nat_router = True
        return router

    def _route(self, router: Json, packet: Packet, *, is_inbound: bool = False) -> Arrival:
        topology, target = self._topology, packet.target
        name = topology.name("router", router["id"])
        subnet = self._connected(router, target)
        routes = list(matching(router.get("routes"), target))
        longest = max((prefix_length(route["destination"]) for route in routes), default=-1)
        if subnet and prefix_length(subnet["cidr"]) >= longest:
            self.trace.steps.append(f"{name} sends it to {topology.name('subnet', subnet['id'])}")
            interface = topology.interfaces[router["id"]][subnet["id"]]
            if any(own.text == target.text for own in topology.addresses(interface)):
                return Arrival(packet, router=router)
            self.pass_port(interface)
            return self._deliver(subnet["network_id"], packet)
        self._unmodelled.check_vpn(router["id"], target)
        gateways = [a for a in topology.gateway_addresses(router) if a.version == target.version]
        is_on_external = self._is_on_external(router, gateways, target, longest)
        if routes and not is_on_external:
            hops = {
                route["nexthop"]
                for route in routes
                if prefix_length(route["destination"]) == longest
            }
            if len(hops) > 1 or (longest == 0 and gateways):
                raise Undecided(f"{name} has several equal routes to {target}")
            next_hop = Address.of(text := hops.pop(), target.version)
            self.trace.steps.append(f"{name} has an extra route to {target} by {next_hop}")
            if via := self._connected(router, next_hop):
                self.pass_port(topology.interfaces[router["id"]][via["id"]])
                return self._hand_to(self._next_hop(via["network_id"], via["id"], text), packet)
        if not router.get("external_gateway_info"):
            raise Dropped(f"{name} has no route to {target}, and no external gateway")
        if not gateways:
            raise Dropped(f"the gateway of {name} has no IPv{target.version} address")
        if is_inbound:
            raise Dropped(f"{name} has no route to {target}")
        return self._leave(router, gateways[0], packet)

    def _is_on_external(
        self, router: Json, gateways: list[Address], target: Address, longest_route: int
    ) -> bool:
        """Whether the external subnet, which may be unreadable, is a better match than a route."""
        if not gateways:
            return False
        if cidr := gateways[0].cidr:
            return bool(target.within(cidr)) and prefix_length(cidr) >= longest_route
        floating = self._topology.floating.get(target.text) or {}
        network_id: str = router["external_gateway_info"]["network_id"]
        return floating.get("floating_network_id") == network_id

    def _connected(self, router: Json, address: Address) -> Json | None:
        """The router's subnet that has the address. A router's subnets never overlap."""
        interfaces = self._topology.interfaces.get(router["id"], {})
        if address.subnet_id in interfaces:
            return self._project.get("subnet", address.subnet_id)
        if not address.range.prefixlen and not is_stand_in(address.text):
            return None
        for id, interface in interfaces.items():
            if (subnet := self._project.get("subnet", id)) is None:
                raise Undecided(
                    f"a subnet of {self._topology.name('router', router['id'])} cannot be read"
                )
            is_next_hop = self._topology.port_at(interface["network_id"], address.text)
            if is_on(address, subnet) or (is_next_hop and not address.range.prefixlen):
                return subnet
        return None

    def _leave(self, router: Json, gateway: Address, packet: Packet) -> Arrival:
        topology, id, source = self._topology, router["id"], packet.source
        name, info = topology.name("router", id), router["external_gateway_info"]
        if self.is_reply and id in self._public_targets:
            return self.from_outside(replace(packet, source=self._public_targets[id]))
        if floating := topology.floating_ip_of(id, source):
            public = Address.of(floating["floating_ip_address"])
            how = f"from {topology.name('floating IP', floating['id'])}"
        elif source.version == 4 and info.get("enable_snat") is not False:
            public, how = gateway, f"from its own address, {gateway} (SNAT)"
            if not self._connected(router, source):
                self.trace.doubts.append(
                    f"{source} is not on a subnet of {name}, "
                    "and only some back ends apply SNAT to such an address"
                )
        else:
            public, how = source, "with no NAT"
        self.trace.steps.append(f"{name} sends it to the external network {how}")
        if not self.is_reply:
            self._private_sources[id], self._last_exit = source, router
        subnet = self._project.get("subnet", gateway.subnet_id)
        if subnet and not subnet.get("gateway_ip") and not is_on(packet.target, subnet):
            raise Dropped(f"the external {topology.name('subnet', subnet['id'])} has no gateway")
        return self.from_outside(replace(packet, source=public))

    # The outside.

    def from_outside(self, packet: Packet) -> Arrival:
        topology, target = self._topology, packet.target
        if floating := topology.floating.get(target.text):
            return self._to_floating_ip(floating, packet)
        if gateway_router := topology.gateways.get(target.text):
            router = self._router(gateway_router["id"])
            if self.is_reply and router["id"] in self._private_sources:
                return self._enter(router, packet, self._private_sources[router["id"]])
            return Arrival(packet, router=router)
        for port in topology.ports_with.get(target.text, ()):
            if topology.is_external(port["network_id"]) and port["id"] in topology.host_of:
                return self._deliver(port["network_id"], packet)
        if target.subnet_id is None or self._is_external_subnet(target.subnet_id):
            return Arrival(packet)
        return self._to_fixed_address(packet)

    def _is_external_subnet(self, id: str) -> bool:
        subnet = self._project.get("subnet", id)
        return subnet is not None and self._topology.is_external(subnet["network_id"])

    def _to_floating_ip(self, floating: Json, packet: Packet) -> Arrival:
        topology, traffic = self._topology, packet.traffic
        name = topology.name("floating IP", floating["id"])
        port_id, address = floating.get("port_id"), floating.get("fixed_ip_address")
        router_id = floating.get("router_id")
        if self.is_reply and router_id in self._private_sources:
            return self._enter(self._router(router_id), packet, self._private_sources[router_id])
        if not port_id:
            if "port forwarding" in self._project.unread:
                raise Undecided(f"the port forwardings of {name} cannot be read")
            forwardings = topology.having("port forwarding", "floatingip_id", floating["id"])
            if not forwardings:
                raise Dropped(f"{name} is not bound to a port")
            forwarding, inner_port = _forwarding_for(forwardings, traffic, name)
            port_id, address = forwarding["internal_port_id"], forwarding["internal_ip_address"]
            packet = replace(packet, traffic=Traffic(traffic.protocol, inner_port))
            self.forwarded_client = self._private_sources.get(router_id or "")
        inner = topology.address_on(port_id, address)
        if inner is None:
            raise Undecided(f"{name} leads to a port that this project cannot read")
        changed = f", as {packet.traffic}" if packet.traffic != traffic else ""
        self.trace.steps.append(f"{name} leads to {inner}{changed}")
        if not router_id:
            subnet = self._project.get("subnet", inner.subnet_id) or {}
            if topology.may_hide_devices(subnet.get("network_id", "")):
                raise Undecided(f"this project cannot see the router that serves {name}")
            raise Dropped(f"no router joins the subnet of {inner} to the network of {name}")
        router = self._router(router_id)
        if not router.get("external_gateway_info"):
            raise Dropped(f"{topology.name('router', router_id)} has no external gateway")
        self._public_targets[router_id] = packet.target
        return self._enter(router, packet, inner)

    def _to_fixed_address(self, packet: Packet) -> Arrival:
        """The provider may route a tenant's subnet to a router that applies no NAT to it."""
        topology, target = self._topology, packet.target
        routers = (
            [self._last_exit] if self.is_reply and self._last_exit else self._routers_for(target)
        )
        for router in routers:
            self._unmodelled.check_vpn(router["id"], packet.source)
        routed = [
            router
            for router in routers
            if target.version == 6 or router["external_gateway_info"].get("enable_snat") is False
            if any(own.version == target.version for own in topology.gateway_addresses(router))
        ]
        subnet = self._project.get("subnet", target.subnet_id) or {}
        is_hidden = not routers and topology.may_hide_devices(subnet.get("network_id", ""))
        source = packet.source
        if target.is_private and not source.is_private and source.subnet_id is None:
            is_hidden, routed = False, []
        if is_hidden:
            raise Undecided(f"this project cannot see the router that leads to {target}")
        if not routed:
            raise Dropped(f"nothing leads from the external network to {target}")
        if target.is_private or not target.range.prefixlen:
            self.trace.doubts.append(f"only the provider knows whether it routes {target.cidr}")
        router = self._router(routed[0]["id"])
        self.trace.steps.append(
            f"the provider is taken to route {target} to {topology.name('router', router['id'])}"
        )
        return self._enter(router, packet, target)

    def _routers_for(self, target: Address) -> list[Json]:
        """The routers that have a gateway, and a route to this address."""
        near = self._topology.routers_on.get(target.subnet_id or "", ())
        routers = [router for id in near if (router := self._project.get("router", id))]
        with_gateways = [router for router in routers if router.get("external_gateway_info")]
        return with_gateways or [
            router
            for router in (self._topology.gateways.values() if routers else ())
            if any(matching(router.get("routes"), target))
        ]

    def _enter(self, router: Json, packet: Packet, target: Address) -> Arrival:
        return self._route(router, replace(packet, target=target), is_inbound=True)


def _forwarding_for(forwardings: list[Json], traffic: Traffic, name: str) -> tuple[Json, int]:
    for forwarding in forwardings:
        outer, inner = forwarded_ports(forwarding, "external"), forwarded_ports(forwarding)
        if forwarding["protocol"] == traffic.protocol and traffic.port in outer:
            return forwarding, inner[min((traffic.port or 0) - outer[0], len(inner) - 1)]
    raise Dropped(f"{name} has no port forwarding for {traffic}")


def forwarded_ports(forwarding: Json, side: str = "internal") -> range:
    given = forwarding.get(f"{side}_port") or forwarding[f"{side}_port_range"]
    first, _, last = str(given).partition(":")
    return range(int(first), int(last or first) + 1)
