"""Takes over a stack of Heat's, with the objects and the values that Heat generated."""

from collections.abc import Mapping, Sequence
from contextlib import AsyncExitStack

from stoker.engine.context import InstanceContext
from stoker.engine.session import Session
from stoker.engine.tree import Node, Scope
from stoker.model.diagnostics import Diagnostic
from stoker.model.errors import Refused
from stoker.model.instance import Action
from stoker.model.stack import Source
from stoker.model.values import Value
from stoker.operations.adopt import Adoption, ExistingObject, ExistingStack, IdSource, adoption_lock
from stoker.operations.from_heat import heat_api
from stoker.operations.from_heat.heat_api import HeatStack
from stoker.operations.plan import load_zones
from stoker.operations.run import new_stack
from stoker.operations.workspace import Workspace
from stoker.resources import from_heat
from stoker.resources.import_hooks import HeatResource
from stoker.template import gather

_REASON = "imported from Heat"


async def import_stack(
    workspace: Workspace,
    name: str,
    template: str | None,
    environments: Sequence[str],
    parameters: Mapping[str, Value],
) -> list[Diagnostic]:
    if environments and not template:
        raise Refused("Environment files can only stand in with the template.", hint="Add -t.")
    own = gather(template, environments) if template else None
    cloud, store = await workspace.connect(), workspace.store
    async with AsyncExitStack() as held:
        writer = held.enter_context(store.lock(cloud.project_id, cloud.region, name))
        await held.enter_async_context(adoption_lock(store, cloud.project_id, cloud.region))
        if any(not each.deleted_at for each in workspace.stacks_named(cloud, name)):
            raise Refused(
                f"Stoker already has a stack named {name}.",
                hint=f"To import it again, first: stoker state forget {name}",
            )
        listed = await heat_api.find(cloud, name)
        theirs = await HeatStack.open(cloud, name, listed["id"])
        source = await heat_api.source_of(theirs, own, parameters)
        stack = new_stack(cloud, name)
        # Templates pass OS::stack_id to what they make, so it must not change.
        stack.id, stack.tags = theirs.id, list(listed.get("tags") or ())
        stack.cloud, stack.project_name = cloud.name, cloud.project_name
        session = workspace.session(stack, cloud)
        await load_zones(session, source)
        intake = Adoption(store, session, source, _HeatIds(theirs))
        await intake.run()
        await intake.read_outputs(intake.root)
        _save_stack(session, source, intake.root)
        await session.journal.commit_to(writer)
        return intake.notes


def _save_stack(session: Session, source: Source, root: Scope) -> None:
    for instance in session.inventory:
        # A name that one of the stack's own resources bears goes on meaning that resource.
        pins = instance.resolved_names.items()
        instance.resolved_names = {
            name: id for name, id in pins if not session.inventory.owners_of(id)
        }
    stack, detail, frame = session.stack, session.detail, root.frame
    stack.action, stack.reason, stack.revision = Action.ADOPT, _REASON, 1
    stack.description = frame.description
    detail.source = detail.last_good = source
    detail.parameters, detail.defaulted = frame.parameters, sorted(frame.defaulted)
    detail.outputs, detail.resource_types = root.outputs, root.resource_types
    session.journal.save_stack()


class _HeatIds(IdSource):
    reason = _REASON
    created_objects = True

    def __init__(self, theirs: HeatStack) -> None:
        self._stacks = {"": theirs}

    async def object_of(self, node: Node) -> ExistingObject:
        return ExistingObject(_id_in(self._stacks[node.scope.path], node.definition.name))

    async def fill_in(self, ctx: InstanceContext) -> list[tuple[str, str]]:
        instance = ctx.instance
        theirs = self._stacks[instance.scope]
        found = HeatResource(_id_in(theirs, instance.name))
        if from_heat.generates_values(ctx.type):
            found.attributes = await theirs.attributes(instance.name)
        return await from_heat.take_over(ctx.type, ctx, instance, found)

    async def stack_of(self, node: Node) -> ExistingStack:
        parent, name = self._stacks[node.scope.path], node.definition.name
        if (theirs := await parent.nested(name)) is None:
            raise Refused(
                f"Heat shows no nested stack for {node.path}, as when it is in another region.",
                hint="Such a stack cannot be imported.",
            )
        self._stacks[node.path] = theirs
        oldest_first = sorted(theirs.resources, key=lambda n: theirs.resources[n]["creation_time"])
        is_numbered = "removed_rsrc_list" in node.type.schema.attributes
        attributes = await parent.attributes(name) if is_numbered else {}
        members = {each: _id_in(theirs, each) for each in oldest_first}
        data = from_heat.scope_data(oldest_first, attributes)
        return ExistingStack(theirs.id, theirs.name, members, data)

    def check_scope(self, scope: Scope) -> None:
        odd = scope.resource_types.keys() ^ self._stacks[scope.path].resources.keys()
        if odd:
            paths = ", ".join(sorted(map(scope.path_of, odd)))
            raise Refused(
                f"Heat's stack and the template do not have the same resources: {paths}.",
                hint="Give the files and parameters that the stack was last updated with, or none.",
            )


def _id_in(stack: HeatStack, resource: str) -> str:
    return str(stack.resources[resource]["physical_resource_id"] or "")
