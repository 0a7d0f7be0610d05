"""Copies a project's stacks from the real state into the state of a rehearsal."""

from dataclasses import dataclass, replace
from typing import Self

from stoker.cloud import Connection
from stoker.guests import configs, deployments, keys, servers, signals
from stoker.model.documents import Document
from stoker.model.instance import Instance
from stoker.model.stack import Operation, Source, Stack, StackDetail
from stoker.model.stack_writer import JournalEntry
from stoker.operations.workspace import SANDBOX, Workspace
from stoker.rehearsal.live.redaction import Redactor
from stoker.store import Store

# The other kinds, such as the service's jobs, are not needed and may hold credentials.
_DOCUMENT_KINDS = (
    configs.KIND,
    deployments.KIND,
    servers.KIND,
    signals.KIND,
    keys.KIND,
    keys.POLICY,
)


@dataclass(frozen=True, slots=True)
class _StoredStack:
    stack: Stack
    detail: StackDetail
    instances: list[Instance]
    last_operation: Operation | None


@dataclass(frozen=True, slots=True)
class StateCopy:
    """The project's other stacks are copied too, because they may use the stack's objects."""

    stack: Stack | None
    """The stack that is rehearsed. None if it does not exist yet."""
    instances: list[Instance]
    """That stack's instances."""
    stacks: list[_StoredStack]
    documents: list[Document]

    @classmethod
    def read(cls, workspace: Workspace, cloud: Connection, name: str, source: Source) -> Self:
        store, named = workspace.store, workspace.stacks_named(cloud, name)
        own = next((stack for stack in reversed(named) if not stack.deleted_at), None)
        # A session has the project file's protections too.
        detail = workspace.session(own, cloud).detail if own else StackDetail()
        links = [*source.links.values(), *(link for _, link in detail.links)]
        wanted = [
            # A new stack takes over from the last deleted stack of its name.
            *[stack for stack in named if stack.deleted_at][-1:],
            *store.stacks(project_id=cloud.project_id),
            *filter(None, (store.stack(link.stack_id) for link in links)),
        ]
        stacks = {
            stack.id: _StoredStack(
                stack,
                detail if own and stack.id == own.id else store.detail(stack.id),
                store.instances(stack.id),
                next(iter(store.operations(stack.id, limit=1)), None),
            )
            for stack in wanted
        }
        documents = [
            document
            for document in store.list_documents(cloud.project_id)
            if document.kind.removesuffix("_part") in _DOCUMENT_KINDS
        ]
        return cls(own, stacks[own.id].instances if own else [], [*stacks.values()], documents)

    @property
    def all_instances(self) -> list[Instance]:
        return [instance for stored in self.stacks for instance in stored.instances]

    def write(self, store: Store, redactor: Redactor) -> None:
        """Writes the copy without marks, trusts, real keys or real signed URLs."""
        for document in self.documents:
            body = redactor.private(document.body)
            documents = store.documents(document.project_id)
            documents.put(document.kind, document.id, body, document.owner)
        for stored in self.stacks:
            stack = replace(stored.stack, cloud=SANDBOX, mark_id="", mark_digest=None)
            detail = redactor.record(replace(stored.detail, extras={}))
            instances = [redactor.instance(instance) for instance in stored.instances]
            operation = stored.last_operation and replace(stored.last_operation, record={})
            with store.lock(stack.project_id, stack.region, stack.name) as writer:
                writer.commit(JournalEntry(stack, True, detail, operation, instances))
