"""Composes the template of a selection, leaving out each object that cannot be a resource."""

from collections.abc import Mapping, Set
from dataclasses import dataclass
from pathlib import Path

from stoker.engine.session import Session
from stoker.model.errors import TemplateError
from stoker.model.stack import Source
from stoker.model.values import Value
from stoker.operations.from_cloud import describing, security_groups, yaml_text
from stoker.operations.from_cloud.draft import Draft, Drafts
from stoker.operations.from_cloud.exclusions import with_parts
from stoker.operations.from_cloud.kinds import POSITIONS
from stoker.operations.from_cloud.names import resource_names
from stoker.operations.from_cloud.outside import outside_parameters
from stoker.operations.from_cloud.project import Project
from stoker.operations.from_cloud.references import Linker
from stoker.sweep.kinds import Item
from stoker.template import check, gather

TEMPLATE, ENVIRONMENT = "template.yaml", "environment.yaml"


@dataclass(frozen=True, slots=True)
class Composition:
    drafts: dict[str, Draft]
    """By resource name, in the template's order."""
    source: Source
    has_secrets: bool
    excluded: Mapping[Item, str]


async def compose(
    session: Session,
    project: Project,
    selected: Set[Item],
    excluded: Mapping[Item, str],
    given_names: Mapping[Item, str],
    directory: Path,
) -> Composition:
    """`session` is used only to read the cloud."""
    unusable = security_groups.inexpressible(selected)
    while True:
        excluded = with_parts(project, unusable) | dict(excluded)
        items = [item for item in selected if item not in excluded]
        by_item, unusable = await describing.observe_all(session, project, items)
        if unusable:
            continue
        drafts = Drafts(session.cloud(), project, by_item, excluded)
        await describing.refine(drafts, given_names.keys())
        composition = await _write(session, drafts, given_names, directory)
        if not (unusable := _invalid(session, composition)):
            return composition


async def _write(
    session: Session, drafts: Drafts, given_names: Mapping[Item, str], directory: Path
) -> Composition:
    names = resource_names(drafts.project, drafts.by_item, given_names)
    linker = Linker(drafts, names)
    own_ids = {item.id for item in drafts.by_item}
    linked = linker.link(await outside_parameters(session, linker.outside(), own_ids))
    ordered = {names[d.item]: d for d in sorted(linked, key=lambda d: POSITIONS[d.item.kind])}
    resources: dict[str, Value] = {}
    for name, draft in ordered.items():
        sections = {
            "type": draft.type.name,
            "depends_on": [names[item] for item in draft.depends_on],
            "properties": linked[draft],
        }
        resources[name] = {key: value for key, value in sections.items() if value}
    template, environment = str(directory / TEMPLATE), str(directory / ENVIRONMENT)
    texts = {
        template: yaml_text.template_text(linker.parameters, resources),
        environment: yaml_text.environment_text(linker.parameters),
    }
    source = gather(template, [environment], read=lambda location: texts[location].encode())
    has_secrets = any(parameter.hidden for parameter in linker.parameters)
    return Composition(ordered, source, has_secrets, drafts.excluded)


def _invalid(session: Session, composition: Composition) -> dict[Item, str]:
    """The cloud accepts some values that Heat's types do not, such as a newer protocol."""
    errors = [d for d in check(composition.source, session.catalogue) if d.severity == "error"]
    drafts = composition.drafts
    if others := [error for error in errors if error.resource not in drafts]:
        raise TemplateError(others)
    return {
        drafts[str(error.resource)].item: f"a template cannot express it: {error.message}"
        for error in errors
    }
