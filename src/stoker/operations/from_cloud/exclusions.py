"""Finds the objects that an import must leave out, because a stack or a service has them."""

import asyncio
from collections.abc import Iterator, Mapping, Set

from stoker.cloud import Connection
from stoker.model.errors import CloudError, Refused
from stoker.operations.from_cloud.kinds import TYPES
from stoker.operations.from_cloud.project import Project
from stoker.operations.from_cloud.relations import is_default_group
from stoker.operations.sweep_setup import stored_owners
from stoker.operations.workspace import Workspace
from stoker.resources.designate.zone import RECORD_SET
from stoker.resources.neutron.port_roles import Role
from stoker.sweep.kinds import INTERFACE, ROUTE, VOLUME_ATTACHMENT, Item
from stoker.sweep.owners import HEAT, OwnerIndex, OwningStack, heat_stacks, marked_stacks

_OF_A_SERVICE = "it belongs to a service"
_SERVICE_OWNERS = ("network:", "manila:", "baremetal:", "compute:", "Octavia", "neutron:", "ovn-")


async def read_owners(workspace: Workspace, cloud: Connection) -> OwnerIndex:
    """The state knows its own stacks better than their marks do. `state forget` leaves a mark."""

    async def in_heat() -> list[OwningStack]:
        return await heat_stacks(cloud) if cloud.endpoint(HEAT) else []

    try:
        of_heat, marked = await asyncio.gather(in_heat(), marked_stacks(cloud))
    except CloudError as error:
        raise Refused(
            f"The project's stacks could not be listed: {error.message}",
            hint="An import must not take their objects. Try again when the service works. "
            "If the project never used Heat, set `has_orchestration: false` in clouds.yaml.",
        ) from error
    known = {s.id for s in workspace.store.stacks(project_id=cloud.project_id, deleted=True)}
    elsewhere = [stack for stack in marked if stack.id not in known]
    return OwnerIndex([*stored_owners(workspace, cloud), *of_heat, *elsewhere])


def exclusions(project: Project, owners: OwnerIndex, named: Set[Item]) -> dict[Item, str]:
    """The reason for each item. A `named` part is not left out just because its parent is."""
    reasons: dict[Item, str] = {}
    for item in project.inventory.everything():
        if not project.is_own(item):
            reasons[item] = "it belongs to another project"
        elif owner := owners.of(item):
            reasons[item] = _belongs_to(owner)
        elif item.kind not in TYPES:
            reasons[item] = "its kind cannot be imported"
        elif is_default_group(item):
            reasons[item] = "every project has this group"
    reasons = dict.fromkeys(_of_services(project), _OF_A_SERVICE) | reasons
    for server in project.own("server"):
        for port in project.ports_of[server.id] if server in reasons else ():
            reasons.setdefault(port, reasons[server])
    for link, reason in _links_of_stacks(project, owners, reasons):
        reasons.setdefault(link, reason)
    return with_parts(project, reasons, named)


def with_parts(
    project: Project, reasons: Mapping[Item, str], but: Set[Item] = frozenset()
) -> dict[Item, str]:
    """The parts of an object that is left out are left out too."""
    extended, pending = dict(reasons), list(reasons)
    while pending:
        item = pending.pop()
        for part in project.parts_of(item):
            if part not in extended and part not in but:
                extended[part] = extended[item]
                pending.append(part)
    return extended


def _belongs_to(owner: OwningStack) -> str:
    return f"it belongs to {'' if owner.mark else 'the '}{owner}"


def _of_services(project: Project) -> Iterator[Item]:
    yield from (port for port in project.own("port") if _is_service_port(project, port))
    groups = {f"lb-{balancer.id}" for balancer in project.own("load balancer")}
    yield from (group for group in project.own("security group") if group.name in groups)
    for server in project.own("server"):
        if server.name.startswith("amphora-") and len(server.name) == len("amphora-") + 36:
            yield server
    for backup in project.own("backup"):
        yield from filter(None, [project.get("container", backup.body.get("container"))])
    published = set(_published_names(project))
    for record_set in project.own(RECORD_SET):
        if record_set.name in published and record_set.body["type"] in ("A", "AAAA"):
            yield record_set


def _is_service_port(project: Project, port: Item) -> bool:
    role, device = project.port_uses[port.id].role, port.body["device_id"]
    if role is Role.SERVER:  # Zun's ports, and those of a service's own servers, look the same.
        return not project.get("server", device) and device not in project.inventory.dead_servers
    if role is Role.PLAIN:
        return bool(device) and port.body["device_owner"].startswith(_SERVICE_OWNERS)
    return role not in (Role.INTERFACE, Role.SUPPLIED_VIP)


def _published_names(project: Project) -> Iterator[str]:
    """Neutron's DNS integration keeps address records for these names."""
    for item in project.own("port", "floating IP"):
        network = project.get("network", item.body.get("network_id"))
        domain = item.body.get("dns_domain") or (network and network.body.get("dns_domain"))
        if domain and item.body.get("dns_name"):
            yield f"{item.body['dns_name']}.{domain}"


def _links_of_stacks(
    project: Project, owners: OwnerIndex, reasons: Mapping[Item, str]
) -> Iterator[tuple[Item, str]]:
    """A stack does not record an attachment, or a set of routes, under an ID of its own."""
    linked = {
        end: owner for owner in owners.stacks for ends in owner.links.values() for end in ends
    }
    for link in project.own(VOLUME_ATTACHMENT):
        volume = project.get("volume", project.known[link]["volume_id"])
        if volume and (owner := linked.get(volume.id) or owners.of(volume)):
            yield link, _belongs_to(owner)
    for route in project.own(ROUTE):
        owner = linked.get(project.known[route]["router_id"])
        ends = set(route.body.values())
        # Heat shows a set of routes by its router alone.
        if owner and any(len(each) == 1 or ends <= each for each in owner.links.values()):
            yield route, _belongs_to(owner)
    for interface in project.own(INTERFACE):
        joined = [project.get(kind, id) for kind, id in project.known[interface].items()]
        if all(end is None or end in reasons for end in joined) and joined[0]:
            yield interface, reasons[joined[0]]
