"""The picture of a sweep: what it selected, in the order of deletion and on the network."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace

from stoker.model.masking import mask_id
from stoker.model.plan import Link
from stoker.model.report_data import Device, NetworkLink, ReportData, Resource
from stoker.model.scrub import scrub
from stoker.model.sweep import Sweep
from stoker.model.values import Properties
from stoker.report_data.network import wiring
from stoker.report_data.network_roles import Piece
from stoker.sweep.delete import labels
from stoker.sweep.deletion_plan import DeletionPlan
from stoker.sweep.inventory import ProjectInventory, server_of
from stoker.sweep.kinds import INTERFACE, Item

_MOST_BYSTANDERS = 40


def swept(decision: DeletionPlan, sweep: Sweep, secrets: set[str]) -> ReportData:
    """`decision` is the one that was made before anything went."""
    order, web = decision.order, decision.web
    listed = {(each.kind, each.id) for each in sweep.objects}
    decided = (*order.in_order(), *decision.stuck, *decision.spared)
    shown = [each for each in decided if (each.kind, mask_id(each.id, secrets)) in listed]
    # What goes bears the same name as in the timeline.
    paths = _masked(labels(shown) | labels(order.needs), secrets)
    links = [
        Link(paths[item], paths[sooner], _reason(item, sooner, decision), inferred=True)
        for item in shown
        for sooner in (order.needs[item] if item in order.needs else web.holders[item])
        if sooner in paths and sooner.key in listed
    ]
    devices, wires = _network(web.survey, {item: paths[item] for item in shown})
    for device in devices:
        device.name = scrub(device.name, secrets)
    resources = [Resource(paths[e], e.kind, physical_id=mask_id(e.id, secrets)) for e in shown]
    return ReportData(
        "sweep", resources=resources, links=links, devices=devices, wires=wires, sweep=sweep
    )


def _masked(paths: Mapping[Item, str], secrets: set[str]) -> dict[Item, str]:
    """Labels that the mask makes equal are numbered."""
    masked, uses = {}, Counter[str]()
    for item, path in paths.items():
        label = scrub(path, secrets)
        uses[label] += 1
        masked[item] = label if uses[label] == 1 else f"{label} ({uses[label]})"
    return masked


def _reason(item: Item, sooner: Item, decision: DeletionPlan) -> str:
    if decision.web.makers.get(item) is sooner:
        return f"it goes with the {sooner.kind}"
    return f"the {sooner.kind} uses the {item.kind}"


def _network(
    survey: ProjectInventory, selected: Mapping[Item, str]
) -> tuple[list[Device], list[NetworkLink]]:
    """What was selected, and whatever is wired straight to that."""
    described = {str(n): each for n, each in enumerate(_as_resources(survey))}
    devices, wires = wiring(
        [Piece(n, kind, item.id, given, {}, None) for n, (item, kind, given) in described.items()]
    )
    for device in devices:
        if device.resource:
            item = described[device.resource][0]
            device.name, device.resource = item.name or item.id, selected.get(item)
    own = {number for number, device in enumerate(devices) if device.resource}
    ends = (end for e in wires if own & {e.upper, e.lower} for end in (e.upper, e.lower))
    bystanders = sorted(set(ends) - own)[:_MOST_BYSTANDERS]
    kept = {old: new for new, old in enumerate(sorted([*own, *bystanders]))}
    return [devices[each] for each in kept], [
        replace(each, upper=kept[each.upper], lower=kept[each.lower])
        for each in wires
        if each.upper in kept and each.lower in kept
    ]


def _as_resources(survey: ProjectInventory) -> Iterator[tuple[Item, str, Properties]]:
    """Each object with the type and properties that a template would give it."""
    plugged = defaultdict(list)
    balancers = {each.body.get("vip_port_id"): each.id for each in survey.of("load balancer")}
    for item in survey.of("port"):
        if item.id not in balancers:
            plugged[server_of(item)].append({"port": item.id})
            given = {"network": item.body["network_id"], "fixed_ips": item.body["fixed_ips"]}
            yield item, "OS::Neutron::Port", given
    for item in survey.of("server"):
        yield item, "OS::Nova::Server", {"networks": plugged[item.id]}
    for item in survey.of("network"):
        yield item, "OS::Neutron::Net", {"router_external": item.body.get("router:external")}
    for item in survey.of("subnet"):
        given = {"network": item.body["network_id"], "cidr": item.body["cidr"]}
        yield item, "OS::Neutron::Subnet", given
    for item in survey.of("router"):
        gateway = {"network": (item.body.get("external_gateway_info") or {}).get("network_id")}
        yield item, "OS::Neutron::Router", {"external_gateway_info": gateway}
    for item in survey.of(INTERFACE):
        given = {"router": item.body["device_id"], "subnet": item.body["network_id"]}
        yield item, "OS::Neutron::RouterInterface", given
    for item in survey.of("trunk"):
        subports = [{"port": each["port_id"]} for each in item.body["sub_ports"]]
        yield item, "OS::Neutron::Trunk", {"port": item.body["port_id"], "sub_ports": subports}
    for item in survey.of("load balancer"):
        body = item.body
        given = {"vip_subnet": body.get("vip_network_id"), "vip_address": body.get("vip_address")}
        yield item, "OS::Octavia::LoadBalancer", given
    for item in survey.of("floating IP"):
        port = item.body.get("port_id")
        bound = balancers.get(port, port) if port else None
        given = {"port_id": bound, "floating_ip_address": item.body["floating_ip_address"]}
        yield item, "OS::Neutron::FloatingIP", given
