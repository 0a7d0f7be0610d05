"""The sandbox's SQLite file, which any number of processes may share.

Each request takes the write lock, reads other processes' changes, and commits its own.
"""

import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from stoker.sandbox.core.tables import Tables, freeze

FORMAT = 1
_APPLICATION_ID = int.from_bytes(b"StSb")
_LOCK_TIMEOUT = 60

# A deleted object stays as a row with no body, so that other processes see the deletion.
_SCHEMA = (
    "CREATE TABLE objects (kind TEXT NOT NULL, id TEXT NOT NULL, version INTEGER NOT NULL,"
    " body TEXT, UNIQUE (kind, id))",
    "CREATE INDEX objects_by_version ON objects (version)",
    f"PRAGMA application_id = {_APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT}",
)
_WRITE = (
    "INSERT INTO objects VALUES (?, ?, ?, ?)"
    " ON CONFLICT (kind, id) DO UPDATE SET version = excluded.version, body = excluded.body"
)
_START_AGAIN = "Move it away to start again with an empty sandbox."


class SandboxFileError(Exception):
    """The sandbox's file cannot be used. The message gives the cause and the next step."""


class SandboxFile:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._version = 0
        with self._translate_errors():
            path.parent.mkdir(parents=True, exist_ok=True)
            if not path.exists():
                os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
            self._db = sqlite3.connect(
                path, timeout=_LOCK_TIMEOUT, isolation_level=None, check_same_thread=False
            )
            try:
                self._prepare()
            except BaseException:
                self._db.close()
                raise

    def close(self) -> None:
        self._db.close()

    @contextmanager
    def transaction(self, tables: Tables) -> Iterator[None]:
        with self._translate_errors():
            self._db.execute("BEGIN IMMEDIATE")
        try:
            with self._translate_errors():
                self._read(tables)
            yield
            with self._translate_errors():
                self._write(tables)
        finally:
            self._db.rollback()

    def _prepare(self) -> None:
        with self._db:
            self._db.execute("BEGIN IMMEDIATE")
            if not self._value("SELECT count(*) FROM sqlite_master"):
                for statement in _SCHEMA:
                    self._db.execute(statement)
            if self._value("PRAGMA application_id") != _APPLICATION_ID:
                raise SandboxFileError(f"{self._path} is not a sandbox file. Name another path.")
            if (file_format := self._value("PRAGMA user_version")) > FORMAT:
                raise SandboxFileError(
                    f"The sandbox file {self._path} has format {file_format}, and this Stoker reads"
                    f" format {FORMAT}. Upgrade Stoker, or move the file away."
                )
        self._use_write_ahead_log()
        self._db.execute("PRAGMA synchronous = NORMAL")

    def _use_write_ahead_log(self) -> None:
        try:
            self._db.execute("PRAGMA journal_mode = WAL")
        except sqlite3.OperationalError as error:
            # SQLite does not wait for this lock. The default journal mode also works, but slower.
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise

    def _value(self, query: str) -> int:
        return int(self._db.execute(query).fetchone()[0])

    def _read(self, tables: Tables) -> None:
        query = "SELECT rowid, kind, id, version, body FROM objects WHERE version > ?"
        latest = self._version
        for _, kind, id, version, body in sorted(self._db.execute(query, (self._version,))):
            tables[kind].restore(id, freeze(json.loads(body)) if body else None)
            latest = max(latest, version)
        self._version = latest

    def _write(self, tables: Tables) -> None:
        if not tables.changes:
            return
        version = self._version + 1
        for kind, id in dict.fromkeys((change.kind, change.id) for change in tables.changes):
            row = tables[kind].get(id)
            self._db.execute(_WRITE, (kind, id, version, row and json.dumps(row)))
        self._db.commit()
        self._version = version

    @contextmanager
    def _translate_errors(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.OperationalError) as error:
            raise SandboxFileError(
                f"Cannot use the sandbox file {self._path}: {error}."
                " Check its permissions and the free space on its disk."
            ) from error
        except (sqlite3.DatabaseError, json.JSONDecodeError) as error:
            raise SandboxFileError(
                f"The sandbox file {self._path} is damaged: {error}. {_START_AGAIN}"
            ) from error
