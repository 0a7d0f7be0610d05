"""Sorts, counts and searches stacks in SQL, so that a page of a listing decodes few records.

A body is searched as text, because PostgreSQL's JSON functions refuse some that users can store.
"""

import heapq
from collections.abc import Collection, Iterator, Sequence
from operator import itemgetter
from typing import Any

from sqlalchemy import ColumnElement, Executable, Row, String, func, or_, select, type_coerce

from stoker.model.stack import Event, Stack
from stoker.model.values import dumps
from stoker.store import codec
from stoker.store.database import Database
from stoker.store.tables import events, stacks

_FIRST_BATCH, _LARGEST_BATCH = 64, 4096

_Position = tuple[str, int]
"""A stack's name and sequence number."""


class StackSearch:
    """A `project_id` of None stands for every project."""

    def __init__(self, database: Database) -> None:
        self._database = database
        # Names sort as in Python, whatever the database's locale. `Key` would digest a long bound.
        name = type_coerce(stacks.c.name, String)
        self._name = name.collate("C") if database.backend == "postgresql" else name

    def by_name(
        self, project_id: str | None, *, deleted: bool, descending: bool, after: Stack | None
    ) -> Iterator[Stack]:
        """Reads only as far as the caller does. Stacks with one name are in order of creation."""
        start = None
        if after:
            marks = self._rows(select(stacks.c.sequence).where(stacks.c.id == after.id))
            start = (after.name, marks[0].sequence if marks else 0)
        query = select(stacks.c.sequence, stacks.c.body).where(*_among(project_id, deleted))
        # The column holds a long name as a digest, so those stacks are sorted here.
        is_digest = (self._name >= "#") & (self._name < "$")
        long_names = [
            (position, stack)
            for position, stack in map(_positioned, self._rows(query.where(is_digest)))
            if start is None or (position < start if descending else position > start)
        ]
        long_names.sort(key=itemgetter(0), reverse=descending)
        short_names = self._scan_names(query.where(~is_digest), start, descending)
        merged = heapq.merge(long_names, short_names, key=itemgetter(0), reverse=descending)
        return (stack for _, stack in merged)

    def count(
        self,
        project_id: str | None,
        region: str,
        *,
        deleted: bool,
        cloud: str,
        in_cloud: bool,
        without_tags: Collection[str],
    ) -> int:
        """Counts the stacks in the cloud with this name, or else those in any other."""
        body, field = stacks.c.body, f'"cloud":{dumps(cloud)}'
        # Unlike LIKE, `replace` is case-sensitive in every database.
        has_field = func.length(func.replace(body, field, "")) < func.length(body)
        tests = [*_among(project_id, deleted), stacks.c.region == region]
        tests.append(has_field if in_cloud else ~has_field)
        count = int(self._rows(select(func.count()).where(*tests))[0][0])
        if without_tags:
            mentions = or_(*(body.contains(dumps(tag), autoescape=True) for tag in without_tags))
            for row in self._rows(select(body).where(mentions, *tests)):
                count -= any(tag in without_tags for tag in codec.decode(Stack, row.body).tags)
        return count

    def last_path_of(self, project_id: str | None, physical_id: str) -> tuple[str, str] | None:
        """The root stack's ID and the path in the last event with this ID. No index covers it."""
        field = f'"physical_id":{dumps(physical_id)}'
        rows = self._rows(
            select(events.c.stack_id, events.c.body)
            .join(stacks, stacks.c.id == events.c.stack_id)
            .where(*_among(project_id, True), events.c.body.contains(field, autoescape=True))
            .order_by(events.c.sequence.desc())
            .limit(1)
        )
        for row in rows:
            # LIKE ignores case in some databases.
            if (event := codec.decode(Event, row.body)).physical_id == physical_id:
                return row.stack_id, event.path
        return None

    def _scan_names(
        self, query: Any, start: _Position | None, descending: bool
    ) -> Iterator[tuple[_Position, Stack]]:
        name, sequence, size = self._name, stacks.c.sequence, _FIRST_BATCH
        query = query.order_by(*(key.desc() if descending else key for key in (name, sequence)))
        while True:
            batch = query.limit(size)
            if start and descending:
                batch = batch.where(name <= start[0], (name < start[0]) | (sequence < start[1]))
            elif start:
                batch = batch.where(name >= start[0], (name > start[0]) | (sequence > start[1]))
            rows = self._rows(batch)
            yield from map(_positioned, rows)
            if len(rows) < size:
                return
            start, _ = _positioned(rows[-1])
            size = min(size * 4, _LARGEST_BATCH)

    def _rows(self, query: Executable) -> Sequence[Row[Any]]:
        return self._database.read(lambda connection: connection.execute(query).all())


def _among(project_id: str | None, deleted: bool) -> list[ColumnElement[bool]]:
    tests = [] if project_id is None else [stacks.c.project_id == project_id]
    return tests if deleted else [*tests, stacks.c.deleted_at.is_(None)]


def _positioned(row: Row[Any]) -> tuple[_Position, Stack]:
    stack = codec.decode(Stack, row.body)
    return (stack.name, row.sequence), stack
