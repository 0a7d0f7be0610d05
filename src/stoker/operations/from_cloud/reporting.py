"""Says what an import takes in, what it leaves out, and what the template lacks."""

from collections import Counter
from collections.abc import Iterator

from stoker.model.diagnostics import Diagnostic
from stoker.model.errors import Refused
from stoker.model.imports import Import, ImportedResource, LeftOut
from stoker.operations.from_cloud.choice import Choice
from stoker.operations.from_cloud.composing import Composition
from stoker.operations.from_cloud.project import Project
from stoker.operations.from_cloud.relations import is_default_group, stock_rules
from stoker.resources.neutron.rules import Rule


def report(name: str, project: Project, choice: Choice, composition: Composition) -> Import:
    """Raises `Refused` if there is nothing to import."""
    source, excluded = composition.source, composition.excluded
    result = Import(name, source.template, source.environments[0])
    result.resources = [
        ImportedResource(resource, draft.type.name, draft.physical_id)
        for resource, draft in composition.drafts.items()
    ]
    result.left_out = [
        LeftOut(excluded[item], item.kind, item.name, item.id)
        for item in choice.selected & excluded.keys()
    ]
    imported = choice.selected - excluded.keys()
    for resource, items in choice.tofu.items():
        if items and imported.issuperset(items):
            result.tofu_addresses.append(resource.address)
        elif resource.is_setting or not items:
            reason = "it is not in this project and region, or no longer exists"
            if resource.kind is None:
                reason = "its kind cannot be imported"
            elif items:
                reason = f"its {resource.kind} is not imported"
            result.left_out.append(LeftOut(reason, "resource", resource.address, ""))
    result.left_out.sort()
    if not result.resources:
        reasons = Counter(each.reason for each in result.left_out).most_common(3)
        found = "; ".join(f"{number} left out because {reason}" for reason, number in reasons)
        raise Refused(
            f"There is nothing to import: {found or 'no object is selected'}.",
            hint="Check the selection, the project and the region.",
        )
    result.notes = list(_notes(project, choice, composition))
    return result


def _notes(project: Project, choice: Choice, composition: Composition) -> Iterator[Diagnostic]:
    for kind, error in sorted(project.inventory.unread.items()):
        yield Diagnostic("warning", f"no {kind} is imported, as none could be listed: {error}")
    for group in filter(is_default_group, choice.selected):
        held = {Rule.of(rule) for rule in group.body["security_group_rules"]}
        if not held.issuperset(stock_rules(group)):
            message = "the group `default` lacks some of Neutron's rules, which a copy will have"
            yield Diagnostic("warning", message)
    for name, draft in composition.drafts.items():
        for phrase in draft.lacks:
            yield Diagnostic("warning", f"the template lacks {phrase}", resource=name)
