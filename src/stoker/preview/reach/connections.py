"""Tries whole connections: both ends' filters, the way there and back, and load balancers."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

from stoker.model.cloud import Json
from stoker.model.reach import Answer
from stoker.preview.reach.addresses import STAND_IN, Address, Packet, Traffic
from stoker.preview.reach.filters import Filters, may_use
from stoker.preview.reach.forwarding import Arrival, Forwarder, forwarded_ports
from stoker.preview.reach.load_balancers import LoadBalancers, Membership, traffic_of
from stoker.preview.reach.routes import sending_addresses
from stoker.preview.reach.topology import Host, Topology
from stoker.preview.reach.trace import Dropped, Trace, Undecided, best
from stoker.preview.reach.unmodelled import Unmodelled
from stoker.resources.neutron.port_roles import has_octavia_owner

_STOPPED = ("SHUTOFF", "SUSPENDED", "PAUSED", "SHELVED", "SHELVED_OFFLOADED", "SOFT_DELETED")


@dataclass(frozen=True, slots=True)
class Sender:
    port: Json | None
    """None for a sender outside the cloud."""
    address: Address


@dataclass(frozen=True, slots=True)
class Entrance:
    """An address at which a port can be reached."""

    address: Address
    traffic: Traffic
    port: Json | None = None
    """The port at which the traffic must arrive. None accepts any."""
    members: tuple[Json, ...] | None = None
    """The load balancer's members that count. None means all, and none means only the listener."""
    through: str = ""


class Connections:
    def __init__(self, topology: Topology) -> None:
        self.topology = topology
        self.filters = Filters(topology)
        self.unmodelled = Unmodelled(topology)
        self.balancers = LoadBalancers(topology)
        self._project = topology.project

    def attempt(self, sender: Sender, entrance: Entrance, client: Address | None = None) -> Answer:
        """`client` is the source that the target sees, if a load balancer passes it on."""
        trace = Trace()
        return trace.answer(partial(self._connect, trace, sender, entrance, client))

    def egress(self, port: Json, target: Address, traffic: Traffic) -> Answer:
        """Only the port's own filters, for the connection and for its replies."""
        trace = Trace()

        def check() -> None:
            self.filters.check(trace, port, "egress", target, traffic)
            self.filters.check(trace, port, "ingress", target, traffic, is_reply=True)

        return trace.answer(check)

    def senders_of(self, host: Host, target: Address) -> list[Sender]:
        topology = self.topology
        if host.balancer:
            own = [
                one for one in self.balancers.memberships(target) if one.balancer is host.balancer
            ]
            visitor = self.visitor(
                own[0].subnet_id if own else host.balancer["vip_subnet_id"], host.name
            )
            return [visitor] if visitor and visitor.address.version == target.version else []
        return [
            Sender(holder, address)
            for port, address in sending_addresses(topology, host.ports, target)
            for holder in topology.holders(port, address)
        ]

    def visitor(self, subnet_id: str, name: str) -> Sender | None:
        """A sender on a subnet that has no port in the project, and no security groups."""
        if (subnet := self._project.get("subnet", subnet_id)) is None:
            return None
        text = f"{STAND_IN}{name} on {subnet_id}"
        if not (port := self.topology.port_at(subnet["network_id"], text)):
            port = {"id": text, "name": name, "network_id": subnet["network_id"]}
            port["fixed_ips"] = [{"subnet_id": subnet_id, "ip_address": text}]
            self.topology.ports_with[text].append(port)  # So that replies find the sender.
        return Sender(port, self.topology.addresses(port)[0])

    def memberships(self, port: Json) -> list[Membership]:
        addresses = self.topology.addresses(port)
        return [one for address in addresses for one in self.balancers.memberships(address)]

    def direct_entrances(self, port: Json, traffic: Traffic) -> Iterator[Entrance]:
        """The port's fixed and floating addresses."""
        for address in self.topology.addresses(port):
            yield Entrance(address, traffic, port)
        for floating in self.topology.having("floating IP", "port_id", port["id"]):
            yield Entrance(Address.of(floating["floating_ip_address"]), traffic, port)

    def indirect_entrances(self, port: Json) -> Iterator[tuple[Entrance, str, range]]:
        """Port forwardings and load balancers, each with the protocol and ports behind it."""
        topology = self.topology
        for forwarding in topology.having("port forwarding", "internal_port_id", port["id"]):
            if floating := self._project.get("floating IP", forwarding["floatingip_id"]):
                outer = Traffic(forwarding["protocol"], forwarded_ports(forwarding, "external")[0])
                through = f"{outer} of {topology.name('floating IP', floating['id'])}"
                address = Address.of(floating["floating_ip_address"])
                entrance = Entrance(address, outer, port, through=through)
                yield entrance, outer.protocol, forwarded_ports(forwarding)
        for membership in () if port["id"] in topology.balancer_at else self.memberships(port):
            outer, member = traffic_of(membership.listener), membership.member
            host = topology.hosts[membership.balancer["id"]]
            inner = range(member["protocol_port"], member["protocol_port"] + 1)
            for entrance in self.entrances(host.ports[0], outer):
                through = f"{outer} of {host.name}"
                yield replace(entrance, members=(member,), through=through), outer.protocol, inner

    def entrances(self, port: Json, traffic: Traffic) -> Iterator[Entrance]:
        """Every way to get this traffic to a port."""
        yield from self.direct_entrances(port, traffic)
        for entrance, protocol, ports in self.indirect_entrances(port):
            if protocol == traffic.protocol and traffic.port in ports:
                outer = (entrance.traffic.port or 0) + (traffic.port or 0) - ports[0]
                yield replace(entrance, traffic=Traffic(protocol, outer))

    def _connect(
        self, trace: Trace, sender: Sender, entrance: Entrance, client: Address | None
    ) -> None:
        topology = self.topology
        sent = Packet(sender.address, entrance.address, entrance.traffic)
        forwarder = Forwarder(topology, self.unmodelled, trace)
        if sender.port:
            self._check_running(sender.port)
            if (
                sent.target.text == sent.source.text
                and sent.target.subnet_id == sent.source.subnet_id
            ):
                trace.steps.append(f"{sent.target} is the sender's own address")
                return
            self.filters.check(trace, sender.port, "egress", sent.target, sent.traffic)
            arrival = forwarder.from_port(sender.port, sent)
        else:
            arrival = forwarder.from_outside(sent)
        if entrance.port and (arrival.port or {}).get("id") != entrance.port["id"]:
            reached = topology.port_name(arrival.port) if arrival.port else "another network"
            raise Dropped(f"from there, {sent.target} is an address of {reached}")
        if arrival.port is None:
            self._arrive_elsewhere(trace, arrival)
            if not arrival.router:
                self._reply(forwarder, None, arrival.packet, sender, sent)
            return

        def finish(holder: Json) -> None:
            self._receive(forwarder, holder, arrival.packet, entrance, client)
            self._reply(forwarder, holder, arrival.packet, sender, sent)

        answers = []
        for holder in topology.holders(arrival.port, arrival.packet.target):
            forwarder.trace = Trace()
            answers.append(forwarder.trace.answer(partial(finish, holder)))
        if len({answer.reachable for answer in answers}) > 1:
            raise Undecided(
                f"several ports share {arrival.packet.target}, and only some admit the traffic"
            )
        trace.extend(answers[0])

    def _check_running(self, port: Json) -> None:
        server = self._project.get("server", port.get("device_id"))
        if server and server.get("status") in _STOPPED:
            raise Dropped(f"{self.topology.port_name(port)} is {server['status']}")

    def _arrive_elsewhere(self, trace: Trace, arrival: Arrival) -> None:
        packet = arrival.packet
        if arrival.router:
            if packet.traffic.protocol != "icmp":
                name = self.topology.name("router", arrival.router["id"])
                raise Dropped(f"{packet.target} is an address of {name}, which answers only icmp")
            return
        source = packet.source
        is_translated = (
            source.text in self.topology.floating or source.text in self.topology.gateways
        )
        subnet = self._project.get("subnet", source.subnet_id)
        is_routed = (
            subnet and not is_translated and not self.topology.is_external(subnet["network_id"])
        )
        if is_routed and source.is_private and not packet.target.is_private:
            raise Dropped(f"no NAT applies to the private address {source}, so no reply comes back")
        if packet.target.is_private and not self._is_on_external_subnet(packet.target):
            trace.doubts.append(
                f"{packet.target} is a private address beyond the external network, "
                "and only the provider knows whether it routes that"
            )
        trace.steps.append(f"it leaves the cloud for {packet.target}")

    def _is_on_external_subnet(self, address: Address) -> bool:
        return any(
            self.topology.is_external(subnet["network_id"]) and address.within(subnet["cidr"])
            for subnet in self._project.of("subnet")
        )

    def _receive(
        self,
        forwarder: Forwarder,
        port: Json,
        packet: Packet,
        entrance: Entrance,
        client: Address | None,
    ) -> None:
        forwarder.pass_port(port)
        self._check_running(port)
        if balancer := self.topology.balancer_at.get(port["id"]):
            self._balance(forwarder.trace, balancer, packet, entrance.members)
        elif port.get("device_owner") and has_octavia_owner(port):
            raise Undecided(f"{packet.target} is an address of a load balancer that cannot be read")
        else:
            source = client or packet.source
            if forwarder.forwarded_client:
                self._check_both_sources(port, packet, forwarder.forwarded_client)
            self.filters.check(forwarder.trace, port, "ingress", source, packet.traffic)

    def _check_both_sources(self, port: Json, packet: Packet, client: Address) -> None:
        """Inside its own router, OVN forwards a port with no SNAT. Other back ends apply SNAT."""
        verdicts = set()
        for source in (packet.source, client):
            trace = Trace()
            check = partial(self.filters.check, trace, port, "ingress", source, packet.traffic)
            verdicts.add(trace.answer(check).reachable)
        if len(verdicts) > 1:
            raise Undecided(
                f"{self.topology.port_name(port)} admits only one of {client} and {packet.source}, "
                "and back ends differ in the source that a port forwarding shows"
            )

    def _reply(
        self, forwarder: Forwarder, port: Json | None, arrived: Packet, sender: Sender, sent: Packet
    ) -> None:
        """The steps of the reply are left out of the path."""
        outer, trace = forwarder.trace, Trace(doubts=forwarder.trace.doubts)
        forwarder.trace, forwarder.is_reply = trace, True
        reply = Packet(arrived.target, arrived.source, arrived.traffic)
        try:
            if port:
                self._check_reply_port(port, reply)
                self.filters.check(
                    trace, port, "egress", reply.target, reply.traffic, is_reply=True
                )
            back = forwarder.from_port(port, reply) if port else forwarder.from_outside(reply)
            self._check_reply_source(forwarder, back.packet.source, sent)
            self._check_returned(back, sender, sent)
            if sender.port:
                self.filters.check(
                    trace, sender.port, "ingress", sent.target, sent.traffic, is_reply=True
                )
        except Dropped as dropped:
            raise Dropped(f"the reply does not get back: {dropped}") from None
        if port is None or port["id"] not in self.topology.balancer_at:
            outer.steps.append("the reply gets back")

    def _check_reply_port(self, port: Json, reply: Packet) -> None:
        """A server with several ports may have a better route for the reply on another port."""
        host = self.topology.host_of.get(port["id"])
        if host is None or len(host.ports) == 1:
            return
        others = [other for other, _ in sending_addresses(self.topology, host.ports, reply.target)]
        if not others or any(other["id"] == port["id"] for other in others):
            return
        network = self.topology.name("network", others[0]["network_id"])
        detour = f"{host.name} answers through its other port, on {network}"
        if may_use(others[0], reply.source, self.topology.addresses(others[0])):
            raise Undecided(f"{detour}, and the guest's settings decide whether that works")
        raise Dropped(f"{detour}, where port security drops the source {reply.source}")

    def _check_reply_source(self, forwarder: Forwarder, source: Address, sent: Packet) -> None:
        """A reply that passes no gateway may still have the request's NAT undone.

        OVN undoes a port forwarding at the sender's port. The L3 agent undoes NAT in the router.
        """
        if source.text == sent.target.text:
            return
        if not (forwarder.forwarded_client or forwarder.reply_passed_nat_router):
            raise Dropped(f"it takes another way, and comes from {source}")
        forwarder.trace.doubts.append(
            f"the reply from {source} passes no gateway, "
            f"and only some back ends give it the source {sent.target}"
        )

    def _check_returned(self, back: Arrival, sender: Sender, sent: Packet) -> None:
        packet = back.packet
        ports = self.topology.holders(back.port, packet.target) if back.port else []
        is_home = not back.router and not ports
        if sender.port:
            is_home = any(port["id"] == sender.port["id"] for port in ports)
        if not is_home or packet.target.text != sent.source.text:
            raise Dropped(f"it is routed to another holder of {packet.target}")

    def _balance(
        self, trace: Trace, balancer: Json, packet: Packet, members: tuple[Json, ...] | None
    ) -> None:
        listener = self.balancers.accept(trace, balancer, packet)
        if members == ():
            return
        members = members or tuple(self.balancers.members(listener))
        name = self.topology.name("load balancer", balancer["id"])
        if not members and self.balancers.policies(listener):
            raise Undecided(f"{name} has no members, but an L7 policy may answer")
        memberships = (Membership(balancer, listener, member) for member in members)
        answers = (self.to_member(membership, packet.source) for membership in memberships)
        trace.extend(best(answers, f"{name} has no member for {packet.traffic}"))

    def to_member(self, membership: Membership, client: Address | None = None) -> Answer:
        """An amphora connects from an address of its own. OVN keeps the client's address."""
        target, trace = self.balancers.address_of(membership), Trace()

        def connect() -> None:
            self.balancers.check_member(membership.member)
            trace.steps.append(f"the traffic goes on to the member {target}")
            name = self.topology.hosts[membership.balancer["id"]].name
            if (sender := self.visitor(membership.subnet_id, name)) is None:
                raise Undecided(f"the subnet of the member {target} cannot be read")
            entrance = Entrance(target, membership.traffic, members=())
            self._connect(
                trace, sender, entrance, client if membership.keeps_client_address else None
            )

        return trace.answer(connect)
