"""The resources that a template has under its parameters: their types, and what each needs."""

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
    """What a type's name turned out to mean."""

    target: RegistryTarget
    type: ResourceType
    schema: Schema
    template: Template | None = None
    """For a template that is used as a type. The schema comes from it."""


@dataclass(slots=True, eq=False)
class Definition:
    name: str
    type: str
    """As written."""
    kind: str
    """The name of the `ResourceType` that carries it out."""
    resource: TemplateResource
    implementation: Implementation
    hooks: Set[str] = frozenset()
    restricted_actions: Set[str] = frozenset()
    undecided: bool = False
    """Its condition is Unknown, so it may turn out not to exist."""
    dependencies: dict[str, str] = field(default_factory=dict)
    """The reason for each, such as "get_attr in user_data"."""

    @property
    def position(self) -> Position:
        return self.resource.locate()

    def locate(self, property: str | None = None) -> Position:
        if property is None:
            return self.position
        return self.resource.locate("properties", *property.split("."), key=True)


def link(definitions: Mapping[str, Definition], run: Evaluation, prefix: str) -> list[str]:
    """Fill in the dependencies, and return the names in an order that satisfies them."""
    tentative: set[tuple[str, str]] = set()
    for name, definition in definitions.items():
        run.resource, run.doubtful = prefix + name, definition.undecided
        _depend_explicitly(definition, definitions, run)
        for mention in definition.resource.mentions:
            taken = _is_taken(mention.guards, run) if mention.guards else True
            if taken is False:
                continue
            with run.in_doubt():
                other = reveal(mention.resource.evaluate(run))
            # A name that is wrong is reported when the function is evaluated.
            if not isinstance(other, str) or other not in definitions:
                continue
            if other not in definition.dependencies:
                definition.dependencies[other] = f"{mention.function} in {mention.part}"
                if taken is None or definition.undecided:
                    tentative.add((name, other))
            elif taken and not definition.undecided:
                tentative.discard((name, other))
    run.doubtful = False
    return _order(definitions, tentative, run, prefix)


def _depend_explicitly(
    definition: Definition, definitions: Mapping[str, Definition], run: Evaluation
) -> None:
    for index, other in enumerate(definition.resource.depends_on):
        if isinstance(other, dict | list):
            mistake = TemplateIssue(
                "it takes only names", "write the resource's name alone", certain=True
            )
        elif str(other) in definitions:
            definition.dependencies[str(other)] = "depends_on"
            continue
        elif str(other) in run.bindings.declared:
            continue
        else:
            mistake = run.bindings.absence(str(other))
        resource = definition.resource
        run.fail(mistake, resource.locate("depends_on", index), resource.dialect("depends_on"))


def _is_taken(guards: Guards, run: Evaluation) -> bool | None:
    """None if that is not known yet."""
    taken: bool | None = True
    for condition, wanted in guards:
        with run.in_doubt():
            truth = condition.evaluate(run)
        if isinstance(truth, Unknown):
            taken = None
        elif truth != wanted:
            return False
    return taken


def _order(
    definitions: Mapping[str, Definition],
    tentative: Set[tuple[str, str]],
    run: Evaluation,
    prefix: str,
) -> list[str]:
    """A cycle through an undecided branch may never exist, so it is cut, and is no mistake."""
    while True:
        order, cycles = graph.sort({name: each.dependencies for name, each in definitions.items()})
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
        run.resource = prefix + cycle[0]
        mistake = TemplateIssue(
            f"there is a dependency cycle: {path}", f"remove one link: {reasons}"
        ).with_code(DiagnosticKind.DEPENDENCY_CYCLE, path)
        run.fail(mistake, definitions[cycle[0]].position)
    return order
