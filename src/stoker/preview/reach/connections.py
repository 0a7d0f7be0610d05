"""Tries whole connections: both ends' filters, the way there and back, and load balancers."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial

from stoker.model.cloud import Json
from stoker.model.reach import Answer
from stoker.preview.reach.addresses import STAND_IN, Address, Packet, Traffic
from stoker.preview.reach.filters import Filters, may_use
from stoker.preview.reach.forwarding import Arrival, Forwarder, forwarded_ports, guest_route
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


@dataclass(frozen=True, slots=True)
class Membership:
    balancer: Json
    listener: Json
    member: Json


def transport_of(listener: Json) -> str:
    return listener["protocol"].lower() if listener["protocol"] in ("UDP", "SCTP") else "tcp"


class Connections:
    def __init__(self, topology: Topology) -> None:
        self.topology = topology
        self.filters = Filters(topology)
        self.unmodelled = Unmodelled(topology)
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

    def senders(self, ports: list[Json], target: Address) -> list[Sender]:
        """A guest uses its most specific route. Among equal routes, any may be the one."""
        ranked = defaultdict(list)
        for port in ports:
            for address in self.topology.addresses(port):
                if address.version == target.version:
                    rank, preferred = (
                        self._route_rank(port, target)
                        if len(ports) > 1 or len(port["fixed_ips"]) > 1
                        else ((0, False), None)
                    )
                    if preferred in (None, address.subnet_id):
                        ranked[rank].append(Sender(port, address))
        return ranked[max(ranked)] if ranked else []

    def _route_rank(self, port: Json, target: Address) -> tuple[tuple[int, bool], str | None]:
        try:
            route = guest_route(self.topology, port, target)
        except Undecided:
            return (0, False), None
        return (route.rank, route.address.subnet_id) if route else ((-1, False), None)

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
            listener, member = membership.listener, membership.member
            outer = Traffic(transport_of(listener), listener["protocol_port"])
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
                outer = (entrance.traffic.port or 0) + ports.index(traffic.port)
                yield replace(entrance, traffic=Traffic(protocol, outer))

    def _connect(
        self, trace: Trace, sender: Sender, entrance: Entrance, client: Address | None
    ) -> None:
        topology = self.topology
        sent = Packet(sender.address, entrance.address, entrance.traffic)
        forwarder = Forwarder(topology, self.unmodelled, trace)
        if sender.port:
            self._check_running(sender.port)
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
        answers = []
        for holder in topology.holders(arrival.port, arrival.packet.target):
            part = forwarder.trace = Trace()
            receive = partial(self._receive, forwarder, holder, arrival.packet, entrance, client)
            reply = partial(self._reply, forwarder, holder, arrival.packet, sender, sent)
            answers.append(part.answer(lambda steps=(receive, reply): [step() for step in steps]))  # type: ignore[misc]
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
            self.filters.check(forwarder.trace, port, "ingress", source, packet.traffic)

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
            self._check_returned(back, sender, sent)
            if sender.port:
                self.filters.check(
                    trace, sender.port, "ingress", sent.target, sent.traffic, is_reply=True
                )
        except Dropped as dropped:
            raise Dropped(f"the reply does not get back: {dropped}") from None
        outer.steps.append("the reply gets back")

    def _check_reply_port(self, port: Json, reply: Packet) -> None:
        """A server with several ports may have a better route for the reply on another port."""
        host = self.topology.host_of.get(port["id"])
        if host is None or len(host.ports) == 1:
            return
        others = [sender.port for sender in self.senders(host.ports, reply.target) if sender.port]
        if not others or any(other["id"] == port["id"] for other in others):
            return
        network = self.topology.name("network", others[0]["network_id"])
        detour = f"{host.name} answers through its other port, on {network}"
        if may_use(others[0], reply.source, self.topology.addresses(others[0])):
            raise Undecided(f"{detour}, and the guest's settings decide whether that works")
        raise Dropped(f"{detour}, where port security drops the source {reply.source}")

    def _check_returned(self, back: Arrival, sender: Sender, sent: Packet) -> None:
        packet = back.packet
        if packet.source.text != sent.target.text:
            raise Dropped(f"it takes another way, and comes from {packet.source}")
        ports = self.topology.holders(back.port, packet.target) if back.port else []
        is_home = not back.router and not ports
        if sender.port:
            is_home = any(port["id"] == sender.port["id"] for port in ports)
        if not is_home or packet.target.text != sent.source.text:
            raise Dropped(f"it is routed to another holder of {packet.target}")

    # Load balancers.

    def _balance(
        self, trace: Trace, balancer: Json, packet: Packet, members: tuple[Json, ...] | None
    ) -> None:
        topology, traffic = self.topology, packet.traffic
        name = topology.name("load balancer", balancer["id"])
        if balancer.get("admin_state_up") is False:
            raise Dropped(f"{name} has admin_state_up false")
        for kind in ("listener", "pool", "pool member", "L7 policy"):
            if kind in self._project.unread:
                raise Undecided(f"a {kind} of {name} cannot be read")
        for listener in topology.listeners(balancer):
            if Traffic(transport_of(listener), listener["protocol_port"]) == traffic:
                break
        else:
            raise Dropped(f"{name} has no listener for {traffic}")
        self._listen(trace, listener, packet)
        if balancer.get("vip_sg_ids"):
            trace.doubts.append(f"{name} has security groups of its own, which are not modelled")
        if members == ():
            return
        has_policies = topology.having("L7 policy", "listener_id", listener["id"])
        if has_policies and not any(self.members(listener)):
            raise Undecided(f"{name} has no members, but an L7 policy may answer")
        answers = (
            self.to_member(Membership(balancer, listener, member), packet.source)
            for member in members or self.members(listener)
        )
        trace.extend(best(answers, f"{name} has no member for {traffic}"))

    def _listen(self, trace: Trace, listener: Json, packet: Packet) -> None:
        name = self.topology.name("listener", listener["id"])
        if listener.get("admin_state_up") is False:
            raise Dropped(f"{name} has admin_state_up false")
        allowed = listener.get("allowed_cidrs") or ()
        results = {packet.source.within(cidr) for cidr in allowed} or {True}
        if results == {False}:
            listed = ", ".join(allowed)
            raise Dropped(f"{packet.source} is not in the allowed_cidrs of {name} ({listed})")
        if True not in results:
            trace.doubts.append(f"the allowed_cidrs of {name} may or may not have {packet.source}")
        trace.steps.append(f"{name} accepts {packet.traffic} from {packet.source}")

    def members(self, listener: Json) -> Iterator[Json]:
        """The members of the default pool, and of the pools that L7 policies lead to."""
        policies = self.topology.having("L7 policy", "listener_id", listener["id"])
        pools = [policy.get("redirect_pool_id") for policy in policies if policy["admin_state_up"]]
        for id in dict.fromkeys([listener.get("default_pool_id"), *pools]):
            yield from self.topology.having("pool member", "pool_id", id)

    def memberships(self, port: Json) -> list[Membership]:
        addresses = self.topology.addresses(port)
        return [
            membership
            for address in addresses
            for membership in self._memberships.get(address.text, ())
            if membership.member.get("subnet_id") in (None, address.subnet_id)
            or len(self.topology.ports_with[address.text]) == 1
        ]

    @cached_property
    def _memberships(self) -> dict[str, list[Membership]]:
        found = defaultdict(list)
        for balancer in self.topology.balancer_at.values():
            for listener in self.topology.listeners(balancer):
                for member in self.members(listener):
                    address = Address.of(member["address"])
                    found[address.text].append(Membership(balancer, listener, member))
        return found

    def to_member(self, membership: Membership, client: Address | None = None) -> Answer:
        """An amphora connects from an address of its own. OVN keeps the client's address."""
        topology, balancer, member = self.topology, membership.balancer, membership.member
        pool = self._project.get("pool", member["pool_id"]) or {}
        for kind, body in (("pool", pool), ("pool member", member)):
            if body.get("admin_state_up") is False:
                return Answer(
                    False, [], f"{topology.name(kind, body['id'])} has admin_state_up false"
                )
        if member.get("weight") == 0:
            return Answer(False, [], f"{topology.name('pool member', member['id'])} has weight 0")
        subnet_id = member.get("subnet_id") or balancer["vip_subnet_id"]
        target = Address.of(member["address"])
        holders = topology.ports_with.get(target.text, ())
        known = [a for port in holders for a in topology.addresses(port) if a.text == target.text]
        target = min(known, key=lambda address: address.subnet_id != subnet_id, default=target)
        traffic = Traffic(transport_of(membership.listener), member["protocol_port"])
        sender = self.visitor(subnet_id, topology.hosts[balancer["id"]].name)
        if sender is None:
            return Answer(None, [], f"the subnet of the member {target} cannot be read")
        seen_as = client if balancer.get("provider") == "ovn" else None
        answer = self.attempt(sender, Entrance(target, traffic, members=()), seen_as)
        return replace(answer, path=[f"it goes on to the member {target}", *answer.path])

    def visitor(self, subnet_id: str, name: str, address: str | None = None) -> Sender | None:
        """A sender on a subnet that has no port in the project, and no security groups."""
        if (subnet := self._project.get("subnet", subnet_id)) is None:
            return None
        address = address or f"{STAND_IN}{name} on {subnet_id}"
        if not (port := self.topology.port_at(subnet["network_id"], address)):
            fixed = {"subnet_id": subnet_id, "ip_address": address}
            port = {"id": f"{subnet_id} {address}", "name": name, "fixed_ips": [fixed]}
            port["network_id"] = subnet["network_id"]
            self.topology.ports_with[address].append(port)  # So that replies find it.
        return Sender(port, self.topology.addresses(port)[0])

    def senders_of(self, host: Host, target: Address) -> list[Sender]:
        if host.balancer:
            subnet_id = host.balancer["vip_subnet_id"]
            memberships = self._memberships.get(target.text, ())
            own = (one.member for one in memberships if one.balancer is host.balancer)
            subnet_id = next(own, {}).get("subnet_id") or subnet_id
            return list(filter(None, [self.visitor(subnet_id, host.name)]))
        return [
            Sender(holder, sender.address)
            for sender in self.senders(host.ports, target)
            if sender.port
            for holder in self.topology.holders(sender.port, sender.address)
        ]
