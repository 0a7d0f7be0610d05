"""Exports a whole stack to a file and restores it, as a backup or to move it to another state."""

from dataclasses import dataclass, field
from pathlib import Path

from stoker.model.documents import Document
from stoker.model.errors import Refused
from stoker.model.instance import Instance
from stoker.model.revision import Revision, RevisionFile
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
    revisions: list[Revision] = field(default_factory=list)
    revision_files: list[RevisionFile] = field(default_factory=list)


_FILE = SealedFile(
    "exported stack",
    _Archive,
    1,
    "stoker state export NAME",
    "Give the key file of the state that it came from, with --key-file.",
)


def export(workspace: Workspace, name: str) -> str:
    store, unlocked = workspace.store, workspace.find(name)
    with workspace.lock_stored(unlocked):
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
            store.revisions.of(stack.id),
            store.revisions.files(stack.id),
        )
    return _FILE.pack(store, stack.name, archive)


def restore(workspace: Workspace, text: str | bytes, key_file: Path | None) -> str:
    store = workspace.store
    archive = _FILE.unpack(store, text, key_file)
    stack = archive.stack
    with workspace.lock_stored(stack) as writer:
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
        last = store.revisions.last(stack.id)
        if unseen := [it for it in archive.revisions if it.number > (last.number if last else 0)]:
            files = archive.revision_files
            writer.commit(JournalEntry(stack, revisions=unseen, revision_files=files))
        events = [] if earlier else archive.events
        workspace.recording(writer, "state restore").commit(
            JournalEntry(stack, True, archive.detail, None, archive.instances, events=events)
        )
    return stack.name
