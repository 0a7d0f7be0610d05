"""A load balancer's own part of a connection: its listeners, and the members behind them."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from stoker.model.cloud import Json
from stoker.preview.reach.addresses import Address, Packet, Traffic
from stoker.preview.reach.topology import Topology
from stoker.preview.reach.trace import Dropped, Trace, Undecided


@dataclass(frozen=True, slots=True)
class Membership:
    balancer: Json
    listener: Json
    member: Json

    @property
    def traffic(self) -> Traffic:
        """The traffic from the load balancer to the member."""
        return Traffic(traffic_of(self.listener).protocol, self.member["protocol_port"])

    @property
    def subnet_id(self) -> str:
        """The subnet from which an amphora connects to the member."""
        return str(self.member.get("subnet_id") or self.balancer["vip_subnet_id"])

    @property
    def keeps_client_address(self) -> bool:
        return bool(self.balancer.get("provider") == "ovn")


def traffic_of(listener: Json) -> Traffic:
    protocol = listener["protocol"].lower()
    return Traffic(protocol if protocol in ("udp", "sctp") else "tcp", listener["protocol_port"])


class LoadBalancers:
    def __init__(self, topology: Topology) -> None:
        self._topology = topology
        self._project = topology.project

    def accept(self, trace: Trace, balancer: Json, packet: Packet) -> Json:
        """The listener that takes the packet."""
        self._check_up("load balancer", balancer)
        name = self._topology.name("load balancer", balancer["id"])
        for kind in ("listener", "pool", "pool member", "L7 policy"):
            if kind in self._project.unread:
                raise Undecided(f"a {kind} of {name} cannot be read")
        if balancer.get("vip_sg_ids"):
            trace.doubts.append(f"{name} has security groups of its own, which are not modelled")
        for listener in self._topology.listeners(balancer):
            if traffic_of(listener) == packet.traffic:
                self._listen(trace, listener, packet)
                return listener
        raise Dropped(f"{name} has no listener for {packet.traffic}")

    def _listen(self, trace: Trace, listener: Json, packet: Packet) -> None:
        self._check_up("listener", listener)
        name = self._topology.name("listener", listener["id"])
        allowed = listener.get("allowed_cidrs") or ()
        results = {packet.source.within(cidr) for cidr in allowed} or {True}
        if results == {False}:
            listed = ", ".join(allowed)
            raise Dropped(f"{packet.source} is not in the allowed_cidrs of {name} ({listed})")
        if True not in results:
            trace.doubts.append(f"the allowed_cidrs of {name} may or may not have {packet.source}")
        trace.steps.append(f"{name} accepts {packet.traffic} from {packet.source}")

    def check_member(self, member: Json) -> None:
        self._check_up("pool", self._project.get("pool", member["pool_id"]) or {})
        self._check_up("pool member", member)
        if member.get("weight") == 0:
            raise Dropped(f"{self._topology.name('pool member', member['id'])} has weight 0")

    def _check_up(self, kind: str, body: Json) -> None:
        if body.get("admin_state_up") is False:
            raise Dropped(f"{self._topology.name(kind, body['id'])} has admin_state_up false")

    def policies(self, listener: Json) -> list[Json]:
        listed = self._topology.having("L7 policy", "listener_id", listener["id"])
        return [policy for policy in listed if policy["admin_state_up"]]

    def members(self, listener: Json) -> Iterator[Json]:
        """The members of the default pool, and of the pools that L7 policies lead to."""
        pools = [policy.get("redirect_pool_id") for policy in self.policies(listener)]
        for id in dict.fromkeys([listener.get("default_pool_id"), *pools]):
            yield from self._topology.having("pool member", "pool_id", id)

    def address_of(self, membership: Membership) -> Address:
        """If networks overlap, the member's subnet decides which port is meant."""
        address = Address.of(membership.member["address"])
        held = self._topology.held_as(address.text)
        return min(held, key=lambda one: one.subnet_id != membership.subnet_id, default=address)

    def memberships(self, address: Address) -> list[Membership]:
        candidates = self._memberships.get(address.text, ())
        return [one for one in candidates if self.address_of(one).subnet_id == address.subnet_id]

    @cached_property
    def _memberships(self) -> dict[str, list[Membership]]:
        found = defaultdict(list)
        for balancer in self._topology.balancer_at.values():
            for listener in self._topology.listeners(balancer):
                for member in self.members(listener):
                    address = Address.of(member["address"])
                    found[address.text].append(Membership(balancer, listener, member))
        return found
