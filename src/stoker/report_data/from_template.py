"""The picture of a template, from the same walk that makes a plan."""

from dataclasses import replace

from stoker.engine.decide import DiffOptions
from stoker.engine.name_lookup import NameIndex
from stoker.engine.plan.dry_run import DryRun
from stoker.engine.session import Session
from stoker.engine.tree import START, Node
from stoker.model.masking import mask_diagnostic, shown_id
from stoker.model.report_data import ReportData, Resource
from stoker.model.stack import Source
from stoker.model.values import Unknown, reveal
from stoker.report_data.links import links_in
from stoker.report_data.network import wiring
from stoker.report_data.network_roles import Piece
from stoker.template import outline


async def sketch_alone(source: Source) -> ReportData:
    from stoker.operations.offline import blank_session

    async with blank_session() as session:
        return await sketch_in(session, _with_unknowns(source))


async def sketch_in(session: Session, source: Source) -> ReportData:
    """What cannot be worked out is left out, and `diagnostics` says why."""
    dry_run = await _draw(session, source, {})
    if bearers := dry_run.name_index():
        dry_run = await _draw(session, source, bearers)
    dry_run.infer_order([])
    nodes, secrets = dry_run.nodes, session.secrets
    written = {
        (path, node.scope.path_of(name))
        for path, node in nodes.items()
        for name in node.definition.dependencies
    }
    devices, wires = wiring([_piece(nodes[path]) for path in dry_run.participants])
    return ReportData(
        source.template.rpartition("/")[2],
        description=dry_run.root.frame.description,
        resources=[_resource(nodes[key[1]]) for key in dry_run.graph.in_order() if key[0] == START],
        links=links_in(dry_run.graph, lambda key: key[1], written, secrets),
        devices=devices,
        wires=wires,
        diagnostics=[mask_diagnostic(each, secrets) for each in dict.fromkeys(dry_run.errors)],
    )


async def _draw(session: Session, source: Source, bearers: NameIndex) -> DryRun:
    dry_run = DryRun(session, source, bearers, DiffOptions(skip_cloud_checks=True))
    await dry_run.run()
    return dry_run


def _with_unknowns(source: Source) -> Source:
    found = outline(source)
    given = {**found.environment["parameter_defaults"], **found.environment["parameters"]}
    lacking = {
        name: Unknown(f"the parameter {name}")
        for name, parameter in found.parameters.items()
        if parameter.default is None and given.get(name) is None
    }
    return replace(source, parameters={**source.parameters, **lacking})


def _resource(node: Node) -> Resource:
    resource = Resource(
        node.path, node.definition.type, node.is_scope, str(node.definition.position)
    )
    if made := node.instance:
        return replace(resource, state=made.state, physical_id=shown_id(made) or "")
    return resource


def _piece(node: Node) -> Piece:
    reference, properties = reveal(node.reference), node.properties or {}
    return Piece(
        node.path, node.type.name, reference, properties, node.resolved_names, node.instance
    )
