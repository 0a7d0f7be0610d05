"""Asks `ovn-trace` whether a connection works. It uses none of Stoker's model.

OVN decides everything between two ports. This module plays the guests and the provider's router,
which choose only the next hop. `ovn-trace` keeps no connection state, so the reply is marked as
established where the request was committed. A reply to an SNAT address gets its private address
here.
"""

import os
import re
import subprocess
import sysconfig
from dataclasses import dataclass, replace
from ipaddress import ip_address, ip_network

from tests.conftest import LAB_HOME
from tests.preview.ovn.topologies import EXTERNAL, OUTSIDE

_PACKAGES = LAB_HOME / "ovn/packages/usr"
_ENVIRONMENT = os.environ | {
    "LD_LIBRARY_PATH": str(_PACKAGES / "lib" / sysconfig.get_config_var("MULTIARCH"))
}
_NORTHBOUND, _SOUTHBOUND = "tcp:127.0.0.1:6641", "tcp:127.0.0.1:6642"
_CLIENT_PORT = 40000
_OUTPUT = re.compile(r'output to "([^"]+)", type ""')
_NAT = re.compile(r"^ct_([sd])nat\w*\(ip[46]\.(?:src|dst)=([^)]+)\)", re.MULTILINE)
_COMMIT = re.compile(r"ct_commit|ct_lb\w*\(backends")
_BACKEND = re.compile(r"^ +ct_lb\w*\(backends=([\d.]+):(\d+)", re.MULTILINE)


def _run(program, *arguments):
    command = [_PACKAGES / "bin" / program, *arguments]
    return subprocess.run(command, env=_ENVIRONMENT, check=True, capture_output=True, text=True)


def _ovn_trace(port, flow, first_state, later_state):
    states = [f"--ct={state}" for state in (first_state, *[later_state] * 16)]
    options = [f"--db={_SOUTHBOUND}", "--no-friendly-names", *states]
    return _run("ovn-trace", *options, f"neutron-{port['network_id']}", flow).stdout


def _pipeline(trace, direction, side, port):
    """The part of a trace in which a packet leaves or enters this port."""
    parts = re.split(r"^ *(?=(?:ingress|egress)\()", trace, flags=re.MULTILINE)
    heading = re.compile(rf'{direction}\(.*{side}="{port["id"]}"')
    return "".join(filter(heading.match, parts))


@dataclass(frozen=True)
class Packet:
    source: str
    target: str
    protocol: str
    port: int | None
    is_reply: bool = False

    def fields(self):
        version = ip_address(self.source).version
        match = [f"ip{version}.src == {self.source}", f"ip{version}.dst == {self.target}"]
        if self.protocol == "icmp":
            type = {4: (8, 0), 6: (128, 129)}[version][self.is_reply]
            return [*match, f"icmp{version}.type == {type}", f"icmp{version}.code == 0"]
        client, server = ("dst", "src") if self.is_reply else ("src", "dst")
        ports = {client: _CLIENT_PORT, server: self.port}
        return [*match, *(f"{self.protocol}.{end} == {port}" for end, port in ports.items())]


class Tracer:
    def __init__(self, project):
        self._project = project
        self._ports = {
            entry["ip_address"]: port
            for port in project.of("port")
            for entry in [*port["fixed_ips"], *port["allowed_address_pairs"]]
        }
        self.provider = self._ports[EXTERNAL[4][1]]
        self.traces = []
        self._states = ("new", "new")
        """The connection's state at the port that sends, and at the port that receives."""
        _run("ovn-nbctl", f"--db={_NORTHBOUND}", "--wait=sb", "--timeout=120", "sync")
        self._answer_arp()

    def _answer_arp(self):
        """Record the neighbours that each router would learn from real packets."""
        commands = []
        for own in self._project.of("port"):
            if not own["device_owner"].startswith("network:router"):
                continue
            name = f"lrp-{own['id']}"
            where = ["--bare", "--columns=datapath", "find", "Port_Binding", f"logical_port={name}"]
            datapath = _run("ovn-sbctl", f"--db={_SOUTHBOUND}", *where).stdout.strip()
            for address, port in self._ports.items() if datapath else ():
                if port["device_owner"] == "network:floatingip":
                    port = self._gateway_port(self._router_of(address))
                if port["network_id"] == own["network_id"] and port is not own:
                    row = [
                        f"logical_port={name}",
                        f'ip="{address}"',
                        f'mac="{port["mac_address"]}"',
                    ]
                    commands += ["--", "create", "MAC_Binding", f"datapath={datapath}", *row]
        _run("ovn-sbctl", f"--db={_SOUTHBOUND}", "--all", "destroy", "MAC_Binding", *commands)

    def connects(self, source, target, protocol, port):
        self.traces, self._states = [], ("new", "new")
        sent = Packet(source, target, protocol, port)
        if (arrived := self._deliver(sent)) is None:
            return False
        request = "".join(self.traces)
        holder = self._ports.get(arrived.target, self.provider)
        sender = self._ports.get(source, self.provider)
        self._states = [
            "est,rpl" if _COMMIT.search(_pipeline(request, *where)) else "new"
            for where in (("egress", "outport", holder), ("ingress", "inport", sender))
        ]
        reply = Packet(arrived.target, arrived.source, protocol, arrived.port, is_reply=True)
        if arrived.source == source:
            back = self._deliver(reply)
            # The sender's own switch may have applied a port forwarding, and then undoes it.
            is_undone = bool(re.search(r"ls_in_lb .*\n(    .*\n)*? +ct_lb\w*\(backends", request))
            return back is not None and (is_undone or self._comes_from(target, back, arrived))
        if target not in OUTSIDE:
            _, back = self._trace(holder, self._guest_hop(holder, reply), reply)
            if not (
                self._passes("inport", reply.target) and self._comes_from(target, back, arrived)
            ):
                return False
        inner = Packet(target, source, protocol, port, is_reply=True)
        return self._trace(self.provider, self._provider_hop(reply.target), inner)[0] is sender

    def _deliver(self, packet):
        """The packet as it gets to the holder of its target address, or None."""
        port = self._ports.get(packet.source, self.provider)
        for _ in range(2):
            is_outside = port is self.provider
            mac = self._provider_hop(packet.target) if is_outside else self._guest_hop(port, packet)
            port, packet = self._trace(port, mac, packet)
            if port is not self.provider or packet.target in OUTSIDE:
                return packet if port is self._ports.get(packet.target, self.provider) else None
        return None

    def _comes_from(self, target, reply, arrived):
        """A router undoes its own DNAT, if the reply leaves through that router."""
        if arrived.target == target:
            return reply.source == target
        return self._passes("outport", target)

    def _passes(self, side, public_address):
        """Whether the last trace went through the gateway of the router that has this address."""
        gateway = self._gateway_port(self._router_of(public_address))["id"]
        pipeline = "ingress" if side == "inport" else "egress"
        return bool(re.search(rf'{pipeline}\(.*{side}="lrp-{gateway}"', self.traces[-1]))

    def _guest_hop(self, port, packet):
        target = ip_address(packet.target)
        subnets = (self._project.get("subnet", fixed["subnet_id"]) for fixed in port["fixed_ips"])
        [subnet] = [one for one in subnets if one["ip_version"] == target.version]
        routes = {subnet["cidr"]: packet.target}
        routes |= {route["destination"]: route["nexthop"] for route in subnet["host_routes"]}
        hops = [hop for cidr, hop in routes.items() if target in ip_network(cidr)]
        holder = self._ports.get([*hops, subnet["gateway_ip"]][0])
        return holder and holder["network_id"] == port["network_id"] and holder["mac_address"]

    def _provider_hop(self, target):
        router = self._router_of(target)
        return router and self._gateway_port(router)["mac_address"]

    def _router_of(self, address):
        """The provider routes a public subnet to its router, if that router applies no NAT."""
        port = self._ports.get(address, {})
        if port.get("device_owner") == "network:router_gateway":
            return port["device_id"]
        for floating in self._project.of("floating IP"):
            if floating["floating_ip_address"] == address:
                return floating["router_id"]
        if address.startswith("10."):
            return None
        for other in self._project.of("port"):
            router = self._project.get("router", other["device_id"]) or {}
            gateway = router.get("external_gateway_info")
            if gateway and other["network_id"] == port.get("network_id"):
                own = [fixed["ip_address"] for fixed in other["fixed_ips"]]
                outer = [fixed["ip_address"] for fixed in gateway["external_fixed_ips"]]
                is_joined = all(
                    any((":" in one) == (":" in address) for one in side) for side in (own, outer)
                )
                if is_joined and (":" in address or not gateway["enable_snat"]):
                    return router["id"]
        return None

    def _gateway_port(self, router):
        return next(
            port
            for port in self._project.of("port")
            if (port["device_id"], port["device_owner"]) == (router, "network:router_gateway")
        )

    def _trace(self, port, mac, packet):
        if not mac:
            self.traces.append("nobody answers for the next hop")
            return None, packet
        link = [
            f'inport == "{port["id"]}"',
            f"eth.src == {port['mac_address']}",
            f"eth.dst == {mac}",
        ]
        flow = " && ".join([*link, *packet.fields(), "ip.ttl == 64"])
        text = _ovn_trace(port, flow, *self._states)
        if len({*self._states}) > 1 and not re.search(
            r"ls_in_pre_stateful .*\n(.*\n)?? +ct_", text
        ):
            text = _ovn_trace(port, flow, self._states[1], self._states[1])
        self.traces.append(text)
        for kind, address in _NAT.findall(text):
            packet = replace(packet, **{"source" if kind == "s" else "target": address})
        for address, number in () if packet.is_reply else _BACKEND.findall(text):
            packet = replace(packet, target=address, port=int(number))
        is_answered_by_ovn = re.search(r"^(arp|nd_ns|icmp[46]|tcp_reset)$", text, re.MULTILINE)
        outputs = [] if is_answered_by_ovn else _OUTPUT.findall(text)
        # OVN floods to all ports with no port security. Only the addressed port takes the packet.
        holders = (self._ports.get(packet.target, self.provider), self.provider)
        return next((one for one in holders if one["id"] in outputs), None), packet
