"""The facts and claims that types of different families share, and the needs built from them.

Every function here is pure. An argument may be an ID, a reference to a resource that is not yet
created, another Unknown, or None for "cannot be known".
"""

import ipaddress
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass

from stoker.model.facts import Claim, Fact, JointFact, Need, Peer, Peers
from stoker.model.values import Properties, Unknown, Value

SUBNET = "OS::Neutron::Subnet"
PORT = "OS::Neutron::Port"
ROUTER_INTERFACE = "OS::Neutron::RouterInterface"
SERVER = "OS::Nova::Server"
FLOATING_IP = "OS::Neutron::FloatingIP"
EC2_SUBNET = "AWS::EC2::Subnet"
EC2_INTERFACE = "AWS::EC2::NetworkInterface"
EC2_INSTANCE = "AWS::EC2::Instance"

# Extra properties of the peers that `claim_subjects.py` reads from the cloud.
CURRENT_GATEWAY = "@gateway"
ATTACHED_TO = "@device"


def subject(value: Value) -> Hashable:
    """The value, if it can identify an object. Otherwise None."""
    is_identity = value.is_reference if isinstance(value, Unknown) else isinstance(value, str)
    return value if is_identity and value else None


def entries(value: Value) -> list[Properties]:
    """The maps in a list property. An entry that is not known yet becomes an empty map."""
    if isinstance(value, list):
        return [item if isinstance(item, dict) else {} for item in value]
    return [{}] if isinstance(value, Unknown) else []


# Facts.


def subnets_of(network: Value) -> Fact:
    """A network has its subnets."""
    return Fact("subnets", subject(network))


def route(subnet: Value) -> Fact:
    """A subnet is on a router."""
    return Fact("route", subject(subnet))


def gateway_address(subnet: Value) -> Fact:
    """Like `route`, but only for an interface that creates its own port.

    So any port can wait for this fact.
    """
    return Fact("gateway address", subject(subnet))


def routes_of(network: Value) -> Fact:
    """A network's subnets are on their routers."""
    return Fact("network routes", subject(network))


def interfaces_of(router: Value) -> Fact:
    return Fact("interfaces", subject(router))


def gateway(router: Value) -> Fact:
    """A router has its external gateway."""
    return Fact("gateway", subject(router))


def gateway_to(network: Value) -> Fact:
    """The routers that lead to an external network have their gateways."""
    return Fact("gateway to", subject(network))


def access_to(network: Value) -> Fact:
    """A network has been shared, or made external, by its access policies."""
    return Fact("access", subject(network))


def rules_of(group: Value) -> Fact:
    """A security group has the rules that are separate resources."""
    return Fact("rules", subject(group))


def floating_address(holder: Value) -> Fact:
    """A port or a server has its floating IP."""
    return Fact("floating address", subject(holder))


def volumes_of(server: Value) -> Fact:
    """A server has its volumes attached."""
    return Fact("volumes", subject(server))


def trunk_on(port: Value) -> Fact:
    """A port is its trunk's parent. This must be true before a server attaches the port."""
    return Fact("trunk", subject(port))


def server_on(port: Value) -> Fact:
    """A port belongs to its server."""
    return Fact("server", subject(port))


# Claims.


def address_claim(network: Value, address: Value) -> Claim:
    """A fixed or floating address on a network."""
    try:
        address = str(ipaddress.ip_address(address))
    except ValueError:
        address = address if isinstance(address, Hashable) else None
    return Claim("address", network, address)


def address_claim_on(subnet: Value, address: Value, peers: Peers) -> Claim:
    """An address on the network of this subnet."""
    return address_claim(location(peers, subnet=subnet).network or subnet, address)


def router_claim(subnet: Value) -> Claim:
    """A router's presence on a subnet, which keeps the subnet's gateway from changing."""
    return Claim("router on the subnet", subnet, shared=True, passive=True)


def port_claim(port: Value) -> Claim:
    """The use of a port, by a server or a router."""
    return Claim("port", port)


def volume_claim(volume: Value) -> Claim:
    """The use of a volume that only one server can have."""
    return Claim("volume", volume)


# Locations of addresses.


@dataclass(frozen=True, slots=True)
class Location:
    """The network and subnet of one address. None means that the template does not say."""

    network: Hashable = None
    subnet: Hashable = None


def location(peers: Peers, network: Value = None, subnet: Value = None) -> Location:
    """Build a location. If the subnet is in the stack, its network is filled in."""
    network, subnet = subject(network), subject(subnet)
    if network is None and subnet is not None and (peer := peers.get(subnet)):
        network = subject(peer.properties.get("network") or peer.properties.get("VpcId"))
    return Location(network, subnet)


def locations(kind: str, properties: Properties, peers: Peers) -> list[Location]:
    """The locations of the addresses of a port or server with this type and these properties."""
    found = []
    if kind == PORT:
        for entry in entries(properties.get("fixed_ips")) or [{}]:
            found.append(location(peers, properties.get("network"), entry.get("subnet")))
    elif kind == SERVER:
        for entry in entries(properties.get("networks")):
            found += locations_of_entry(entry, peers)
    elif kind in (EC2_INTERFACE, EC2_INSTANCE):
        for port in ports_of(kind, properties):
            found += locations_of(port, peers)
        if not found:
            found.append(location(peers, subnet=properties.get("SubnetId")))
    return list(dict.fromkeys(found)) or [Location()]


def locations_of_entry(entry: Properties, peers: Peers) -> list[Location]:
    """The locations for one entry of a server's `networks`."""
    if entry.get("port"):
        return locations_of(entry["port"], peers)
    return [location(peers, entry.get("network"), entry.get("subnet"))]


def locations_of(holder: Value, peers: Peers) -> list[Location]:
    """The locations of a referenced port or server. Outside the stack, they are unknown."""
    peer = peers.get(holder) if subject(holder) else None
    return locations(peer.kind, peer.properties, peers) if peer else [Location()]


def ports_of(kind: str, properties: Properties) -> list[Value]:
    """The ports that a server's properties name."""
    if kind == SERVER:
        return [entry["port"] for entry in entries(properties.get("networks")) if entry.get("port")]
    given = properties.get("NetworkInterfaces") if kind == EC2_INSTANCE else None
    if not isinstance(given, list):
        return [given] if given else []
    return [
        interface.get("NetworkInterfaceId") if isinstance(interface, dict) else interface
        for interface in given
    ]


def subnets_at(where: Location, peers: Peers) -> list[Value]:
    """The subnets that an address at this location may be on, as far as the stack knows."""
    if where.subnet is not None:
        return [where.subnet]
    if where.network is None:
        return []
    return [subnet.reference for subnet in peers.having(SUBNET, "network", where.network)]


def gateway_addresses_at(where: Location, peers: Peers) -> Fact:
    """Each subnet that the location may be on has its `gateway_address`, if the stack adds one."""

    def parts() -> list[Fact]:
        interfaces = _interfaces_at(where, peers)
        return [gateway_address(interface.properties["subnet"]) for interface in interfaces]

    return JointFact("gateway addresses at", where, parts=parts)


def _gateways_at(where: Location, external: Hashable, peers: Peers) -> Fact:
    """The location's routers have their gateways. If the stack shows no router, any may serve."""

    def parts() -> list[Fact]:
        routers = [interface.properties.get("router") for interface in _interfaces_at(where, peers)]
        return list(map(gateway, routers)) or [gateway_to(external)]

    return JointFact("gateways at", (where, external), parts=parts)


def _interfaces_at(where: Location, peers: Peers) -> Iterator[Peer]:
    for subnet in subnets_at(where, peers):
        yield from peers.having(ROUTER_INTERFACE, "subnet", subnet)


# Needs.


def needs_subnets(where: Iterable[Location], who: str) -> Iterator[Need]:
    """The needs of a resource that takes an address.

    If a subnet is named, the need for the network's other subnets is not enforced.
    """
    for place in where:
        if place.subnet is None:
            reason = f"{who} needs its network's subnets"
            yield Need(subnets_of(place.network), reason, enforced=place.network is not None)
        elif place.network is not None:
            reason = f"{who} waits for its network's other subnets"
            yield Need(subnets_of(place.network), reason, enforced=False)


def needs_routes(
    where: Iterable[Location], peers: Peers, who: str, *, enforced: bool, external: Value = None
) -> Iterator[Need]:
    """The needs for external access: the locations' router interfaces, and those routers' gateways.

    `external` is the external network to reach, if known.
    """
    for place in where:
        fact = routes_of(place.network) if place.subnet is None else route(place.subnet)
        yield Need(fact, f"{who} needs its subnet to be on a router", enforced)
        gateways = _gateways_at(place, subject(external), peers)
        yield Need(gateways, f"{who} needs its router's gateway", enforced)


def needs_to_bind(floating_ip: Value, where: Iterable[Location], peers: Peers) -> Iterator[Need]:
    """The needs of a resource that binds a floating IP to an address."""
    peer = peers.get(floating_ip) if subject(floating_ip) else None
    external = peer.properties.get("floating_network") if peer else None
    return needs_routes(where, peers, "a floating IP", enforced=True, external=external)


def needs_to_boot(kind: str, properties: Properties, peers: Peers) -> Iterator[Need]:
    """A server's networking needs, apart from those of its floating IPs."""
    where = locations(kind, properties, peers)
    ports = ports_of(kind, properties)
    if kind == SERVER:
        own = [
            entry for entry in entries(properties.get("networks")) or [{}] if not entry.get("port")
        ]
        yield from needs_subnets([locations_of_entry(entry, peers)[0] for entry in own], "a server")
    elif not ports:
        yield from needs_subnets(where, "a server")
    yield from needs_routes(where, peers, "a server", enforced=False)
    groups = _groups_in(properties)
    for port in ports:
        if subject(port):
            yield Need(trunk_on(port), "a port has to be a trunk before a server takes it")
            groups += _groups_in(peer.properties) if (peer := peers.get(port)) else []
    for group in dict.fromkeys(map(subject, groups)):
        yield Need(rules_of(group), "a server waits for its security groups' rules", False)


def needs_whole_server(server: Value, peers: Peers, who: str) -> Iterator[Need]:
    """The needs of software on a server: its floating IPs and volumes. They are not enforced."""
    peer = peers.get(server) if subject(server) else None
    for holder in [server, *(ports_of(peer.kind, peer.properties) if peer else ())]:
        yield Need(floating_address(holder), f"{who} waits for its server's floating IP", False)
    yield Need(volumes_of(server), f"{who} waits for its server's volumes", False)


def provides_floating_address(holder: Value, peers: Peers) -> Fact:
    """A port that is not a resource, such as a server's implicit port, may belong to any server."""
    return floating_address(holder if subject(holder) and peers.get(holder) else None)


def _groups_in(properties: Properties) -> list[Value]:
    groups: list[Value] = []
    for name in ("security_groups", "SecurityGroups", "SecurityGroupIds", "GroupSet"):
        if value := properties.get(name):
            groups += value if isinstance(value, list) else [None]
    return groups
