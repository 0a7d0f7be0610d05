"""Exports a whole stack to a file and restores it, as a backup or to move it to another state."""

from dataclasses import dataclass
from pathlib import Path

from stoker.model.documents import Document
from stoker.model.errors import Refused
from stoker.model.instance import Instance
from stoker.model.stack import Event, Operation, Stack, StackDetail
from stoker.model.stack_writer import JournalEntry
from stoker.operations.sealed_file import SealedFile
from stoker.operations.workspace import Workspace


@dataclass(frozen=True, slots=True)
class _Archive:
    stack: Stack
    detail: StackDetail
    instances: list[Instance]
    operations: list[Operation]
    events: list[Event]
    documents: list[Document]


_FILE = SealedFile(
    "exported stack",
    _Archive,
    1,
    "stoker state export NAME",
    "Give the key file of the state that it came from, with --key-file.",
)


def export(workspace: Workspace, name: str) -> str:
    store, unlocked = workspace.store, workspace.find(name)
    with store.lock(unlocked.project_id, unlocked.region, unlocked.name):
        stack = workspace.find(unlocked.id)
        instances = store.instances(stack.id)
        ids = {stack.id, *(instance.physical_id for instance in instances)}
        archive = _Archive(
            stack,
            store.detail(stack.id),
            instances,
            store.operations(stack.id)[::-1],
            store.events(stack.id),
            [
                document
                for document in store.list_documents(stack.project_id)
                if {document.id, document.owner} & ids
            ],
        )
    return _FILE.pack(store, stack.name, archive)


def restore(workspace: Workspace, text: str | bytes, key_file: Path | None) -> str:
    store = workspace.store
    archive = _FILE.unpack(store, text, key_file)
    stack = archive.stack
    with store.lock(stack.project_id, stack.region, stack.name) as writer:
        if store.stacks(name=stack.name, project_id=stack.project_id, region=stack.region):
            raise Refused(
                f"This state already has a stack named {stack.name} in that project and region.",
                hint=f"To replace it, export it and run `stoker state forget {stack.name}` first.",
            )
        if earlier := store.stack(stack.id):
            stack.revision = max(stack.revision, earlier.revision) + 1
        # The stack's own row goes last, so a restore that is cut off can simply be repeated.
        documents = store.documents(stack.project_id)
        for document in archive.documents:
            # An earlier copy may have parts that the archive lacks. A document precedes its parts.
            documents.delete(document.kind, document.id)
            documents.put(document.kind, document.id, document.body, document.owner)
        for operation in archive.operations:
            writer.commit(JournalEntry(stack, operation=operation))
        events = [] if earlier else archive.events
        writer.commit(
            JournalEntry(stack, True, archive.detail, None, archive.instances, events=events)
        )
    return stack.name
