"""Resource definitions in a frame: their types, their dependencies and their order."""

from collections.abc import Mapping, Set
from dataclasses import dataclass, field
from itertools import pairwise

from stoker.model.diagnostics import DiagnosticKind, Position
from stoker.model.resource import ResourceType
from stoker.model.schema import Schema
from stoker.model.values import Unknown, reveal
from stoker.template import graph
from stoker.template.evaluation import Evaluation
from stoker.template.expressions import Guards
from stoker.template.issues import TemplateIssue
from stoker.template.parser import Template, TemplateResource
from stoker.template.registry import RegistryTarget

_LONGEST_CYCLE_SHOWN = 20


@dataclass(frozen=True, slots=True)
class Implementation:
    """The resource type or template that a type name resolves to."""

    target: RegistryTarget
    type: ResourceType
    schema: Schema
    template: Template | None = None
    """Set if a template is used as the type. The schema is then derived from the template."""


@dataclass(slots=True, eq=False)
class Definition:
    name: str
    type: str
    """The type name as the template writes it."""
    kind: str
    """The name of the `ResourceType` that implements the resource."""
    resource: TemplateResource
    implementation: Implementation
    hooks: Set[str] = frozenset()
    restricted_actions: Set[str] = frozenset()
    undecided: bool = False
    """The condition is Unknown, so the resource may turn out not to exist."""
    dependencies: dict[str, str] = field(default_factory=dict)
    """The reason for each dependency, such as "get_attr in user_data"."""

    @property
    def position(self) -> Position:
        return self.resource.locate()

    def locate(self, property: str | None = None) -> Position:
        if property is None:
            return self.position
        return self.resource.locate("properties", *property.split("."), key=True)


def link(definitions: Mapping[str, Definition], evaluation: Evaluation, prefix: str) -> list[str]:
    """Fill in the dependencies, and return the names in an order that satisfies them."""
    tentative: set[tuple[str, str]] = set()
    for name, definition in definitions.items():
        evaluation.resource, evaluation.speculative = prefix + name, definition.undecided
        _depend_explicitly(definition, definitions, evaluation)
        for reference in definition.resource.references:
            taken = _is_taken(reference.guards, evaluation) if reference.guards else True
            if taken is False:
                continue
            with evaluation.speculatively():
                other = reveal(reference.resource.evaluate(evaluation))
            # A wrong name is reported when the function is evaluated.
            if not isinstance(other, str) or other not in definitions:
                continue
            if other not in definition.dependencies:
                definition.dependencies[other] = f"{reference.function} in {reference.part}"
                if taken is None or definition.undecided:
                    tentative.add((name, other))
            elif taken and not definition.undecided:
                tentative.discard((name, other))
    evaluation.speculative = False
    return _order(definitions, tentative, evaluation, prefix)


def _depend_explicitly(
    definition: Definition, definitions: Mapping[str, Definition], evaluation: Evaluation
) -> None:
    for index, other in enumerate(definition.resource.depends_on):
        if isinstance(other, dict | list):
            issue = TemplateIssue(
                "it takes only names", "write the resource's name alone", certain=True
            )
        elif str(other) in definitions:
            definition.dependencies[str(other)] = "depends_on"
            continue
        elif str(other) in evaluation.bindings.declared:
            continue
        else:
            issue = evaluation.bindings.missing_resource(str(other))
        resource = definition.resource
        evaluation.fail(issue, resource.locate("depends_on", index), resource.dialect("depends_on"))


def _is_taken(guards: Guards, evaluation: Evaluation) -> bool | None:
    """Whether all the enclosing branches are taken. None if a condition is still Unknown."""
    taken: bool | None = True
    for condition, wanted in guards:
        with evaluation.speculatively():
            truth = condition.evaluate(evaluation)
        if isinstance(truth, Unknown):
            taken = None
        elif truth != wanted:
            return False
    return taken


def _order(
    definitions: Mapping[str, Definition],
    tentative: Set[tuple[str, str]],
    evaluation: Evaluation,
    prefix: str,
) -> list[str]:
    """Sort the resources. A cycle through an undecided branch may never exist, so it is cut
    silently.
    """
    while True:
        order, cycles = graph.sort(
            {name: definition.dependencies for name, definition in definitions.items()}
        )
        cuts = [
            next((edge for edge in pairwise(cycle) if edge in tentative), None) for cycle in cycles
        ]
        if not any(cuts):
            break
        for name, other in filter(None, cuts):
            del definitions[name].dependencies[other]
    for cycle in cycles:
        edges = list(pairwise(cycle))[:_LONGEST_CYCLE_SHOWN]
        path = " -> ".join(cycle[: len(edges) + 1]) + " -> ..." * (len(cycle) > len(edges) + 1)
        reasons = "; ".join(f"{a} on {b} by {definitions[a].dependencies[b]}" for a, b in edges)
        evaluation.resource = prefix + cycle[0]
        issue = TemplateIssue(
            f"there is a dependency cycle: {path}", f"remove one link: {reasons}"
        ).with_code(DiagnosticKind.DEPENDENCY_CYCLE, path)
        evaluation.fail(issue, definitions[cycle[0]].position)
    return order
