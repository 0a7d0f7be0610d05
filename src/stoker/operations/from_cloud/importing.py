"""Runs an import: selects the objects, composes their template, and adopts them in one commit."""

from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

from stoker.cloud import Connection
from stoker.engine.context import InstanceContext
from stoker.engine.session import Session
from stoker.engine.tree import Node
from stoker.model.errors import Refused
from stoker.model.imports import Import, ImportSelection
from stoker.model.stack_writer import StackWriter
from stoker.model.usage import OtherStacks
from stoker.operations.adopt import (
    Adoption,
    ExistingObject,
    IdSource,
    adoption_lock,
    refuse_existing,
)
from stoker.operations.from_cloud import files, selection
from stoker.operations.from_cloud.choice import choose
from stoker.operations.from_cloud.composing import Composition, compose
from stoker.operations.from_cloud.draft import Draft
from stoker.operations.from_cloud.exclusions import read_owners
from stoker.operations.from_cloud.project import read_project
from stoker.operations.from_cloud.relations import relate
from stoker.operations.from_cloud.reporting import report
from stoker.operations.from_cloud.tofu_state import read_state
from stoker.operations.pending import PendingImport
from stoker.operations.run import new_stack, target_of
from stoker.operations.stack_marks import second_copy_error
from stoker.operations.workspace import Workspace
from stoker.resources.rest import RestType


@asynccontextmanager
async def prepare_import(
    workspace: Workspace, name: str, wanted: ImportSelection, directory: str
) -> AsyncIterator[PendingImport]:
    if [wanted.project, wanted.tag, wanted.server, wanted.tofu_state].count(None) != 3:
        raise Refused("Select by exactly one of project, tag, server and tofu_state.")
    tofu = None if wanted.tofu_state is None else read_state(wanted.tofu_state)
    connection, store = await workspace.connect(), workspace.store
    if wanted.project is not None:
        selection.require_own_project(connection, wanted.project)
    stack = new_stack(connection, name)
    stack.cloud, stack.project_name = connection.name, connection.project_name
    async with AsyncExitStack() as held:
        writer = await held.enter_async_context(workspace.lock(connection, name))
        await held.enter_async_context(adoption_lock(store, stack.project_id, stack.region))
        refuse_existing(workspace.stacks_named(connection, name))
        cloud = held.enter_context(connection.sharing_reads())
        project = await read_project(cloud, every_kind=wanted.project is not None)
        relate(project)
        # Stacks are read after the objects, so that a newly created object is already on record.
        owners = await read_owners(workspace, cloud)
        for other in owners.stacks:
            if other.mark and other.name == name:
                raise second_copy_error(other.mark)
        choice = choose(project, owners, wanted, tofu)
        reader = workspace.session(stack, cloud)
        reader.other_stacks = OtherStacks()  # Their objects are excluded already.
        composition = await compose(
            reader, project, choice.selected, choice.excluded, choice.names, Path(directory)
        )
        plan = report(name, project, choice, composition)
        session = workspace.session(stack, cloud)
        adoption = Adoption(store, session, composition.source, _DraftIds(composition.drafts))
        await adoption.run()
        await adoption.save_as_new_stack(composition.source)
        origin = "from OpenTofu" if tofu else "from the cloud"
        recording = workspace.recording(writer, "import", origin)
        yield _Pending(plan, cloud, composition, session, recording)


class _DraftIds(IdSource):
    reason = "imported from the cloud"
    created_objects = True

    def __init__(self, drafts: Mapping[str, Draft]) -> None:
        self._drafts = drafts

    async def object_of(self, node: Node) -> ExistingObject:
        draft = self._drafts[node.path]
        id = draft.physical_id
        return ExistingObject(id, draft.data, {"": (id, {}, False)})

    async def fill_in(self, ctx: InstanceContext) -> list[tuple[str, str]]:
        ctx.instance.not_in_template = self._drafts[ctx.path].lacks
        if isinstance(ctx.type, RestType):
            await ctx.type.record_cloud_choices(ctx, ctx.type.schema.properties)
        return []


class _Pending(PendingImport):
    def __init__(
        self,
        plan: Import,
        cloud: Connection,
        composition: Composition,
        session: Session,
        writer: StackWriter,
    ) -> None:
        self.plan, self.target = plan, target_of(cloud)
        self._session, self._writer = session, writer
        self._texts = {Path(path): text for path, text in composition.source.files.items()}
        self._private = Path(plan.environment) if composition.has_secrets else None
        files.check_free(self._texts)

    async def apply(self, *, dry_run: bool = False) -> Import:
        with files.new_files(self._texts, self._private):
            if not dry_run:
                await self._session.journal.commit_to(self._writer)
        return self.plan
