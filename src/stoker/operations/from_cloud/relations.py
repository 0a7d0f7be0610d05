"""Adds the parts and links that a project's listings imply, and what is selected with what."""

from stoker.model.cloud import Json
from stoker.operations.from_cloud.kinds import RULE
from stoker.operations.from_cloud.project import Project
from stoker.resources.cinder.removal import link_id
from stoker.resources.neutron import routing
from stoker.resources.neutron.port_roles import Role
from stoker.resources.neutron.rules import Rule
from stoker.resources.neutron.security_group import USUAL_DEFAULTS
from stoker.resources.nova.api import VOLUMES_HELD
from stoker.resources.nova.server_observation import boot_volume_among
from stoker.sweep.inventory import parse_time
from stoker.sweep.kinds import INTERFACE, ROUTE, VOLUME_ATTACHMENT, Item


def relate(project: Project) -> None:
    for subnet in project.own("subnet"):
        project.add_follower(subnet, project.get("network", subnet.body["network_id"]))
    for router in project.own("router"):
        _interfaces(project, router)
        for route in router.body.get("routes") or ():
            id = routing.route_id(router.id, route)
            project.add(ROUTE, id, route, router, router_id=router.id, **route)
    for group in project.own("security group"):
        _rules(project, group)
    for server in project.own("server"):
        _server_parts(project, server)


def is_default_group(item: Item) -> bool:
    return (item.kind, item.name) == ("security group", "default")


def stock_rules(group: Item) -> list[Rule]:
    """The rules that Neutron usually gives the group."""
    from_members = [
        rule | {"direction": "ingress", "remote_group_id": group.id} for rule in USUAL_DEFAULTS
    ]
    return [*map(Rule.of, USUAL_DEFAULTS + from_members * is_default_group(group))]


def is_made_by_nova(port: Item, server: Item) -> bool:
    """Nova does not say. Its ports are newer than the server, and have no name at first."""
    born, created = server.created or 0, port.created or 0
    launched = parse_time(server.body.get("OS-SRV-USG:launched_at")) or 0
    return born < created < launched if port.name else born <= created


def _interfaces(project: Project, router: Item) -> None:
    """A port that Neutron made for an interface has no name, and holds gateway addresses only."""
    for port in project.ports_of[router.id]:
        if project.port_uses[port.id].role is not Role.INTERFACE:
            continue
        addresses = port.body["fixed_ips"]
        subnets = [project.get("subnet", address["subnet_id"]) for address in addresses]
        is_implicit = not port.name and all(
            subnet is None or subnet.body["gateway_ip"] == address["ip_address"]
            for subnet, address in zip(subnets, addresses, strict=True)
        )
        if is_implicit:
            for subnet, address in zip(subnets, addresses, strict=True):
                interface = _interface(project, router, port, "subnet", address["subnet_id"])
                project.add_follower(interface, subnet)
            project.inventory.drop(port)
        else:
            interface = _interface(project, router, port, "port", port.id)
            project.add_follower(interface, port, *subnets)
            project.add_part(port, interface)


def _interface(project: Project, router: Item, port: Item, key: str, target: str) -> Item:
    id = routing.interface_id(router.id, {f"{key}_id": target})
    body = port.body | {"name": ""}
    interface = project.add(INTERFACE, id, body, None, router=router.id, **{key: target})
    subnets = ({"subnet_id": address["subnet_id"]} for address in port.body["fixed_ips"])
    targets = [{"port_id": port.id}, *(subnets if key == "port" else ())]
    interface.aliases = (port.id, *(routing.interface_id(router.id, each) for each in targets))
    project.add_follower(interface, router)
    return interface


def _rules(project: Project, group: Item) -> None:
    """The default group cannot be imported, but the rules that were added to it can."""
    for body in group.body["security_group_rules"]:
        if not is_default_group(group):
            project.add(RULE, body["id"], body, group)
        elif Rule.of(body) not in stock_rules(group):
            project.add(RULE, body["id"], body, None)


def _server_parts(project: Project, server: Item) -> None:
    for port in project.ports_of[server.id]:
        if is_made_by_nova(port, server):
            project.add_part(port, server)
    held = {volume["id"]: volume for volume in server.body.get(VOLUMES_HELD, ())}
    volumes = [volume for id in held if (volume := project.get("volume", id))]
    root = None if server.body["image"] else _boot_volume(server, volumes)
    for volume in volumes:
        is_shared = any(each["server_id"] != server.id for each in volume.body["attachments"])
        if volume is root or (held[volume.id].get("delete_on_termination") and not is_shared):
            project.add_part(volume, server)
        if volume is not root:
            ends: Json = {"instance_uuid": server.id, "volume_id": volume.id}
            link = project.add(VOLUME_ATTACHMENT, link_id(server.id, volume.id), {}, server, **ends)
            project.add_follower(link, volume)


def _boot_volume(server: Item, volumes: list[Item]) -> Item | None:
    id = boot_volume_among(server.id, [volume.body for volume in volumes])
    return next((volume for volume in volumes if volume.id == id), None)
