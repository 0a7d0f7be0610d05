"""Adds Neutron's relations to the dependency graph: ports, routers, trunks and floating IPs."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import product

from stoker.model.errors import Blocker
from stoker.model.values import leaves
from stoker.resources.compare import is_within
from stoker.resources.neutron import blockers, routing
from stoker.resources.neutron.addons import ADDONS, VPN_SERVICE
from stoker.resources.neutron.port_roles import Role, classify, is_share_server_port
from stoker.resources.neutron.subnet import is_self_assigned
from stoker.sweep.graph import DependencyGraph
from stoker.sweep.inventory import server_of
from stoker.sweep.kinds import (
    APP_CONTAINER,
    BINDING,
    FORWARDING,
    GROUP_USE,
    INTERFACE,
    KINDS,
    LOCK,
    PORT_ATTACHMENT,
    ROUTE,
    SUBPORT,
    TAG,
    Item,
)

_DEVICE_KINDS = {Role.GATEWAY: "router", Role.FLOATING_IP: "floating IP"}


def relate(graph: DependencyGraph, borrowed_tags: Mapping[str, str]) -> None:
    inventory = graph.inventory
    for subnet in inventory.of("subnet"):
        graph.part(subnet, inventory.get("network", subnet.body["network_id"]))
        graph.holds(subnet, inventory.get("subnet pool", subnet.body.get("subnetpool_id")))
    for balancer in inventory.of("load balancer"):
        for kind in ("subnet", "network"):
            graph.holds(balancer, inventory.get(kind, balancer.body.get(f"vip_{kind}_id")))
        graph.holds(balancer, inventory.get("port", balancer.body.get("vip_port_id")))
    balancers = {f"lb-{balancer.id}": balancer for balancer in inventory.of("load balancer")}
    for group in inventory.of("security group"):
        graph.deleted_with_parent(group, balancers.get(group.name))
        graph.holds(balancers.get(group.name), group)
        # Neutron would silently drop the rules that name a group which is deleted.
        for rule in group.body.get("security_group_rules") or ():
            graph.protects(group, inventory.get("security group", rule.get("remote_group_id")))
    vip_ports = {balancer.id: balancer.body["vip_port_id"] for balancer in balancers.values()}
    for port in inventory.of("port"):
        _port(graph, port, vip_ports if "load balancer" in inventory.listed else None)
    for trunk in inventory.of("trunk"):
        _trunk(graph, trunk)
    interfaces = defaultdict(list)
    for interface in inventory.of(INTERFACE):
        interfaces[interface.body["device_id"]].append(interface)
    for router in inventory.of("router"):
        _routes(graph, router, interfaces[router.id])
    for address in inventory.of("floating IP"):
        _floating_ip(graph, address, interfaces[address.body.get("router_id")])
    for forwarding in inventory.of(FORWARDING):
        _forwarding(graph, forwarding, interfaces)
    _addons(graph)
    for kind, tag in borrowed_tags.items():
        for item in inventory.of(kind):
            if tag in item.tags:
                _borrowed(graph, item, tag)


def _port(graph: DependencyGraph, port: Item, vip_ports: Mapping[str, str] | None) -> None:
    """A port that Neutron or Octavia manages is replaced in the inventory by its device."""
    inventory, use = graph.inventory, classify(port.body, vip_ports if graph.is_own(port) else None)
    if use.role is Role.INTERFACE:
        inventory.drop(port)
        _interfaces(graph, port)
    elif use.role in _DEVICE_KINDS:
        inventory.drop(port)
        _hold_subnets_and_network(
            graph, graph.get_or_placeholder(_DEVICE_KINDS[use.role], use.device_id), port
        )
    elif use.role is Role.INTERNAL:
        inventory.drop(port)
    elif use.role is Role.HEALTH_CHECK:
        inventory.drop(port)
        # The port does not say which load balancers check their members through it.
        for balancer, subnet_or_network in product(
            inventory.of("load balancer"), _subnets_and_network(graph, port)
        ):
            graph.uses(balancer, subnet_or_network)
    elif use.role in (Role.VIP, Role.SUPPLIED_VIP):
        balancer = graph.get_or_placeholder("load balancer", use.device_id)
        graph.holds(balancer, port)
        if use.role is Role.VIP:
            graph.deleted_with_parent(port, balancer)
            _hold_subnets_and_network(graph, balancer, port)
            for subnet_or_network in _subnets_and_network(graph, port):
                graph.precedes(port, subnet_or_network)
        else:
            _hold_subnets_and_network(graph, port, port)
        _group_uses(graph, port)
    else:
        _hold_subnets_and_network(graph, port, port)
        _group_uses(graph, port)
        if devices := _devices_besides_servers(graph, port):
            for device in devices:
                graph.holds(device, port)
        elif (server := server_of(port)) and server not in inventory.dead_servers:
            _attachment(graph, port, server)


def _devices_besides_servers(graph: DependencyGraph, port: Item) -> list[Item]:
    """The share networks or containers that use the port. Neutron would allow its deletion."""
    if is_share_server_port(port.body):
        networks = graph.inventory.of("share network")
        return [
            network
            for network in networks
            if network.body.get("neutron_net_id") == port.body["network_id"]
        ]
    return list(filter(None, [graph.inventory.get(APP_CONTAINER, server_of(port))]))


def _subnets_and_network(graph: DependencyGraph, port: Item) -> Iterator[Item]:
    subnets = (graph.inventory.get("subnet", ip["subnet_id"]) for ip in port.body["fixed_ips"])
    return filter(None, [*subnets, graph.inventory.get("network", port.body["network_id"])])


def _hold_subnets_and_network(graph: DependencyGraph, holder: Item, port: Item) -> None:
    for subnet_or_network in _subnets_and_network(graph, port):
        if subnet_or_network.kind == "subnet" and is_self_assigned(subnet_or_network.body):
            graph.uses(holder, subnet_or_network)
        else:
            graph.holds(holder, subnet_or_network)


def _attachment(graph: DependencyGraph, port: Item, server_id: str) -> None:
    server, detach = graph.get_or_placeholder("server", server_id), f"{server_id} {port.id}"
    command = f"openstack server remove port {detach}"
    link = Item(
        PORT_ATTACHMENT,
        f"{server_id}/{port.id}",
        f"{port.name or port.id} on {server.name or server_id}",
        port.project,
        {"server": server_id, "port": port.id},
        presented_as=replace(server.as_blocker(), command=command),
    )
    graph.holds(graph.inventory.add(link), port)
    graph.holds(graph.inventory.get(LOCK, server_id), link)
    graph.removed_with_parent(link, server)
    command += f"; openstack port delete {port.id}"
    port.presented_as = Blocker(
        "port", port.id, port.name, str(server), command, attached_to=server_id
    )
    # Nova does not say which ports it created. The deleter checks this guess before it deletes.
    is_bare = not (port.name or port.tags or port.body.get("trunk_details"))
    if is_bare and (port.created or 0) >= (server.created or float("inf")):
        graph.deleted_with_parent(port, server)


def _group_uses(graph: DependencyGraph, port: Item) -> None:
    for id in port.body.get("security_groups") or ():
        if group := graph.inventory.get("security group", id):
            command = f"openstack port unset --security-group {id} {port.id}"
            link = Item(
                GROUP_USE,
                f"{port.id}/{id}",
                f"{group.name} on {port.name or port.id}",
                port.project,
                {"port": port.id, "group": id, "lock": port.id},
                presented_as=replace(port.as_blocker(), command=command),
            )
            graph.holds(graph.inventory.add(link), group)
            graph.removed_with_parent(link, port)


def _trunk(graph: DependencyGraph, trunk: Item) -> None:
    inventory = graph.inventory
    if parent := inventory.get("port", trunk.body["port_id"]):
        graph.part(trunk, parent)
        # Most drivers refuse to delete a trunk while its port is bound.
        graph.holds(inventory.get(PORT_ATTACHMENT, f"{server_of(parent)}/{parent.id}"), trunk)
    for subport in trunk.body["sub_ports"]:
        if port := inventory.get("port", subport["port_id"]):
            command = f"openstack network trunk unset --subport {port.id} {trunk.id}"
            link = Item(
                SUBPORT,
                f"{trunk.id}/{port.id}",
                f"{port.name or port.id} on {trunk.name or trunk.id}",
                trunk.project,
                {"trunk": trunk.id, "port": port.id},
                presented_as=replace(trunk.as_blocker(), command=command),
            )
            graph.holds(inventory.add(link), port)
            graph.removed_with_parent(link, trunk)


def _interfaces(graph: DependencyGraph, port: Item) -> None:
    """Adds an interface for each subnet, because the IPv6 subnets of a network share a port."""
    inventory, router_id = graph.inventory, port.body["device_id"]
    router = inventory.get("router", router_id)
    command = f"openstack router remove port {router_id} {port.id}"
    subnet_ids = [ip["subnet_id"] for ip in port.body["fixed_ips"]]
    for subnet_id in dict.fromkeys(subnet_ids):
        subnet = inventory.get("subnet", subnet_id)
        interface = Item(
            INTERFACE,
            f"{router_id}:subnet_id={subnet_id}",
            f"{(router and router.name) or router_id} to {(subnet and subnet.name) or subnet_id}",
            port.project,
            port.body | {"subnet_id": subnet_id, "lock": port.id},
            port.created,
            aliases=(port.id, f"{router_id}:port_id={port.id}"),
            presented_as=Blocker(
                INTERFACE, port.id, port.name, f"router {router_id}", command, attached_to=router_id
            ),
        )
        graph.part(inventory.add(interface), subnet)
        graph.part(interface, router, vital=False)
        graph.holds(interface, inventory.get("network", port.body["network_id"]))


def _reaches(graph: DependencyGraph, interface: Item, address: str) -> bool | None:
    """None if the interface's subnet is in another project, and so was not listed."""
    subnet = graph.inventory.get("subnet", interface.body["subnet_id"])
    return is_within(address, subnet.body["cidr"]) if subnet else None


def _interfaces_reaching(
    graph: DependencyGraph, address: str, interfaces: list[Item]
) -> list[Item]:
    certain = [interface for interface in interfaces if _reaches(graph, interface, address)]
    return certain or [
        interface for interface in interfaces if _reaches(graph, interface, address) is None
    ]


def _routes(graph: DependencyGraph, router: Item, interfaces: list[Item]) -> None:
    for entry in router.body.get("routes") or ():
        id = routing.route_id(router.id, entry)
        where = f"destination={entry['destination']},gateway={entry['nexthop']}"
        command = f"openstack router remove route --route {where} {router.id}"
        route = Item(
            ROUTE,
            id,
            f"{entry['destination']} via {entry['nexthop']}",
            router.project,
            {"router": router.id, "route": entry, "lock": router.id},
            presented_as=Blocker(ROUTE, id, "", f"router {router.id}", command),
        )
        for interface in _interfaces_reaching(graph, entry["nexthop"], interfaces):
            graph.part(graph.inventory.add(route), interface)


def _floating_ip(graph: DependencyGraph, address: Item, interfaces: list[Item]) -> None:
    inventory, body = graph.inventory, address.body
    router = inventory.get("router", body.get("router_id"))
    if not body.get("port_id"):
        return
    binding = Item(
        BINDING,
        address.id,
        address.name,
        address.project,
        {"port": body["port_id"]},
        presented_as=blockers.bound_floating_ip(body),
    )
    graph.removed_with_parent(inventory.add(binding), address, vital=False)
    port = inventory.get("port", body["port_id"])
    graph.part(binding, port)
    graph.protects(port, address)
    if port and server_of(port):
        # Only the server's deletion shows whether Nova deletes the port too.
        graph.precedes(graph.parents.get(port), binding)
    for target in [router, *_interfaces_reaching(graph, body["fixed_ip_address"], interfaces)]:
        graph.holds(binding, target)


def _forwarding(
    graph: DependencyGraph, forwarding: Item, interfaces: Mapping[str, list[Item]]
) -> None:
    inventory, body = graph.inventory, forwarding.body
    address = graph.get_or_placeholder("floating IP", body["address"])
    graph.part(forwarding, address)
    graph.part(forwarding, inventory.get("port", body["internal_port_id"]))
    router = address.body["router_id"]
    routes_in = _interfaces_reaching(graph, body["internal_ip_address"], interfaces[router])
    for target in [inventory.get("router", router), *routes_in]:
        graph.holds(forwarding, target)


def _addons(graph: DependencyGraph) -> None:
    inventory, kinds = graph.inventory, {kind.collection: name for name, kind in KINDS.items()}
    for addon in ADDONS:
        for item in inventory.of(addon.kind):
            for field, where in addon.holds.items():
                for id in leaves(item.body.get(field)):
                    graph.holds(item, inventory.get(kinds[where], id))
    for vpn in inventory.of(VPN_SERVICE.kind):
        interface = f"{vpn.body['router_id']}:subnet_id={vpn.body['subnet_id']}"
        graph.holds(vpn, inventory.get(INTERFACE, interface))


def _borrowed(graph: DependencyGraph, item: Item, text: str) -> None:
    """The tag is removed last, because a later run can find the object only by its tag."""
    body = {"kind": item.kind, "object": item.id, "tag": text}
    tag = Item(TAG, f"{item.id}/{text}", f"{text} on {item.name or item.id}", item.project, body)
    graph.removed_with_parent(graph.inventory.add(tag), item)
    for link in graph.dependents[item]:
        if link.kind in (BINDING, GROUP_USE):
            graph.precedes(link, tag)
