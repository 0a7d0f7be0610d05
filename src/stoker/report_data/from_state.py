"""The picture of a stack that exists, from its stored instances."""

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
from stoker.report_data.from_template import sketch_alone
from stoker.report_data.links import links_in
from stoker.report_data.network import wiring
from stoker.report_data.network_roles import Piece


def stored(inventory: Inventory, secrets: set[str]) -> ReportData:
    shown = {each.uid: each for each in inventory if inventory.at(each.path)[0] is each}
    graph = StoredOrder(inventory, list(shown.values())).graph()
    written = {(e.path, shown[uid].path) for e in shown.values() for uid in e.edges if uid in shown}
    links = links_in(graph, lambda key: shown[key[1]].path, written, secrets)
    pieces = [
        Piece(e.path, e.kind, inventory.peer(e).reference, e.properties, e.resolved_names, e)
        for e in shown.values()
        if not e.is_scope
    ]
    devices, wires = wiring(pieces)
    return ReportData(
        "",
        resources=[_resource(shown[uid]) for kind, uid in graph.in_order() if kind == START],
        links=[each for each in links if not _only_echoes(each, written)],
        devices=devices,
        wires=wires,
    )


async def add_unstarted(picture: ReportData, inventory: Inventory, detail: StackDetail) -> None:
    """A run that stopped has left no record of these but their names, so the template is read."""
    assert detail.source
    scopes = {
        "": detail.resource_types,
        **{f"{e.path}/": e.resource_types for e in inventory if e.is_scope},
    }
    named = {prefix + name for prefix, holds in scopes.items() for name in holds}
    known = {each.path for each in picture.resources}
    if not (missing := named - known):
        return
    try:
        whole = await sketch_alone(detail.source)
    except TemplateError:
        return
    added = [e for e in whole.resources if missing & {e.path, *ancestors(e.path)}]
    new = {each.path for each in added}
    picture.resources += added
    known |= new
    picture.links += [e for e in whole.links if e.resource in new and e.waits_for in known]


def after_deletion(resource: Resource, inventory: Inventory) -> Resource:
    if left := inventory.at(resource.path):
        return _resource(left[0])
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


def _only_echoes(link: Link, written: set[tuple[str, str]]) -> bool:
    """An ID that was handed to a nested stack, which the template already makes wait for it."""
    return link.reason == HOLDS_ID and any(
        (waiter, awaited) in written
        for waiter in (link.resource, *ancestors(link.resource))
        for awaited in (link.waits_for, *ancestors(link.waits_for))
    )
