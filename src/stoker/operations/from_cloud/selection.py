"""Selects a project's objects: all of them, those with a tag, or a server and what only it uses."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator

from stoker.model.cloud import Cloud
from stoker.model.errors import Ambiguous, NotFound, Refused
from stoker.operations.from_cloud.kinds import RULE
from stoker.operations.from_cloud.project import Project
from stoker.resources.neutron.port_roles import Role
from stoker.resources.nova.api import VOLUMES_HELD
from stoker.sweep.kinds import FORWARDING, INTERFACE, KINDS, Item
from stoker.sweep.selectors import TagSelector

_NOT_USERS = (Role.INTERFACE, Role.INTERNAL)
"""A network has these ports even if nothing uses the network."""


def require_own_project(cloud: Cloud, name: str) -> None:
    if name not in (cloud.project_name, cloud.project_id):
        raise Refused(
            f"These credentials are for the project {cloud.project_name}, not {name!r}.",
            hint="An import takes only the token's own project. Choose others with --os-cloud.",
        )


def whole(project: Project) -> list[Item]:
    return project.own(*KINDS, RULE)


def tagged(project: Project, selector: TagSelector) -> list[Item]:
    return [item for item in project.own(*KINDS, INTERFACE) if selector.why(item)]


def with_followers(project: Project, items: Iterable[Item], excluded: Container[Item]) -> set[Item]:
    """An excluded item is in the result, so that it is reported, but nothing follows it."""
    selected = set(items)
    pending = list(selected)
    while pending:
        if (item := pending.pop()) not in excluded:
            pending += (fresh := set(project.followers[item]) - selected)
            selected |= fresh
    return selected


def server_named(project: Project, name: str) -> Item:
    servers = project.own("server")
    found = [s for s in servers if s.id == name] or [s for s in servers if s.name == name]
    if len(found) > 1:
        ids = ", ".join(sorted(server.id for server in found))
        raise Ambiguous(f"{len(found)} servers are named {name!r}: {ids}.", hint="Give an ID.")
    if not found:
        hint = "`openstack server list` shows the project's servers."
        raise NotFound(f"The project has no server {name!r}.", hint=hint)
    return found[0]


def used_only_by(project: Project, server: Item, excluded: Container[Item]) -> set[Item]:
    """The server, and each object whose users are all in the result."""
    users: dict[Item, set[Item]] = defaultdict(set)
    uses: dict[Item, list[Item]] = defaultdict(list)
    for user, used in _uses(project):
        if user and used and user is not used:
            users[used].add(user)
            uses[user].append(used)
    selected, pending = {server}, [server]
    while pending:
        fresh = {used for used in uses[pending.pop()] if used not in excluded} - selected
        selected |= fresh
        pending += fresh
    # Take away from all that the server reaches, since two groups may use only each other.
    shared = [item for item in selected if not users[item] <= selected]
    while shared:
        if (item := shared.pop()) in selected:
            selected.remove(item)
            shared += uses[item]
    return selected


def _uses(project: Project) -> Iterator[tuple[Item | None, Item | None]]:
    """Pairs of a user and the object that it uses."""
    get, inventory = project.get, project.inventory
    for server in inventory.of("server"):
        yield from ((server, port) for port in project.ports_of[server.id])
        yield from ((server, get("volume", v["id"])) for v in server.body.get(VOLUMES_HELD, ()))
    for group in inventory.of("server group"):
        yield from ((get("server", id), group) for id in group.body["members"])
    for port in inventory.of("port"):
        network = get("network", port.body["network_id"])
        is_private = network and not (network.body["shared"] or network.body.get("router:external"))
        if is_private and project.port_uses[port.id].role not in _NOT_USERS:
            yield port, network
        yield from ((port, get("security group", id)) for id in port.body["security_groups"])
    for rule in inventory.of(RULE):
        remote = get("security group", rule.body["remote_group_id"])
        yield get("security group", rule.body["security_group_id"]), remote
    for trunk in inventory.of("trunk"):
        yield get("port", trunk.body["port_id"]), trunk
        yield from ((trunk, get("port", sub["port_id"])) for sub in trunk.body["sub_ports"])
    for address in inventory.of("floating IP"):
        yield get("port", address.body["port_id"]), address
    for forwarding in inventory.of(FORWARDING):
        yield get("port", forwarding.body["internal_port_id"]), project.parents.get(forwarding)
    for interface in inventory.of(INTERFACE):
        router = get("router", interface.body["device_id"])
        network = get("network", interface.body["network_id"])
        yield network or interface, router
