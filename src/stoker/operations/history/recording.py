"""Records a revision in the same commits as the change that it describes."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field, replace

from stoker.model.clock import now
from stoker.model.instance import Status
from stoker.model.masking import stored_secrets
from stoker.model.plan import Plan
from stoker.model.revision import Author, Revision, RevisionFile
from stoker.model.stack import Message, Source, StackDetail
from stoker.model.stack_writer import JournalEntry, StackWriter
from stoker.operations.history.contents import Contents, split
from stoker.store import Store
from stoker.store.locks import local_user

INTERRUPTED = "interrupted"


@dataclass(frozen=True, slots=True)
class Draft:
    """The facts about a change that only its caller knows."""

    operation: str
    note: str = ""
    author: Author | None = None
    plan: Plan | None = None
    secrets: Collection[str] | None = field(default=None, repr=False)
    """None means those that the state has."""
    rejected_source: Source | None = None
    """The inputs of an operation that failed before they became the stack's."""
    only_if_failed: bool = False
    """The operation is expected to change nothing."""


class RevisionWriter:
    """A `StackWriter` that adds one revision, and updates it as its operation goes on."""

    def __init__(self, store: Store, writer: StackWriter, draft: Draft) -> None:
        self._store = store
        self._writer = writer
        self._draft = draft
        self._revision: Revision | None = None
        self._source: Source | None = None

    def commit(self, entry: JournalEntry) -> None:
        if self._draft.only_if_failed:
            is_due = entry.operation is not None and entry.operation.status is Status.FAILED
        else:
            is_due = entry.operation is not None or (entry.stack_changed and not self._revision)
        self._writer.commit(self._with_revision(entry) if is_due else entry)

    def inbox(self, stack_id: str) -> list[Message]:
        return self._writer.inbox(stack_id)

    def may_have_messages(self, stack_id: str) -> bool:
        return self._writer.may_have_messages(stack_id)

    def verify(self) -> None:
        self._writer.verify()

    def _with_revision(self, entry: JournalEntry) -> JournalEntry:
        detail = entry.detail or self._store.detail(entry.stack.id)
        earlier: list[Revision] = []
        files: list[RevisionFile] = []
        if self._revision is None:
            earlier = self._last_revision(entry)
            self._revision = self._begin(entry, earlier[-1].number + 1 if earlier else 1)
        revision = self._revision
        # A restore changes the source as it ends.
        if revision.inputs_digest is None or detail.source is not self._source:
            revision, files = split(revision, self._contents(entry, detail))
            self._source = detail.source
        if operation := entry.operation:
            status, reason, ended_at = operation.status, operation.reason, operation.ended_at
            revision = replace(revision, status=status, reason=reason, ended_at=ended_at)
        applied = revision.status is Status.COMPLETE and _is_applied(detail)
        self._revision = revision = replace(revision, applied=applied)
        return replace(entry, revisions=[*earlier, revision], revision_files=files)

    def _last_revision(self, entry: JournalEntry) -> list[Revision]:
        """The stack's last revision, if any. Its runner has gone, so it is no longer running."""
        stack_id = entry.stack.id
        last = self._store.revisions.last(stack_id)
        if last is None and (first := first_revision(self._store, stack_id)):
            last, files = split(*first)
            self._writer.commit(JournalEntry(entry.stack, revisions=[last], revision_files=files))
        return [as_ended(last)] if last else []

    def _begin(self, entry: JournalEntry, number: int) -> Revision:
        draft, moment = self._draft, now()
        plan = draft.plan
        verbs = [*(it.action for it in plan.changes), *["move"] * len(plan.moves)] if plan else []
        return Revision(
            number=number,
            operation=draft.operation,
            note=draft.note,
            started_at=entry.operation.started_at if entry.operation else moment,
            ended_at=moment,
            author=draft.author,
            local_user=local_user(),
            tags=list(entry.stack.tags),
            changes=dict(Counter(verbs)),
        )

    def _contents(self, entry: JournalEntry, detail: StackDetail) -> Contents:
        draft, secrets = self._draft, self._draft.secrets
        if secrets is None:
            secrets = stored_secrets(detail, self._store.instances(entry.stack.id))
        if draft.rejected_source:
            return Contents(draft.rejected_source, {}, draft.plan, secrets)
        return Contents(detail.source, detail.parameters, draft.plan, secrets)


def as_ended(revision: Revision) -> Revision:
    """The revision as it stands once it has no runner."""
    if revision.status is not Status.IN_PROGRESS:
        return revision
    return replace(revision, status=Status.FAILED, reason=INTERRUPTED)


def first_revision(store: Store, stack_id: str) -> tuple[Revision, Contents] | None:
    """Revision 1 of a stack that was stored before revisions were: its present inputs.

    It is stored with the stack's next change. None if no operation has run on the stack.
    """
    stack, detail = store.stack(stack_id), store.detail(stack_id)
    if stack is None or not stack.revision or detail.source is None:
        return None
    revision = Revision(
        number=1,
        operation=stack.action.lower(),
        note="the stack as it was when its history began",
        status=stack.status,
        reason=stack.reason,
        started_at=stack.updated_at or stack.created_at,
        tags=stack.tags,
        applied=_is_applied(detail),
    )
    secrets = stored_secrets(detail, store.instances(stack_id))
    return revision, Contents(detail.source, detail.parameters, secrets=secrets)


def _is_applied(detail: StackDetail) -> bool:
    return detail.source is not None and detail.source == detail.last_good
