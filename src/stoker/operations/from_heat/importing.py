"""Imports a stack from Heat, with its objects and the values that Heat generated."""

from collections.abc import Mapping, Sequence
from contextlib import AsyncExitStack

from stoker.engine.context import InstanceContext
from stoker.engine.tree import Node, Scope
from stoker.model.diagnostics import Diagnostic
from stoker.model.errors import Refused
from stoker.model.values import Value
from stoker.operations.adopt import (
    Adoption,
    ExistingObject,
    ExistingStack,
    IdSource,
    adoption_lock,
    refuse_existing,
)
from stoker.operations.from_heat import heat_api
from stoker.operations.from_heat.heat_api import HeatStack
from stoker.operations.history.commits import with_commit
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
    async with AsyncExitStack() as locks:
        writer = await locks.enter_async_context(workspace.lock(cloud, name))
        await locks.enter_async_context(adoption_lock(store, cloud.project_id, cloud.region))
        refuse_existing(workspace.stacks_named(cloud, name))
        listed = await heat_api.find(cloud, name)
        heat_stack = await HeatStack.open(cloud, name, listed["id"])
        source = await heat_api.source_of(heat_stack, own, parameters)
        stack = new_stack(cloud, name)
        # Templates pass OS::stack_id to their objects, so the ID must not change.
        stack.id, stack.tags = heat_stack.id, list(listed.get("tags") or ())
        stack.cloud, stack.project_name = cloud.name, cloud.project_name
        session = workspace.session(stack, cloud)
        await load_zones(session, source)
        adoption = Adoption(store, session, source, _HeatIds(heat_stack))
        await adoption.run()
        await adoption.save_as_new_stack(with_commit(source, None) if own else source)
        await session.journal.commit_to(workspace.recording(writer, "import", "from Heat"))
        return adoption.notes


class _HeatIds(IdSource):
    reason = _REASON
    created_objects = True

    def __init__(self, heat_stack: HeatStack) -> None:
        self._stacks = {"": heat_stack}

    async def object_of(self, node: Node) -> ExistingObject:
        return ExistingObject(_id_in(self._stacks[node.scope.path], node.definition.name))

    async def fill_in(self, ctx: InstanceContext) -> list[tuple[str, str]]:
        instance = ctx.instance
        heat_stack = self._stacks[instance.scope]
        heat_resource = HeatResource(_id_in(heat_stack, instance.name))
        if from_heat.generates_values(ctx.type):
            heat_resource.attributes = await heat_stack.attributes(instance.name)
        return await from_heat.take_over(ctx.type, ctx, instance, heat_resource)

    async def stack_of(self, node: Node) -> ExistingStack:
        parent, name = self._stacks[node.scope.path], node.definition.name
        if (heat_stack := await parent.nested(name)) is None:
            raise Refused(
                f"Heat shows no nested stack for {node.path}, as when it is in another region.",
                hint="Such a stack cannot be imported.",
            )
        self._stacks[node.path] = heat_stack
        oldest_first = sorted(
            heat_stack.resources, key=lambda n: heat_stack.resources[n]["creation_time"]
        )
        is_numbered = "removed_rsrc_list" in node.type.schema.attributes
        attributes = await parent.attributes(name) if is_numbered else {}
        members = {member: _id_in(heat_stack, member) for member in oldest_first}
        data = from_heat.scope_data(oldest_first, attributes)
        return ExistingStack(heat_stack.id, heat_stack.name, members, data)

    def check_scope(self, scope: Scope) -> None:
        mismatched = scope.resource_types.keys() ^ self._stacks[scope.path].resources.keys()
        if mismatched:
            paths = ", ".join(sorted(map(scope.path_of, mismatched)))
            raise Refused(
                f"Heat's stack and the template do not have the same resources: {paths}.",
                hint="Give the files and parameters that the stack was last updated with, or none.",
            )


def _id_in(stack: HeatStack, resource: str) -> str:
    return str(stack.resources[resource]["physical_resource_id"] or "")
