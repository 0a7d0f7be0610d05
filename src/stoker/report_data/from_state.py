"""Report data for an existing stack, from its stored instances."""

from collections.abc import Mapping
from dataclasses import replace

from stoker.engine.identity import ancestors
from stoker.engine.inventory import Inventory
from stoker.engine.stored_order import HOLDS_ID, StoredOrder
from stoker.engine.tree import START
from stoker.model.errors import TemplateError
from stoker.model.instance import Instance, Status
from stoker.model.masking import shown_id
from stoker.model.plan import Link
from stoker.model.report_data import ReportData, Resource
from stoker.model.stack import StackDetail
from stoker.report_data.addresses import outside_names, with_names_and_addresses
from stoker.report_data.from_template import from_template
from stoker.report_data.links import links_in
from stoker.report_data.network import network_diagram
from stoker.report_data.network_roles import DiagramResource


def from_state(
    inventory: Inventory, secrets: set[str], stored_names: Mapping[str, str]
) -> ReportData:
    """`stored_names` is `StackDetail.object_names`."""
    shown = {
        instance.uid: instance
        for instance in inventory
        if inventory.at(instance.path)[0] is instance
    }
    graph = StoredOrder(inventory, list(shown.values())).graph()
    written = {
        (instance.path, shown[uid].path)
        for instance in shown.values()
        for uid in instance.edges
        if uid in shown
    }
    links, link_groups = links_in(graph, lambda key: shown[key[1]].path, written, secrets)
    diagram_resources = [
        DiagramResource(
            instance.path,
            instance.kind,
            inventory.peer(instance).reference,
            instance.properties,
            instance.resolved_names,
            instance,
            "name" in inventory.type_of(instance).schema.properties,
        )
        for instance in shown.values()
        if not instance.is_scope
    ]
    names = outside_names(diagram_resources, stored_names, secrets)
    devices, wires = network_diagram(diagram_resources, names, secrets)
    resources = [_resource(shown[uid]) for kind, uid in graph.in_order() if kind == START]
    return ReportData(
        "",
        resources=with_names_and_addresses(resources, diagram_resources, names, secrets),
        links=[link for link in links if not _repeats_written_link(link, written)],
        link_groups=link_groups,
        devices=devices,
        wires=wires,
    )


async def add_unstarted(report: ReportData, inventory: Inventory, detail: StackDetail) -> None:
    """Adds the resources that a stopped run never started. The state has only their names."""
    assert detail.source
    scopes = {
        "": detail.resource_types,
        **{
            f"{instance.path}/": instance.resource_types
            for instance in inventory
            if instance.is_scope
        },
    }
    named = {prefix + name for prefix, holds in scopes.items() for name in holds}
    known = {resource.path for resource in report.resources}
    if not (missing := named - known):
        return
    try:
        whole = await from_template(detail.source)
    except TemplateError:
        return
    added = [
        resource
        for resource in whole.resources
        if missing & {resource.path, *ancestors(resource.path)}
    ]
    new = {resource.path for resource in added}
    report.resources += added
    known |= new
    report.links += [
        link for link in whole.links if link.resource in new and link.waits_for in known
    ]
    for group in whole.link_groups:
        waiting = [path for path in group.resources if path in new]
        awaited = [path for path in group.waits_for if path in known]
        if waiting and awaited:
            report.link_groups.append(replace(group, resources=waiting, waits_for=awaited))


def after_deletion(resource: Resource, inventory: Inventory) -> Resource:
    if left := inventory.at(resource.path):
        return replace(_resource(left[0]), name=resource.name, addresses=resource.addresses)
    return replace(resource, state="DELETE_COMPLETE", reason="") if resource.state else resource


def _resource(instance: Instance) -> Resource:
    return Resource(
        instance.path,
        instance.type,
        instance.is_scope,
        instance.position,
        instance.state,
        instance.reason if instance.status is Status.FAILED else "",
        shown_id(instance) or "",
    )


def _repeats_written_link(link: Link, written: set[tuple[str, str]]) -> bool:
    """Whether the link comes from an ID passed to a nested stack that already waits for it."""
    return link.reason == HOLDS_ID and any(
        (waiter, awaited) in written
        for waiter in (link.resource, *ancestors(link.resource))
        for awaited in (link.waits_for, *ancestors(link.waits_for))
    )
