"""`state adopt`: records one existing object as a resource, as if the template had created it."""

from contextlib import AsyncExitStack

from stoker.engine.context import InstanceContext
from stoker.engine.decide import DiffOptions
from stoker.engine.drift import drift_of
from stoker.engine.inventory import compact
from stoker.engine.plan.dry_run import DryRun
from stoker.engine.session import Session
from stoker.engine.tree import Node
from stoker.model.clock import now
from stoker.model.errors import NotFound, Refused
from stoker.model.instance import Action, Instance
from stoker.model.plan import Drift
from stoker.model.resource import ResourceType
from stoker.model.shell import shell_command
from stoker.model.stack import Source
from stoker.model.values import Properties, Secret, has_secret
from stoker.operations.adopt import Adoption, ExistingObject, IdSource, adoption_lock
from stoker.operations.history.commits import with_commit
from stoker.operations.plan import load_zones
from stoker.operations.up import find_or_new_stack
from stoker.operations.workspace import Workspace
from stoker.resources.link import LinkType
from stoker.resources.rest import RestType


async def adopt(
    workspace: Workspace, name: str, path: str, id: str, source: Source
) -> Drift | None:
    cloud, store = await workspace.connect(), workspace.store
    async with AsyncExitStack() as locks:
        writer = await locks.enter_async_context(workspace.lock(cloud, name))
        await locks.enter_async_context(adoption_lock(store, cloud.project_id, cloud.region))
        session = workspace.session(find_or_new_stack(workspace, cloud, name), cloud)
        await load_zones(session, source)
        # This first dry run finds which names refer to the template's own resources.
        dry_run = DryRun(session, source, {}, DiffOptions(skip_cloud_checks=True))
        await dry_run.run()
        adoption = Adoption(
            store, session, source, _OneObject(session, path, id), dry_run.name_index()
        )
        await adoption.run()
        if (node := adoption.nodes.get(path)) is None:
            raise NotFound(
                f"The template has no resource {path!r}.",
                hint="Add it, and give the template with -t.",
            )
        instance = session.inventory.current(path)
        assert instance
        if isinstance(node.type, LinkType) and instance.physical_id != id:
            raise Refused(
                f"What the template describes as {path} has the ID {instance.physical_id}, "
                f"not {id}."
            )
        drift = await drift_of(session, instance)
        await _record_real_values(session, instance)
        if drift and await drift_of(session, instance):
            # The next plan then compares the remaining lists and maps with the cloud.
            instance.unconfirmed_at = now()
        session.journal.save(instance)

        stack, detail = session.stack, session.detail
        if stack.revision == 0:
            stack.action, stack.cloud = Action.ADOPT, cloud.name
            stack.project_name = cloud.project_name
            stack.description = adoption.root.frame.description
            detail.source = with_commit(source, None)
            detail.resource_types = adoption.root.resource_types
        stack.revision += 1
        session.journal.save_stack()
        await session.journal.commit_to(workspace.recording(writer, "state adopt", path))
        return drift


class _OneObject(IdSource):
    reason = "adopted"

    def __init__(self, session: Session, path: str, id: str) -> None:
        self._session, self._path, self._id = session, path, id

    async def object_of(self, node: Node) -> ExistingObject | None:
        if node.path != self._path:
            return None
        if node.type.service is None or node.type.__class__.health is ResourceType.health:
            raise _no_object_error(node)
        if any(
            instance.physical_id or instance.intents
            for instance in self._session.inventory.at(node.path)
        ):
            raise Refused(
                f"{node.path} already has an object.",
                hint="Let that one go first: "
                + shell_command("stoker state forget", self._session.stack.name, node.path),
            )
        if node.resolved and node.resolved.external_id is not None:
            raise Refused(f"{node.path} has an external_id.", hint="Take that out of the template.")
        if not self._id:
            raise NotFound(f"The ID for {node.path} is empty.", hint="Give the object's ID.")
        return ExistingObject(self._id)

    async def stack_of(self, node: Node) -> None:
        if node.path == self._path:
            raise _no_object_error(node)


async def _record_real_values(session: Session, instance: Instance) -> None:
    """Store the object's values where they differ from the template's.

    A list or map that can be updated keeps the template's value. Otherwise the entries that others
    added would count as the stack's own.
    """
    ctx = InstanceContext(session, instance)
    if isinstance(ctx.type, RestType):
        await ctx.type.record_cloud_choices(ctx, ctx.type.cloud_chooses)
    real: Properties = {}
    for difference in await ctx.type.drift(ctx):
        name, actual = difference.property, difference.actual
        if difference.obstacle:
            _refuse_other_parent(ctx, name)
            instance.unmatched.append(name)
        elif name not in instance.properties or not isinstance(actual, str | int | float):
            continue
        real[name] = Secret(actual) if has_secret(instance.properties.get(name)) else actual
    instance.properties = compact(instance.properties | real)


def _refuse_other_parent(ctx: InstanceContext, name: str) -> None:
    """The ID is probably wrong, and the stack would be deleted in the wrong order."""
    value = ctx.properties[name]
    if isinstance(value, str) and (parent := ctx.peer(value)):
        raise Refused(
            f"The object's {name} is not {parent.path}, and no update can change that.",
            hint=f"Check the ID, or give the object's own {name} in the template.",
        )


def _no_object_error(node: Node) -> Refused:
    kind = node.definition.type
    return Refused(f"{node.path} is a {kind}, which has no object to look up by ID.")
