"""Each resource's name in the cloud, and its addresses with the network that each is on."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from stoker.model.report_data import Address, Resource
from stoker.model.scrub import scrub
from stoker.model.values import Value
from stoker.report_data.network_roles import DiagramResource


def outside_names(
    resources: Sequence[DiagramResource], stored: Mapping[str, str], secrets: set[str]
) -> dict[str, str]:
    """By ID, the names of the objects outside the stack. `stored` has those given by ID."""
    written = {
        id: name
        for resource in resources
        for key, id in resource.resolved_names.items()
        if (name := key.partition(":")[2]) != id
    }
    names = {**stored, **written}
    return {id: scrub(name, secrets) for id, name in names.items() if id not in secrets}


def with_names_and_addresses(
    resources: Iterable[Resource],
    details: Sequence[DiagramResource],
    names: Mapping[str, str],
    secrets: set[str],
) -> list[Resource]:
    book, by_path = AddressBook(details, names), {detail.path: detail for detail in details}

    def complete(resource: Resource, detail: DiagramResource) -> Resource:
        addresses = dict.fromkeys(
            Address(scrub(address.address, secrets), scrub(address.network, secrets))
            for address in book.addresses_of(detail)
        )
        return replace(resource, name=scrub(detail.name, secrets), addresses=tuple(addresses))

    return [
        complete(resource, by_path[resource.path]) if resource.path in by_path else resource
        for resource in resources
    ]


class AddressBook:
    """A network of the stack is given by its path, and any other network by its name."""

    def __init__(self, resources: Sequence[DiagramResource], names: Mapping[str, str]) -> None:
        self._names = names
        self._own = {
            resource.reference: resource
            for resource in resources
            if resource.role in ("network", "subnet", "port", "floating") and resource.reference
        }
        self._floating = {
            resource.floating_address for resource in resources if resource.role == "floating"
        }
        self._network_paths = {
            resource.name: resource.path for resource in resources if resource.role == "network"
        }

    def addresses_of(self, resource: DiagramResource) -> list[Address]:
        finders = {
            "subnet": self._of_subnet,
            "port": self._of_port,
            "server": self._of_server,
            "balancer": self._of_balancer,
            "floating": self._of_floating_ip,
            "association": self._of_association,
        }
        found: dict[str, Address] = {}
        for address in finders[resource.role](resource) if resource.role in finders else ():
            found.setdefault(address.address, address)
        return list(found.values())

    def _of_subnet(self, subnet: DiagramResource) -> Iterator[Address]:
        for cidr in subnet.details("cidr", "CidrBlock"):
            yield Address(cidr, self._network_in(subnet, "network", "VpcId"))

    def _of_port(self, port: DiagramResource) -> Iterator[Address]:
        for address in port.addresses:
            yield Address(port.shown(address), self._network_in(port, "network", "SubnetId"))

    def _of_balancer(self, balancer: DiagramResource) -> Iterator[Address]:
        for address in balancer.addresses:
            network = self._network_in(balancer, "vip_subnet", "subnet", "Subnets")
            yield Address(balancer.shown(address), network)

    def _of_floating_ip(self, floating: DiagramResource) -> Iterator[Address]:
        if address := floating.floating_address:
            yield Address(address, self._network_in(floating, "floating_network", "pool"))

    def _of_association(self, association: DiagramResource) -> Iterator[Address]:
        for floating in self._own_in(association, "floatingip_id", "floating_ip", "EIP"):
            yield from self._of_floating_ip(floating)

    def _of_server(self, server: DiagramResource) -> Iterator[Address]:
        ports = ("networks.port", "NetworkInterfaces", "NetworkInterfaces.NetworkInterfaceId")
        for port in self._own_in(server, *ports):
            yield from self._of_port(port)
        for address, name in server.data.get("address_networks", {}).items():
            yield Address(server.shown(address), self._network_paths.get(name, name))
        # An address whose network is not known is stored once for each of the server's networks.
        pairs = server.data.get("addresses", ())
        for address in server.addresses if pairs else ():
            networks = {id for id, held in pairs if held == address}
            if address not in self._floating:
                known = self._network(server, networks.pop()) if len(networks) == 1 else ""
                yield Address(server.shown(address), known)
        for nic in server.entries("networks"):
            if isinstance(address := nic.get("fixed_ip"), str):
                network = self._network(server, nic.get("network") or nic.get("subnet"))
                yield Address(server.shown(address), network)

    def _own_in(self, resource: DiagramResource, *names: str) -> list[DiagramResource]:
        return [self._own[value] for value in resource.values(*names) if value in self._own]

    def _network_in(self, resource: DiagramResource, *names: str) -> str:
        return self._network(resource, next(iter(resource.values(*names)), None))

    def _network(self, resource: DiagramResource, value: Value) -> str:
        if own := self._own.get(value):
            return self._network_in(own, "network", "VpcId") if own.role == "subnet" else own.path
        return (self._names.get(value) or resource.shown(value)) if value else ""
