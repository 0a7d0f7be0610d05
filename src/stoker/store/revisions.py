"""Reads, writes and trims the revisions of stacks.

Each file's row has the number of the last revision that uses the file. Trimming removes only a
stack's earliest revisions, so that number tells whether a file is unused, with no need for a lock.
"""

from collections.abc import Collection, Iterator, Sequence
from itertools import takewhile

from sqlalchemy import Connection, Executable, delete, func, select

from stoker.model.revision import Revision, RevisionFile
from stoker.model.stack_writer import JournalEntry
from stoker.store.database import Database, Row, unusable
from stoker.store.encryption import RecordCipher
from stoker.store.tables import key, revision_files, revisions

_DIGESTS_PER_QUERY = 500


class SqlRevisions:
    def __init__(self, database: Database, cipher: RecordCipher) -> None:
        self._database = database
        self._cipher = cipher

    def of(self, stack_id: str) -> list[Revision]:
        """Oldest first."""
        return self._revisions(stack_id, None)[::-1]

    def last(self, stack_id: str) -> Revision | None:
        return next(iter(self._revisions(stack_id, 1)), None)

    def texts(self, stack_id: str, digests: Collection[str]) -> dict[str, str]:
        self._cipher.unlock()
        keyed = [keyed for digest in digests for keyed in self._cipher.keyed_digests(digest)]
        query = select(revision_files.c.body).where(revision_files.c.stack_id == stack_id)
        texts: dict[str, str] = {}
        for start in range(0, len(keyed), _DIGESTS_PER_QUERY):
            wanted = revision_files.c.digest.in_(keyed[start : start + _DIGESTS_PER_QUERY])
            texts |= {file.digest: file.text for file in self._files(query.where(wanted))}
        if any(digest not in texts for digest in digests):
            hint = "If `state purge` has not just removed that revision, restore a backup."
            raise unusable(self._database.location, "a file of a revision is missing", hint)
        return texts

    def files(self, stack_id: str) -> list[RevisionFile]:
        query = select(revision_files.c.body).where(revision_files.c.stack_id == stack_id)
        return self._files(query.order_by(revision_files.c.sequence))

    def batches(self, entry: JournalEntry) -> Iterator[tuple[Executable, Sequence[Row]]]:
        """The statements that store an entry's revisions, for the stack's writer to run."""
        stack_id, seal, upsert = key(entry.stack.id), self._cipher.seal, self._database.upsert
        rows = [
            {"stack_id": stack_id, "number": revision.number, "body": seal(revision)}
            for revision in entry.revisions
        ]
        yield upsert(revisions), rows
        shared = {"stack_id": stack_id, "last_revision": entry.revisions[-1].number}
        files = {self._cipher.keyed_digests(file.digest)[0]: file for file in entry.revision_files}
        rows = [{**shared, "digest": digest, "body": seal(file)} for digest, file in files.items()]
        yield upsert(revision_files), rows

    def trim(self, before: float) -> int:
        """Drop the revisions from before a time, and return how many there were.

        The last of them that was applied in full stays, with those after it, as a way back.
        """
        several = (
            select(revisions.c.stack_id).group_by(revisions.c.stack_id).having(func.count() > 1)
        )
        stack_ids = self._database.read(lambda connection: connection.scalars(several).all())
        dropped = 0
        for stack_id in stack_ids:
            if old := list(takewhile(lambda it: it.started_at <= before, self.of(stack_id))):
                first_kept = next((it for it in reversed(old) if it.applied), old[-1])
                self._drop_below(stack_id, first_kept.number)
                dropped += old.index(first_kept)
        return dropped

    def _drop_below(self, stack_id: str, number: int) -> None:
        def drop(connection: Connection) -> None:
            for column in (revisions.c.number, revision_files.c.last_revision):
                table = column.table
                connection.execute(
                    delete(table).where(table.c.stack_id == stack_id, column < number)
                )

        self._database.write(drop)

    def _revisions(self, stack_id: str, limit: int | None) -> list[Revision]:
        query = select(revisions.c.body).where(revisions.c.stack_id == stack_id)
        newest_first = query.order_by(revisions.c.number.desc()).limit(limit)
        return [self._cipher.open(Revision, body) for body in self._bodies(newest_first)]

    def _files(self, query: Executable) -> list[RevisionFile]:
        return [self._cipher.open(RevisionFile, body) for body in self._bodies(query)]

    def _bodies(self, query: Executable) -> Sequence[bytes]:
        return self._database.read(lambda connection: connection.scalars(query).all())
