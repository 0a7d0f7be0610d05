"""Takes an object that exists in as a resource, as if the template had made it."""

from stoker.engine.context import InstanceContext
from stoker.engine.decide import Pressures
from stoker.engine.identity import ancestors
from stoker.engine.session import Session
from stoker.engine.sketch import Sketch
from stoker.engine.tree import Node
from stoker.engine.upkeep import drift_of
from stoker.model.clock import now
from stoker.model.errors import NotFound, Refused, TemplateError
from stoker.model.instance import Action, Intent, Standing
from stoker.model.plan import Drift
from stoker.model.resource import ResourceType
from stoker.model.shell import shell_command
from stoker.model.stack import Source
from stoker.model.values import first_unknown
from stoker.resources.link import LinkType
from stoker.stacks.converging import learn_zones, stack_for
from stoker.stacks.intake import Intake
from stoker.stacks.workspace import Workspace


async def adopt(
    workspace: Workspace, name: str, path: str, id: str, source: Source
) -> Drift | None:
    cloud = await workspace.connect()
    with workspace.store.hold(cloud.project_id, cloud.region, name) as ledger:
        session = workspace.session(stack_for(workspace, cloud, name), cloud)
        sketch = await _sketch(session, source)
        node = _adoptable(session, sketch, path)
        _refuse_if_taken(workspace, session, node, id)
        intake = Intake(session, "adopted")
        for scope in reversed(ancestors(path)):
            if sketch.scope_instance(scope) is None:
                intake.begin(sketch.nodes[scope])
        instance = session.inventory.current(path) or intake.begin(node)
        intents = {"": Intent("", instance.mark, id=id)}
        intake.record(instance, node, physical_id=id, intents=intents)
        await intake.confirm(instance)
        await _refuse_another_link(InstanceContext(session, instance), id)
        if drift := await drift_of(session, instance):
            # This makes the next plan compare it with the cloud, and not trust the state.
            instance.doubted_at = now()
        intake.complete(instance)

        stack, detail = session.stack, session.detail
        if stack.revision == 0:
            stack.action, stack.cloud = Action.ADOPT, cloud.name
            stack.project_name = cloud.project_name
            stack.description = sketch.root.frame.description
            detail.source, detail.holds = source, sketch.root.holds
        stack.revision += 1
        session.journal.save_stack()
        await session.journal.commit_to(ledger)
        return drift


async def _sketch(session: Session, source: Source) -> Sketch:
    """Twice, since the first finds which names mean the template's own resources."""
    await learn_zones(session, source)
    first = Sketch(session, source, {}, Pressures(blind=True))
    await first.draw()
    sketch = Sketch(session, source, first.bearers(), Pressures(blind=True))
    await sketch.draw()
    if sketch.errors:
        raise TemplateError(sketch.errors)
    return sketch


def _adoptable(session: Session, sketch: Sketch, path: str) -> Node:
    if (node := sketch.nodes.get(path)) is None:
        raise NotFound(
            f"The template has no resource {path!r}.", hint="Add it, and give the template with -t."
        )
    if node.type.service is None or node.type.__class__.health is ResourceType.health:
        raise Refused(f"{path} is a {node.definition.type}, which has no object to look up by ID.")
    if any(each.physical_id or each.intents for each in session.inventory.at(path)):
        raise Refused(
            f"{path} already has an object.",
            hint="Let that one go first: "
            + shell_command("stoker state forget", session.stack.name, path),
        )
    if node.resolved and node.resolved.external_id is not None:
        raise Refused(f"{path} has an external_id.", hint="Take that out of the template.")
    if unknown := first_unknown(node.properties):
        raise Refused(
            f"{path} depends on {unknown.source}, which does not exist yet.",
            hint="Adopt that first, or make it with `stoker up --only`.",
        )
    return node


def _refuse_if_taken(workspace: Workspace, session: Session, node: Node, id: str) -> None:
    for stack_id, other in workspace.store.find_instances(id):
        owns = other.standing is not Standing.GHOST and not other.external
        stack = workspace.store.stack(stack_id)
        in_project = stack and stack.project_id == session.stack.project_id
        if stack and in_project and owns and other.kind == node.type.name:
            raise Refused(
                f"{id} is already {other.path} of the stack {stack.name}.",
                hint="Let it go there first: "
                + shell_command("stoker state forget", stack.name, other.path),
            )


async def _refuse_another_link(ctx: InstanceContext, id: str) -> None:
    """A link is found by what it joins, so any ID would pass for its own."""
    type = ctx.type
    if isinstance(type, LinkType) and (found := await type.locate(ctx, type.key(ctx))) != id:
        raise Refused(f"What the template describes as {ctx.path} has the ID {found}, not {id}.")
