"""Report data for a template, from the same dry run that makes a plan."""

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
from stoker.report_data.addresses import outside_names, with_names_and_addresses
from stoker.report_data.links import links_in
from stoker.report_data.network import network_diagram
from stoker.report_data.network_roles import DiagramResource
from stoker.template import outline


async def from_template(source: Source) -> ReportData:
    from stoker.operations.offline import offline_session

    async with offline_session() as session:
        return await from_dry_run(session, _with_unknowns(source))


async def from_dry_run(session: Session, source: Source) -> ReportData:
    """Resources that cannot be resolved are left out, and `diagnostics` says why."""
    dry_run = await _dry_run(session, source, {})
    if name_index := dry_run.name_index():
        dry_run = await _dry_run(session, source, name_index)
    dry_run.infer_order([])
    nodes, secrets = dry_run.nodes, session.secrets_in_project()
    written = {
        (path, node.scope.path_of(name))
        for path, node in nodes.items()
        for name in node.definition.dependencies
    }
    details = [_diagram_resource(nodes[path]) for path in dry_run.participants]
    names = outside_names(details, session.detail.object_names, secrets)
    devices, wires = network_diagram(details, names, secrets)
    resources = [_resource(nodes[key[1]]) for key in dry_run.graph.in_order() if key[0] == START]
    links, link_groups = links_in(dry_run.graph, lambda key: key[1], written, secrets)
    return ReportData(
        source.template.rpartition("/")[2],
        description=dry_run.root.frame.description,
        resources=with_names_and_addresses(resources, details, names, secrets),
        links=links,
        link_groups=link_groups,
        devices=devices,
        wires=wires,
        diagnostics=[mask_diagnostic(error, secrets) for error in dict.fromkeys(dry_run.errors)],
    )


async def _dry_run(session: Session, source: Source, name_index: NameIndex) -> DryRun:
    dry_run = DryRun(session, source, name_index, DiffOptions(skip_cloud_checks=True))
    await dry_run.run()
    return dry_run


def _with_unknowns(source: Source) -> Source:
    template = outline(source)
    given = {**template.environment["parameter_defaults"], **template.environment["parameters"]}
    missing = {
        name: Unknown(f"the parameter {name}")
        for name, parameter in template.parameters.items()
        if parameter.default is None and given.get(name) is None
    }
    return replace(source, parameters={**source.parameters, **missing})


def _resource(node: Node) -> Resource:
    resource = Resource(
        node.path, node.definition.type, node.is_scope, str(node.definition.position)
    )
    if instance := node.instance:
        return replace(resource, state=instance.state, physical_id=shown_id(instance) or "")
    return resource


def _diagram_resource(node: Node) -> DiagramResource:
    reference, properties = reveal(node.reference), node.properties or {}
    return DiagramResource(
        node.path,
        node.type.name,
        reference,
        properties,
        node.resolved_names,
        node.instance,
        "name" in node.type.schema.properties,
    )
