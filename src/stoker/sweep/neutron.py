"""Neutron's part of the web: what each port stands for, and what runs through each router."""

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

_STANDS_FOR = {Role.GATEWAY: "router", Role.FLOATING_IP: "floating IP"}


def relate(web: DependencyGraph, borrowed_tags: Mapping[str, str]) -> None:
    survey = web.survey
    for subnet in survey.of("subnet"):
        web.part(subnet, survey.get("network", subnet.body["network_id"]))
        web.holds(subnet, survey.get("subnet pool", subnet.body.get("subnetpool_id")))
    for balancer in survey.of("load balancer"):
        for kind in ("subnet", "network"):
            web.holds(balancer, survey.get(kind, balancer.body.get(f"vip_{kind}_id")))
        web.holds(balancer, survey.get("port", balancer.body.get("vip_port_id")))
    balancers = {f"lb-{each.id}": each for each in survey.of("load balancer")}
    for group in survey.of("security group"):
        web.dies_with(group, balancers.get(group.name))
        web.holds(balancers.get(group.name), group)
        # Neutron would silently drop the rules that name a group which is deleted.
        for rule in group.body.get("security_group_rules") or ():
            web.protects(group, survey.get("security group", rule.get("remote_group_id")))
    vip_ports = {each.id: each.body["vip_port_id"] for each in balancers.values()}
    for port in survey.of("port"):
        _port(web, port, vip_ports if "load balancer" in survey.listed else None)
    for trunk in survey.of("trunk"):
        _trunk(web, trunk)
    interfaces = defaultdict(list)
    for interface in survey.of(INTERFACE):
        interfaces[interface.body["device_id"]].append(interface)
    for router in survey.of("router"):
        _routes(web, router, interfaces[router.id])
    for address in survey.of("floating IP"):
        _floating_ip(web, address, interfaces[address.body.get("router_id")])
    for forwarding in survey.of(FORWARDING):
        _forwarding(web, forwarding, interfaces)
    _addons(web)
    for kind, tag in borrowed_tags.items():
        for item in survey.of(kind):
            if tag in item.tags:
                _borrowed(web, item, tag)


def _port(web: DependencyGraph, port: Item, vip_ports: Mapping[str, str] | None) -> None:
    """A port that Neutron or Octavia looks after leaves the survey, for what it stands for."""
    survey, use = web.survey, classify(port.body, vip_ports if web.is_own(port) else None)
    if use.role is Role.INTERFACE:
        survey.drop(port)
        _interfaces(web, port)
    elif use.role in _STANDS_FOR:
        survey.drop(port)
        _occupy(web, web.known_or_not(_STANDS_FOR[use.role], use.device_id), port)
    elif use.role is Role.INTERNAL:
        survey.drop(port)
    elif use.role is Role.HEALTH_CHECK:
        survey.drop(port)
        # The port does not say which load balancers check their members through it.
        for balancer, place in product(survey.of("load balancer"), _places(web, port)):
            web.uses(balancer, place)
    elif use.role in (Role.VIP, Role.SUPPLIED_VIP):
        balancer = web.known_or_not("load balancer", use.device_id)
        web.holds(balancer, port)
        if use.role is Role.VIP:
            web.dies_with(port, balancer)
            _occupy(web, balancer, port)
            for place in _places(web, port):
                web.precedes(port, place)
        else:
            _occupy(web, port, port)
        _group_uses(web, port)
    else:
        _occupy(web, port, port)
        _group_uses(web, port)
        if devices := _devices_besides_servers(web, port):
            for each in devices:
                web.holds(each, port)
        elif (server := server_of(port)) and server not in survey.dead_servers:
            _attachment(web, port, server)


def _devices_besides_servers(web: DependencyGraph, port: Item) -> list[Item]:
    """Neutron would let the port be taken from under these."""
    if is_share_server_port(port.body):
        networks = web.survey.of("share network")
        return [e for e in networks if e.body.get("neutron_net_id") == port.body["network_id"]]
    return list(filter(None, [web.survey.get(APP_CONTAINER, server_of(port))]))


def _places(web: DependencyGraph, port: Item) -> Iterator[Item]:
    subnets = (web.survey.get("subnet", each["subnet_id"]) for each in port.body["fixed_ips"])
    return filter(None, [*subnets, web.survey.get("network", port.body["network_id"])])


def _occupy(web: DependencyGraph, occupant: Item, port: Item) -> None:
    for place in _places(web, port):
        if place.kind == "subnet" and is_self_assigned(place.body):
            web.uses(occupant, place)
        else:
            web.holds(occupant, place)


def _attachment(web: DependencyGraph, port: Item, server_id: str) -> None:
    server, detach = web.known_or_not("server", server_id), f"{server_id} {port.id}"
    command = f"openstack server remove port {detach}"
    link = Item(
        PORT_ATTACHMENT,
        f"{server_id}/{port.id}",
        f"{port.name or port.id} on {server.name or server_id}",
        port.project,
        {"server": server_id, "port": port.id},
        presented_as=replace(server.as_blocker(), command=command),
    )
    web.holds(web.survey.add(link), port)
    web.holds(web.survey.get(LOCK, server_id), link)
    web.ends_with(link, server)
    command += f"; openstack port delete {port.id}"
    port.presented_as = Blocker(
        "port", port.id, port.name, str(server), command, attached_to=server_id
    )
    # Nova does not say which ports it made, so removal checks this guess before it deletes one.
    is_bare = not (port.name or port.tags or port.body.get("trunk_details"))
    if is_bare and (port.created or 0) >= (server.created or float("inf")):
        web.dies_with(port, server)


def _group_uses(web: DependencyGraph, port: Item) -> None:
    for id in port.body.get("security_groups") or ():
        if group := web.survey.get("security group", id):
            command = f"openstack port unset --security-group {id} {port.id}"
            link = Item(
                GROUP_USE,
                f"{port.id}/{id}",
                f"{group.name} on {port.name or port.id}",
                port.project,
                {"port": port.id, "group": id, "lock": port.id},
                presented_as=replace(port.as_blocker(), command=command),
            )
            web.holds(web.survey.add(link), group)
            web.ends_with(link, port)


def _trunk(web: DependencyGraph, trunk: Item) -> None:
    survey = web.survey
    if parent := survey.get("port", trunk.body["port_id"]):
        web.part(trunk, parent)
        # Most drivers refuse to delete a trunk while its port is bound.
        web.holds(survey.get(PORT_ATTACHMENT, f"{server_of(parent)}/{parent.id}"), trunk)
    for each in trunk.body["sub_ports"]:
        if port := survey.get("port", each["port_id"]):
            command = f"openstack network trunk unset --subport {port.id} {trunk.id}"
            link = Item(
                SUBPORT,
                f"{trunk.id}/{port.id}",
                f"{port.name or port.id} on {trunk.name or trunk.id}",
                trunk.project,
                {"trunk": trunk.id, "port": port.id},
                presented_as=replace(trunk.as_blocker(), command=command),
            )
            web.holds(survey.add(link), port)
            web.ends_with(link, trunk)


def _interfaces(web: DependencyGraph, port: Item) -> None:
    """One for each subnet, since the IPv6 subnets of a network share a port."""
    survey, router_id = web.survey, port.body["device_id"]
    router = survey.get("router", router_id)
    command = f"openstack router remove port {router_id} {port.id}"
    subnet_ids = [each["subnet_id"] for each in port.body["fixed_ips"]]
    for subnet_id in dict.fromkeys(subnet_ids):
        subnet = survey.get("subnet", subnet_id)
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
        web.part(survey.add(interface), subnet)
        web.part(interface, router, vital=False)
        web.holds(interface, survey.get("network", port.body["network_id"]))


def _reaches(web: DependencyGraph, interface: Item, address: str) -> bool | None:
    """None if its subnet is another project's, and so was not listed."""
    subnet = web.survey.get("subnet", interface.body["subnet_id"])
    return is_within(address, subnet.body["cidr"]) if subnet else None


def _leading_to(web: DependencyGraph, address: str, interfaces: list[Item]) -> list[Item]:
    certain = [each for each in interfaces if _reaches(web, each, address)]
    return certain or [each for each in interfaces if _reaches(web, each, address) is None]


def _routes(web: DependencyGraph, router: Item, interfaces: list[Item]) -> None:
    for each in router.body.get("routes") or ():
        id = routing.route_id(router.id, each)
        where = f"destination={each['destination']},gateway={each['nexthop']}"
        command = f"openstack router remove route --route {where} {router.id}"
        route = Item(
            ROUTE,
            id,
            f"{each['destination']} via {each['nexthop']}",
            router.project,
            {"router": router.id, "route": each, "lock": router.id},
            presented_as=Blocker(ROUTE, id, "", f"router {router.id}", command),
        )
        for interface in _leading_to(web, each["nexthop"], interfaces):
            web.part(web.survey.add(route), interface)


def _floating_ip(web: DependencyGraph, address: Item, interfaces: list[Item]) -> None:
    survey, body = web.survey, address.body
    router = survey.get("router", body.get("router_id"))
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
    web.ends_with(survey.add(binding), address, vital=False)
    port = survey.get("port", body["port_id"])
    web.part(binding, port)
    web.protects(port, address)
    if port and server_of(port):  # Only the server's going shows whether the port goes with it.
        web.precedes(web.makers.get(port), binding)
    for each in [router, *_leading_to(web, body["fixed_ip_address"], interfaces)]:
        web.holds(binding, each)


def _forwarding(
    web: DependencyGraph, forwarding: Item, interfaces: Mapping[str, list[Item]]
) -> None:
    survey, body = web.survey, forwarding.body
    address = web.known_or_not("floating IP", body["address"])
    web.part(forwarding, address)
    web.part(forwarding, survey.get("port", body["internal_port_id"]))
    router = address.body["router_id"]
    ways = _leading_to(web, body["internal_ip_address"], interfaces[router])
    for each in [survey.get("router", router), *ways]:
        web.holds(forwarding, each)


def _addons(web: DependencyGraph) -> None:
    survey, kinds = web.survey, {kind.collection: name for name, kind in KINDS.items()}
    for addon in ADDONS:
        for item in survey.of(addon.kind):
            for field, where in addon.holds.items():
                for id in leaves(item.body.get(field)):
                    web.holds(item, survey.get(kinds[where], id))
    for vpn in survey.of(VPN_SERVICE.kind):
        interface = f"{vpn.body['router_id']}:subnet_id={vpn.body['subnet_id']}"
        web.holds(vpn, survey.get(INTERFACE, interface))


def _borrowed(web: DependencyGraph, item: Item, text: str) -> None:
    """The tag goes last, as it is all that a later run could know the object by."""
    body = {"kind": item.kind, "object": item.id, "tag": text}
    tag = Item(TAG, f"{item.id}/{text}", f"{text} on {item.name or item.id}", item.project, body)
    web.ends_with(web.survey.add(tag), item)
    for link in web.followers[item]:
        if link.kind in (BINDING, GROUP_USE):
            web.precedes(link, tag)
