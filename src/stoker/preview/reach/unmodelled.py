"""Finds the things on a path that the model does not follow: firewalls, VPNs and service chains."""

from collections.abc import Iterator

from stoker.model.cloud import Json
from stoker.preview.reach.addresses import Address
from stoker.preview.reach.topology import Topology
from stoker.preview.reach.trace import Trace, Undecided


class Unmodelled:
    def __init__(self, topology: Topology) -> None:
        self._topology = topology
        self._project = project = topology.project
        self.firewalls = {
            port: group["id"]
            for group in project.of("firewall group")
            for port in group.get("ports") or ()
        }
        """By port."""
        self.chains: dict[str | None, str] = {}
        """By port. The key None is for a chain that may take any port's traffic."""
        for chain in project.of("port chain"):
            for id in chain.get("flow_classifiers") or ():
                classifier = project.get("flow classifier", id) or {}
                port = classifier.get("logical_source_port")
                self.chains[port or classifier.get("logical_destination_port")] = chain["id"]

    def check_port(self, trace: Trace, port: Json) -> None:
        """A firewall can only drop a packet, but a chain can send it elsewhere."""
        topology = self._topology
        if chain := self.chains.get(port["id"]) or self.chains.get(None):
            name = topology.name("port chain", chain)
            raise Undecided(f"{name} may divert the traffic, and service chains are not modelled")
        if firewall := self.firewalls.get(port["id"]):
            name, guarded = topology.name("firewall group", firewall), topology.port_name(port)
            trace.doubts.append(f"{name} guards {guarded}, and firewalls are not modelled")
        for kind in ("firewall group", "port chain"):
            if kind in self._project.unread:
                trace.doubts.append(f"the {kind}s cannot be read: {self._project.unread[kind]}")

    def check_vpn(self, router_id: str, remote: Address) -> None:
        """Raises `Undecided` if a VPN on the router may lead to the remote address."""
        if remote.is_every and not remote.range.prefixlen:
            return
        if (error := self._project.unread.get("VPN service")) and remote.is_private:
            raise Undecided(f"the VPN services cannot be read: {error}")
        for service in self._topology.having("VPN service", "router_id", router_id):
            if any(self._leads_to(service, remote)):
                name = self._topology.name("VPN service", service["id"])
                raise Undecided(
                    f"{name} may carry traffic with {remote}, and VPNs are not modelled"
                )

    def _leads_to(self, service: Json, remote: Address) -> Iterator[bool]:
        connections = self._topology.having("VPN connection", "vpnservice_id", service["id"])
        yield "VPN connection" in self._project.unread
        for connection in connections:
            # A connection may name its peers in an endpoint group, which is not read.
            peers = connection.get("peer_cidrs")
            yield not peers or any(remote.within(cidr) is not False for cidr in peers)
