"""The job queue: accepted requests, kept in the store until they have run.

Each job is a separate document, so accepting a job never contends with a runner. An update or a
delete supersedes the jobs before it. Any other job waits its turn.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from stoker.model.documents import Document
from stoker.model.instance import Action, Status
from stoker.model.revision import Author
from stoker.model.stack import Operation, Source
from stoker.model.stack_writer import StackWriter
from stoker.model.values import Value
from stoker.service.credentials import Credentials
from stoker.store import codec

if TYPE_CHECKING:
    from stoker.store import Store

# Stored data calls a job an "order", here and in an operation's record.
_JOB, _PAYLOAD = "order", "order_brief"

WITHDRAWN = "withdrawn_source"
"""In a stack's extras: the digest of a cancelled source, until its rollback begins."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Job:
    """An accepted request. Its runner rereads it often, so large data is in `JobPayload`."""

    id: str
    stack_id: str
    stack_name: str
    project_id: str
    action: Action
    accepted_at: float
    timeout: float
    credentials: Credentials
    request_id: str = ""
    follows: str | None = None
    """The stack's last operation when this job was accepted."""
    roll_back: bool = False
    """Whether to roll back if the job fails or is cancelled."""
    cancelled: bool = False
    repair: bool = False
    abandon: bool = False
    """Whether the objects that the job removes from the stack stay in the cloud."""
    policy_id: str | None = None
    """For an update that only applies a scaling policy: that policy's ID."""
    nested_path: str | None = None
    """For an update that was sent to a nested stack: that stack's path."""
    snapshot_id: str | None = None
    author: Author | None = None
    """The user who made the request. None for a scaling signal."""

    @property
    def step(self) -> str:
        """Identifies the job in an operation's record. Its rollback is a separate step."""
        return f"{self.id}/{self.action}"

    @property
    def retained(self) -> list[str]:
        """The paths whose objects stay in the cloud. The empty path is the whole stack."""
        return [""] if self.abandon else []

    @property
    def supersedes(self) -> bool:
        return self.action is Action.DELETE or (self.action is Action.UPDATE and not self.policy_id)

    @property
    def brings_template(self) -> bool:
        return self.can_roll_back or self.action is Action.ADOPT

    @property
    def can_roll_back(self) -> bool:
        return self.action in (Action.CREATE, Action.UPDATE, Action.RESTORE) and not self.policy_id

    @property
    def is_withdrawn(self) -> bool:
        """Whether the user has cancelled the job and asked for a rollback."""
        return self.cancelled and self.roll_back

    def awaits_rollback(self, last: Operation | None, is_asked: bool) -> bool:
        """`is_asked` says that a cancel in the stack's inbox asks for a rollback."""
        if self.action is Action.ROLLBACK:
            return not self.began(last)
        if self.is_withdrawn or last is None or not self.began(last):
            return self.is_withdrawn
        if last.ended_at is None:
            return is_asked and self.can_roll_back
        return self.roll_back and last.status is Status.FAILED

    def began(self, operation: Operation | None) -> bool:
        return operation is not None and operation.record.get("order") == self.step

    def is_overtaken(self, last: Operation | None) -> bool:
        """Whether the command line has run the stack since, as it can while no service is up."""
        return last is not None and last.id != self.follows and "order" not in last.record


@dataclass(frozen=True, slots=True)
class JobPayload:
    """The template and settings that a job applies to its stack."""

    source: Source | None = None
    tags: list[str] | None = None
    settings: dict[str, Value] = field(default_factory=dict)
    """Kept in the stack's extras: `timeout_mins` and `disable_rollback`."""
    adopted: dict[str, Value] | None = None
    """The `resources` of an abandoned stack."""


class JobQueue:
    def __init__(self, store: "Store", service_key: str, writer: StackWriter | None = None) -> None:
        self._store = store
        self._service_key = service_key
        self._documents = store.documents(f"service/{service_key}", fenced_by=writer)

    def under(self, writer: StackWriter) -> "JobQueue":
        """The queue for a runner, which may change jobs only while it has the stack locked."""
        return JobQueue(self._store, self._service_key, writer)

    def add(self, job: Job, payload: JobPayload | None = None) -> None:
        parts = {_JOB: job, _PAYLOAD: payload}
        bodies = {kind: {"json": codec.encode(part)} for kind, part in parts.items() if part}
        self._documents.add_together(job.id, bodies, job.stack_id)

    def amend(self, job: Job, **changes: Any) -> None:
        def edit(body: dict[str, Value]) -> dict[str, Value]:
            return {"json": codec.encode(replace(codec.decode(Job, body["json"]), **changes))}

        self._documents.change(_JOB, job.id, edit)

    def remove(self, job: Job) -> None:
        self._documents.delete_together(job.id, [_JOB, _PAYLOAD])

    def unfinished(self, stack_id: str | None = None) -> list[Job]:
        """The jobs of one stack, or of every stack. Oldest first."""
        return _decoded(self._documents.list(_JOB, stack_id))

    def in_project(self, project_id: str) -> list[Job]:
        return _decoded(self._documents.owned_by_stacks(_JOB, project_id))

    def count(self) -> int:
        return self._documents.count(_JOB)

    def payload(self, job: Job) -> JobPayload:
        document = self._documents.get(_PAYLOAD, job.id)
        return codec.decode(JobPayload, document.body["json"]) if document else JobPayload()

    def last_operation(self, stack_id: str) -> Operation | None:
        return next(iter(self._store.operations(stack_id, limit=1)), None)

    def latest_changes(self, stack_id: str) -> set[str]:
        """IDs for the stack's jobs and last operation. Only a later change adds an ID."""
        # The jobs are read first, because a job is removed after its operation is stored.
        ids = {job.step for job in self.unfinished(stack_id)}
        if last := self.last_operation(stack_id):
            ids.add(last.record.get("order", last.id))
        return ids

    def awaits_rollback(self, stack_id: str) -> bool:
        """Whether a rollback is due and has not begun."""
        # The inbox is read first, because a cancel leaves it after its job has been amended.
        inbox = self._store.inbox(stack_id)
        is_asked = any(each.kind == "cancel" and each.body.get("rollback") for each in inbox)
        jobs = still_due(self.unfinished(stack_id))
        return any(job.awaits_rollback(self.last_operation(stack_id), is_asked) for job in jobs)

    def started_at(self, job: Job) -> float:
        """When the job's first operation began. A restart or a rollback adds operations."""
        starts = [
            operation.started_at
            for operation in self._store.operations(job.stack_id)
            if operation.record.get("order", "").startswith(f"{job.id}/")
        ]
        return min(starts, default=job.accepted_at)

    def waiting(self, jobs: Sequence[Job]) -> Job | None:
        """Of one stack's jobs, the last that will run, unless it has already begun."""
        if not jobs:
            return None
        job, last = still_due(jobs)[-1], self.last_operation(jobs[0].stack_id)
        return None if job.began(last) or job.is_overtaken(last) else job


def source_digest(source: Source | None) -> str | None:
    return hashlib.sha256(codec.encode(source).encode()).hexdigest() if source else None


def _decoded(documents: Sequence[Document]) -> list[Job]:
    return [codec.decode(Job, document.body["json"]) for document in documents]


def still_due(jobs: Sequence[Job]) -> list[Job]:
    """The jobs of one stack that no later job supersedes. The first is the next to run."""
    if deletions := [job for job in jobs if job.action is Action.DELETE]:
        return deletions[-1:]
    start = max((index for index, job in enumerate(jobs) if job.supersedes), default=0)
    return list(jobs[start:])
