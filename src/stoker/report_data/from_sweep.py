"""Report data for a sweep: the selected objects, their deletion order and their network."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace

from stoker.model.cloud import Cloud
from stoker.model.errors import CloudError
from stoker.model.masking import mask_id
from stoker.model.plan import Link
from stoker.model.report_data import Device, NetworkLink, ReportData, Resource
from stoker.model.scrub import scrub
from stoker.model.sweep import Sweep
from stoker.model.values import Properties
from stoker.report_data.addresses import AddressBook
from stoker.report_data.network import network_diagram
from stoker.report_data.network_roles import DiagramResource
from stoker.resources.lookup import is_uuid
from stoker.resources.neutron.api import NETWORKS
from stoker.sweep.delete import labels
from stoker.sweep.deletion_plan import DeletionPlan
from stoker.sweep.inventory import ProjectInventory, server_of
from stoker.sweep.kinds import INTERFACE, Item

_MAX_NEIGHBOURS = 40


def from_sweep(plan: DeletionPlan, sweep: Sweep, secrets: set[str]) -> ReportData:
    """`plan` is the first plan, which was made before any deletion."""
    order, graph = plan.order, plan.graph
    listed = {(swept.kind, swept.id) for swept in sweep.objects}
    decided = (*order.in_order(), *plan.blocked, *plan.kept)
    shown = [item for item in decided if (item.kind, mask_id(item.id, secrets)) in listed]
    # Deleted items must have the same labels as in the timeline.
    paths = _masked(labels(shown) | labels(order.needs), secrets)
    links = [
        Link(paths[item], paths[predecessor], _link_reason(item, predecessor, plan), inferred=True)
        for item in shown
        for predecessor in (order.needs[item] if item in order.needs else graph.holders[item])
        if predecessor in paths and predecessor.key in listed
    ]
    selected = {item: paths[item] for item in shown}
    described = {
        item: DiagramResource(str(n), kind, item.id, {**given, "name": item.name}, {}, None)
        for n, (item, kind, given) in enumerate(_as_resources(graph.inventory))
    }
    devices, wires = _network(described, selected)
    for device in devices:
        device.name = scrub(device.name, secrets)
    book = AddressBook(list(described.values()), {})
    networks = {resource.path: scrub(item.name, secrets) for item, resource in described.items()}

    def resource(item: Item) -> Resource:
        found = book.addresses_of(described[item]) if item in described else []
        addresses = tuple(replace(one, network=networks.get(one.network, "")) for one in found)
        id, name = mask_id(item.id, secrets), scrub(item.name, secrets)
        return Resource(paths[item], item.kind, physical_id=id, name=name, addresses=addresses)

    resources = list(map(resource, shown))
    return ReportData(
        "sweep", resources=resources, links=links, devices=devices, wires=wires, sweep=sweep
    )


async def name_outside_networks(report: ReportData, cloud: Cloud, secrets: set[str]) -> None:
    """A sweep lists only the project's own networks, so the others have their IDs as names."""
    unnamed = {
        device.name: device
        for device in report.devices
        if not device.resource and device.kind in ("network", "external") and is_uuid(device.name)
    }
    with suppress(CloudError):  # The report is also written when the cloud has failed.
        for network in await cloud.list(NETWORKS, {"id": list(unnamed)}) if unnamed else ():
            if network["id"] in unnamed and network["name"]:
                unnamed[network["id"]].name = scrub(network["name"], secrets)


def _masked(paths: Mapping[Item, str], secrets: set[str]) -> dict[Item, str]:
    """Masks secrets, and numbers the labels that become equal."""
    masked, uses = {}, Counter[str]()
    for item, path in paths.items():
        label = scrub(path, secrets)
        uses[label] += 1
        masked[item] = label if uses[label] == 1 else f"{label} ({uses[label]})"
    return masked


def _link_reason(item: Item, predecessor: Item, plan: DeletionPlan) -> str:
    if plan.graph.parents.get(item) is predecessor:
        return f"it goes with the {predecessor.kind}"
    return f"the {predecessor.kind} uses the {item.kind}"


def _network(
    described: Mapping[Item, DiagramResource], selected: Mapping[Item, str]
) -> tuple[list[Device], list[NetworkLink]]:
    """The selected devices, and the devices that are directly connected to them."""
    items = {resource.path: item for item, resource in described.items()}
    devices, wires = network_diagram(list(described.values()), {}, set())
    for device in devices:
        if device.resource:
            item = items[device.resource]
            device.name, device.resource = item.name or item.id, selected.get(item)
    own = {number for number, device in enumerate(devices) if device.resource}
    ends = (
        end for wire in wires if own & {wire.upper, wire.lower} for end in (wire.upper, wire.lower)
    )
    neighbours = sorted(set(ends) - own)[:_MAX_NEIGHBOURS]
    kept = {old: new for new, old in enumerate(sorted([*own, *neighbours]))}
    return [devices[old] for old in kept], [
        replace(wire, upper=kept[wire.upper], lower=kept[wire.lower])
        for wire in wires
        if wire.upper in kept and wire.lower in kept
    ]


def _as_resources(inventory: ProjectInventory) -> Iterator[tuple[Item, str, Properties]]:
    """Each object with the type and properties that a template would give it."""
    plugged = defaultdict(list)
    balancers = {
        balancer.body.get("vip_port_id"): balancer.id for balancer in inventory.of("load balancer")
    }
    for item in inventory.of("port"):
        if item.id not in balancers:
            plugged[server_of(item)].append({"port": item.id})
            given = {"network": item.body["network_id"], "fixed_ips": item.body["fixed_ips"]}
            yield item, "OS::Neutron::Port", given
    for item in inventory.of("server"):
        yield item, "OS::Nova::Server", {"networks": plugged[item.id]}
    for item in inventory.of("network"):
        yield item, "OS::Neutron::Net", {"router_external": item.body.get("router:external")}
    for item in inventory.of("subnet"):
        given = {"network": item.body["network_id"], "cidr": item.body["cidr"]}
        yield item, "OS::Neutron::Subnet", given
    for item in inventory.of("router"):
        gateway = {"network": (item.body.get("external_gateway_info") or {}).get("network_id")}
        yield item, "OS::Neutron::Router", {"external_gateway_info": gateway}
    for item in inventory.of(INTERFACE):
        given = {"router": item.body["device_id"], "subnet": item.body["network_id"]}
        yield item, "OS::Neutron::RouterInterface", given
    for item in inventory.of("trunk"):
        subports = [{"port": subport["port_id"]} for subport in item.body["sub_ports"]]
        yield item, "OS::Neutron::Trunk", {"port": item.body["port_id"], "sub_ports": subports}
    for item in inventory.of("load balancer"):
        body = item.body
        given = {"vip_subnet": body.get("vip_network_id"), "vip_address": body.get("vip_address")}
        yield item, "OS::Octavia::LoadBalancer", given
    for item in inventory.of("floating IP"):
        port = item.body.get("port_id")
        bound = balancers.get(port, port) if port else None
        given = {"port_id": bound, "floating_ip_address": item.body["floating_ip_address"]}
        yield item, "OS::Neutron::FloatingIP", given
