"""What a create or an update would do, resource by resource. Nothing is written."""

from dataclasses import dataclass, field

from stoker.cloud import Connection
from stoker.engine.decide import Pressures
from stoker.engine.identity import ancestors
from stoker.engine.planner import Request
from stoker.engine.session import Session
from stoker.engine.sketch import Sketch
from stoker.engine.tree import Node, Scope
from stoker.model.instance import Instance
from stoker.model.plan import Plan
from stoker.model.stack import Source
from stoker.model.values import Unknown, Value, display
from stoker.stacks.service import commands, works
from stoker.stacks.service.credentials import Caller
from stoker.stacks.service.places import Place
from stoker.stacks.service.site import Site

NO_ID = "None"
"""What Heat calls the ID of a stack that is only previewed."""

_OUTCOMES = {"create": "added", "update": "updated", "replace": "replaced", "delete": "deleted"}


@dataclass(frozen=True, slots=True)
class Foreseen:
    """One resource. Its values are safe to show, and null where they are not known yet."""

    path: str
    type: str
    outcome: str
    """`added`, `updated`, `replaced`, `deleted` or `unchanged`."""
    instance: Instance | None
    description: str = ""
    properties: dict[str, Value] = field(default_factory=dict)
    metadata: dict[str, Value] = field(default_factory=dict)
    attributes: list[str] = field(default_factory=list)
    required_by: list[str] = field(default_factory=list)
    inside: "list[Foreseen] | None" = None


@dataclass(frozen=True, slots=True)
class Preview:
    description: str
    parameters: dict[str, Value]
    outputs: dict[str, str]
    """The description of each."""
    resources: list[Foreseen]
    deleted: list[Foreseen]
    """At every level."""


def of_create(site: Site, caller: Caller, name: str, source: Source) -> Preview:
    commands.refuse_if_taken(site, caller, name)

    async def preview(cloud: Connection) -> Preview:
        session = commands.new_session(site, cloud, name)
        session.stack.id = NO_ID
        return await _preview(session, Request(source))

    return site.with_cloud(caller, preview)


def of_update(site: Site, caller: Caller, place: Place, source: Source, repair: bool) -> Preview:
    stack = commands.updatable(place)

    async def preview(cloud: Connection) -> Preview:
        session = site.workspace(cloud).session(stack, cloud)
        return await _preview(session, Request(source, repair=repair))

    return site.with_cloud(commands.acting_as(site, caller, stack), preview)


async def _preview(session: Session, request: Request) -> Preview:
    drafted = await works.plan(session, request)
    sketch = Sketch(session, request.source, drafted.bearers, Pressures(blind=True))
    await sketch.draw()
    outcomes, frame = _outcomes(drafted.plan), sketch.root.frame

    def within(scope: Scope) -> list[Foreseen]:
        required_by: dict[str, list[str]] = {name: [] for name in scope.nodes}
        for name, node in scope.nodes.items():
            for needed in node.definition.dependencies:
                required_by[needed].append(name)
        return [foresee(node, required_by[name]) for name, node in scope.nodes.items()]

    def foresee(node: Node, required_by: list[str]) -> Foreseen:
        return Foreseen(
            node.path,
            node.definition.type,
            outcomes.get(node.path, "unchanged"),
            session.inventory.current(node.path),
            node.definition.resource.description or "",
            _shown(node.properties or {}),
            _shown(node.resolved.metadata or {}) if node.resolved else {},
            list(node.definition.implementation.schema.attributes),
            required_by,
            within(node.inner) if node.inner else None,
        )

    deleted = [
        Foreseen(change.resource, change.type, "deleted", instance)
        for change in drafted.plan.changes
        if change.action == "delete" and change.resource not in sketch.nodes
        if (instance := session.inventory.current(change.resource))
    ]
    return Preview(frame.description, frame.parameters, frame.outputs, within(sketch.root), deleted)


def _outcomes(plan: Plan) -> dict[str, str]:
    """A nested stack is updated if anything in it changes."""
    around = {path: "updated" for change in plan.changes for path in ancestors(change.resource)}
    own = {
        each.resource: _OUTCOMES[each.action] for each in plan.changes if each.action != "delete"
    }
    return around | own


def _shown(value: Value) -> Value:
    if isinstance(value, dict):
        return {key: _shown(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_shown(item) for item in value]
    return None if isinstance(value, Unknown) else display(value)
