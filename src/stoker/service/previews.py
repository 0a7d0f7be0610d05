"""Previews a create or an update, resource by resource. Nothing is written."""

from dataclasses import dataclass, field

from stoker.cloud import Connection
from stoker.engine.decide import DiffOptions
from stoker.engine.identity import ancestors
from stoker.engine.plan.dry_run import DryRun
from stoker.engine.plan.planner import PlanRequest
from stoker.engine.session import Session
from stoker.engine.tree import Node, Scope
from stoker.model.instance import Instance
from stoker.model.plan import Plan
from stoker.model.stack import Source
from stoker.model.values import Unknown, Value, display
from stoker.service import accept, admission, job_handlers
from stoker.service.app import ServiceApp
from stoker.service.credentials import Caller
from stoker.service.stack_refs import StackRef

NO_ID = "None"
"""The ID that Heat gives to a stack in a preview."""

_OUTCOMES = {"create": "added", "update": "updated", "replace": "replaced", "delete": "deleted"}


@dataclass(frozen=True, slots=True)
class PreviewedResource:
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
    inside: "list[PreviewedResource] | None" = None


@dataclass(frozen=True, slots=True)
class Preview:
    description: str
    parameters: dict[str, Value]
    outputs: dict[str, str]
    """The description of each output."""
    resources: list[PreviewedResource]
    deleted: list[PreviewedResource]
    """Includes the resources of nested stacks."""


def preview_create(app: ServiceApp, caller: Caller, name: str, source: Source) -> Preview:
    admission.refuse_if_taken(app, caller, name)

    async def preview(cloud: Connection) -> Preview:
        session = accept.new_session(app, cloud, name)
        session.stack.id = NO_ID
        return await _preview(session, PlanRequest(source))

    return app.with_cloud(caller, preview)


def preview_update(
    app: ServiceApp, caller: Caller, ref: StackRef, source: Source, repair: bool
) -> Preview:
    stack = admission.updatable(ref)

    async def preview(cloud: Connection) -> Preview:
        session = app.workspace(cloud).session(stack, cloud)
        return await _preview(session, PlanRequest(source, repair=repair))

    return app.with_cloud(accept.acting_as(app, caller, stack), preview)


async def _preview(session: Session, request: PlanRequest) -> Preview:
    prepared = await job_handlers.plan(session, request)
    dry_run = DryRun(
        session, request.source, prepared.name_index, DiffOptions(skip_cloud_checks=True)
    )
    await dry_run.run()
    outcomes, frame = _outcomes(prepared.plan), dry_run.root.frame

    def preview_scope(scope: Scope) -> list[PreviewedResource]:
        required_by: dict[str, list[str]] = {name: [] for name in scope.nodes}
        for name, node in scope.nodes.items():
            for needed in node.definition.dependencies:
                required_by[needed].append(name)
        return [preview_node(node, required_by[name]) for name, node in scope.nodes.items()]

    def preview_node(node: Node, required_by: list[str]) -> PreviewedResource:
        return PreviewedResource(
            node.path,
            node.definition.type,
            outcomes.get(node.path, "unchanged"),
            session.inventory.current(node.path),
            node.definition.resource.description or "",
            _displayed(node.properties or {}),
            _displayed(node.resolved.metadata or {}) if node.resolved else {},
            list(node.definition.implementation.schema.attributes),
            required_by,
            preview_scope(node.inner) if node.inner else None,
        )

    deleted = [
        PreviewedResource(change.resource, change.type, "deleted", instance)
        for change in prepared.plan.changes
        if change.action == "delete" and change.resource not in dry_run.nodes
        if (instance := session.inventory.current(change.resource))
    ]
    return Preview(
        frame.description, frame.parameters, frame.outputs, preview_scope(dry_run.root), deleted
    )


def _outcomes(plan: Plan) -> dict[str, str]:
    """A nested stack is updated if anything in it changes."""
    enclosing = {path: "updated" for change in plan.work for path in ancestors(change.resource)}
    own = {
        change.resource: _OUTCOMES[change.action]
        for change in plan.work
        if change.action != "delete"
    }
    return enclosing | own


def _displayed(value: Value) -> Value:
    if isinstance(value, dict):
        return {key: _displayed(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_displayed(item) for item in value]
    return None if isinstance(value, Unknown) else display(value)
