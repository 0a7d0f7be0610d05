"""Connections, transactions and retries, and the differences between the three databases."""

import os
import sqlite3
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from importlib import import_module
from operator import itemgetter
from typing import Any, TypeVar

from sqlalchemy import (
    Connection,
    Dialect,
    Engine,
    Executable,
    StaticPool,
    Table,
    create_engine,
    event,
    exc,
)
from sqlalchemy.engine import ExceptionContext

from stoker.model.errors import StateError
from stoker.store import servers
from stoker.store.location import Location

T = TypeVar("T")
Row = dict[str, Any]

RETRY_SECONDS = 120.0
"""Seconds for which to keep retrying a server that has answered before."""

_SMALLEST_SQLITE_FILE = 512
_SQLITE_SETTINGS = (
    "PRAGMA journal_mode = WAL",
    "PRAGMA synchronous = FULL",
    "PRAGMA fullfsync = ON",
    # A service has many connections, and each keeps the pages that it has read. So keep 512 KiB,
    # but let a large transaction hold 16 MiB of changed pages before it spills them.
    "PRAGMA cache_size = -512",
    "PRAGMA cache_spill = 4000",
)
_CONNECT: dict[str, dict[str, Any]] = {
    "sqlite": {"isolation_level": None, "check_same_thread": False, "timeout": 60},
    "postgresql": {
        "connect_timeout": 10,
        "keepalives_idle": 10,
        "tcp_user_timeout": 30_000,
        "target_session_attrs": "read-write",  # A standby's data may be out of date.
    },
    "mariadb": {"connect_timeout": 10, "read_timeout": 120, "write_timeout": 120},
}


class Database:
    def __init__(self, location: Location, *, read_only: bool = False) -> None:
        self.location = location
        self.read_only = read_only
        self.backend = location.backend
        self._engine = _engine(location)
        self._answered = False
        self._upserts: dict[Table, Executable] = {}
        self._compiled: dict[Executable, Any] = {}
        # An in-memory database has one connection, so only one thread may use it at a time.
        self._mutex: AbstractContextManager[Any] = (
            threading.RLock() if location.in_memory else nullcontext()
        )

    def read(self, work: Callable[[Connection], T]) -> T:
        return self._run(work, writing=False, retry_seconds=RETRY_SECONDS)

    def write(self, work: Callable[[Connection], T], *, retry_seconds: float = RETRY_SECONDS) -> T:
        """Run `work` in a transaction. It may run again, even after a commit that took effect."""
        if self.read_only:
            raise read_only_error(self.location)
        return self._run(work, writing=True, retry_seconds=retry_seconds)

    def upsert(self, table: Table) -> Executable:
        """An insert that overwrites the row with the same unique key, keeping its `sequence`."""
        if table not in self._upserts:
            self._upserts[table] = _upsert(self.backend, table)
        return self._upserts[table]

    def execute_many(self, connection: Connection, statement: Any, rows: Sequence[Row]) -> None:
        """Skips SQLAlchemy's costly processing of each row, so pass keys through `tables.key`."""
        if statement not in self._compiled:
            self._compiled[statement] = statement.compile(
                dialect=connection.dialect, column_keys=list(rows[0]), for_executemany=True
            )
        compiled = self._compiled[statement]
        names = compiled.positiontup if compiled.positional else ()
        values = list(map(itemgetter(*names), rows) if names else rows)
        # With one name, `itemgetter` gives the value itself, and not a tuple.
        connection.exec_driver_sql(
            compiled.string, list(zip(values)) if len(names) == 1 else values
        )

    def insert_if_absent(self, connection: Connection, table: Table, row: Row) -> None:
        """If several processes race to add the row, the first wins and none fails."""
        insert = _insert(self.backend, table)
        if self.backend == "mariadb":
            unchanged = {column.name: column for column in table.primary_key}
            connection.execute(insert.on_duplicate_key_update(unchanged), row)
        else:
            connection.execute(insert.on_conflict_do_nothing(), row)

    def close(self) -> None:
        self._engine.dispose()

    def _run(self, work: Callable[[Connection], T], *, writing: bool, retry_seconds: float) -> T:
        give_up, pause = time.monotonic() + retry_seconds, 0.02
        while True:
            try:
                with self._mutex, self._engine.connect() as connection:
                    self._answered = True
                    if writing and self.backend == "sqlite":
                        connection.exec_driver_sql("BEGIN IMMEDIATE")
                    elif self.backend == "postgresql":
                        servers.begin_on_postgresql(connection, writing=writing)
                    result = work(connection)
                    if writing:
                        connection.commit()
                    return result
            except (exc.DBAPIError, exc.TimeoutError) as error:
                if not self._is_transient(error) or time.monotonic() + pause > give_up:
                    raise self._explain(getattr(error, "orig", error)) from None
            time.sleep(pause)
            pause = min(pause * 2, 0.5)

    def _is_transient(self, error: exc.DBAPIError | exc.TimeoutError) -> bool:
        if isinstance(error, exc.TimeoutError):
            return True
        cause: Any = error.orig
        if self.backend == "sqlite":
            # Switching a new file to WAL does not wait for other processes, as writes do.
            return bool(getattr(cause, "sqlite_errorcode", 0) & 0xFF == sqlite3.SQLITE_BUSY)
        return self._answered and servers.is_transient(self.backend, error)

    def _explain(self, cause: BaseException) -> StateError:
        message = str(cause.args[-1] if cause.args else cause).strip().partition("\n")[0][:300]
        if self.backend == "sqlite":
            return unusable(self.location, message, _sqlite_hint(cause))
        for password in (self.location.url.password, self.location.url.query.get("password")):
            if isinstance(password, str) and password:
                message = message.replace(password, "***")
        return unusable(self.location, message, servers.hint_for(cause))


def unusable(location: Location, cause: str | None, hint: str) -> StateError:
    return StateError(f"Cannot use the state at {location}: {cause}", hint=hint)


def read_only_error(location: Location) -> StateError:
    return StateError(f"The state at {location} was opened only for reading.")


_OPTION_HINT = "Check the options after the ? in STOKER_STATE."
FILE_HINT = "Check its permissions and the free space there, or set STOKER_STATE to another place."


def _sqlite_hint(cause: BaseException) -> str:
    match getattr(cause, "sqlite_errorcode", 0) & 0xFF:
        case sqlite3.SQLITE_FULL | sqlite3.SQLITE_IOERR:
            return "The disk may be full. Free some space and run the same command again."
        case sqlite3.SQLITE_CORRUPT | sqlite3.SQLITE_NOTADB:
            return "Restore the file from a backup, or set STOKER_STATE to the right one."
        case sqlite3.SQLITE_BUSY:
            return "Another program has kept it locked. Close that program and try again."
    return FILE_HINT


def _engine(location: Location) -> Engine:
    backend = location.backend
    options: dict[str, Any] = {"pool_size": 5, "max_overflow": 20}
    if location.in_memory:
        options = {"poolclass": StaticPool}
    elif location.file:
        _refuse_if_truncated(location)
        _make_private_file(location)
    else:
        # Overflow connections are closed after each use, which is costly for a server.
        options = {"pool_size": 12, "max_overflow": 4, "isolation_level": "READ COMMITTED"}
    arguments = {k: v for k, v in _CONNECT[backend].items() if k not in location.url.query}
    if backend == "postgresql":
        arguments["prepare_threshold"] = None  # Prepared statements do not survive a pooler.
    try:
        engine = create_engine(location.url, connect_args=arguments, **options)
    except ImportError:
        raise StateError(
            f"The driver for {backend} is not installed.",
            hint=f"Install it with: pip install 'stoker[{backend}]'",
        ) from None
    except (ValueError, exc.ArgumentError) as error:
        raise unusable(location, str(error), _OPTION_HINT) from None

    @event.listens_for(engine, "do_connect")
    def connect(dialect: Dialect, _record: object, args: Any, options: Any) -> Any:
        try:
            connection = dialect.connect(*args, **options)
        except (TypeError, ValueError, OSError) as error:
            raise unusable(location, str(error), _OPTION_HINT) from None
        try:
            _start_session(location, connection)
        except BaseException:
            connection.close()
            raise
        return connection

    @event.listens_for(engine, "handle_error")
    def leave_demoted_server(context: ExceptionContext) -> None:
        # This closes the whole pool, so that new connections can reach the new primary.
        if servers.is_not_primary(context.original_exception):
            context.is_disconnect = True

    return engine


def _start_session(location: Location, connection: Any) -> None:
    if location.backend == "sqlite":
        for statement in _SQLITE_SETTINGS:
            connection.execute(statement).close()
        return
    try:
        servers.start_session(location.backend, connection)
    except servers.UnsupportedServer as error:
        raise unusable(location, str(error), servers.VERSIONS_HINT) from None


def _refuse_if_truncated(location: Location) -> None:
    """SQLite would treat a truncated file as a new database, and delete its write-ahead log."""
    assert location.file
    # Both are created after the schema, so checking them first is safe during a new file's setup.
    was_used = any(os.path.exists(f"{location.file}{suffix}") for suffix in (".key", ".locks"))
    with suppress(OSError):
        if was_used and (size := location.file.stat().st_size) < _SMALLEST_SQLITE_FILE:
            raise unusable(
                location,
                f"the file is damaged: it has been in use, but now has {size} bytes",
                "Restore it from a backup. To start again with no stacks, delete it.",
            )


def _make_private_file(location: Location) -> None:
    assert location.file
    try:
        location.file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with suppress(FileExistsError):
            location.file.touch(mode=0o600, exist_ok=False)
    except OSError as error:
        raise unusable(location, error.strerror, FILE_HINT) from None


def _insert(backend: str, table: Table) -> Any:
    """The dialect's own insert. Only the dialect in use is imported."""
    dialect = "mysql" if backend == "mariadb" else backend
    return import_module(f"sqlalchemy.dialects.{dialect}").insert(table)


def _upsert(backend: str, table: Table) -> Any:
    unique = next(index for index in table.indexes if index.unique).columns.keys()
    rest = [column.name for column in table.columns if column.name not in (*unique, "sequence")]
    insert = _insert(backend, table)
    if backend == "mariadb":
        return insert.on_duplicate_key_update({name: insert.inserted[name] for name in rest})
    changes = {name: insert.excluded[name] for name in rest}
    return insert.on_conflict_do_update(index_elements=unique, set_=changes)
