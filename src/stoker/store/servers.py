"""What PostgreSQL and MariaDB need: versions, session settings, and which errors pass.

A pooler such as PgBouncer may give each transaction another PostgreSQL session, so nothing is
prepared or set outside a transaction there.
"""

import re
from contextlib import closing
from typing import Any

from sqlalchemy import Connection, exc

# A process that is frozen inside a transaction must lose its row locks before its lease ends.
_IDLE_SECONDS = 8
_BEGIN_ON_POSTGRESQL = (
    "BEGIN ISOLATION LEVEL READ COMMITTED; "
    f"SET LOCAL idle_in_transaction_session_timeout = '{_IDLE_SECONDS}s'"
)
_OLDEST_POSTGRESQL = 10
_OLDEST_MARIADB = (10, 6)  # The first with SKIP LOCKED, which renewing a lease needs.
VERSIONS_HINT = "Use PostgreSQL 10 or later, or MariaDB 10.6 or later. MySQL is not supported."

# Lost connections, a server that is stopping, starting or full, and deadlocks.
_TRANSIENT_SQLSTATES = ("08", "57P", "40", "25P03", "53300")
_TRANSIENT_MARIADB_CODES = {0, 1040, 1053, 1180, 1205, 1213, 1927, 2002, 2003, 2006, 2013}
# A standby, a read-only server, or a Galera node that is joining or has no quorum.
_NOT_PRIMARY_SQLSTATE = "25006"
_NOT_PRIMARY_MARIADB_CODES = {1047, 1290, 1792, 1836}
_MARIADB_SYNTAX_ERROR = 1064


class UnsupportedServer(Exception):
    pass


def start_session(backend: str, driver: Any) -> None:
    """Check a new connection's server, and apply the session's settings."""
    if backend == "postgresql":
        if driver.info.server_version < _OLDEST_POSTGRESQL * 10_000:
            version = driver.info.parameter_status("server_version")
            raise UnsupportedServer(f"PostgreSQL {version} is too old")
        return
    with closing(driver.cursor()) as cursor:
        # The version in the server's greeting may be a proxy's.
        cursor.execute("SELECT VERSION()")
        _check_mariadb_version(cursor.fetchone()[0])
        cursor.execute(f"SET time_zone = '+00:00', idle_transaction_timeout = {_IDLE_SECONDS}")
        if cursor.execute("SHOW VARIABLES WHERE variable_name = 'wsrep_on' AND value = 'ON'"):
            # On Galera, a read must see the commits that went through other nodes.
            cursor.execute("SET wsrep_sync_wait = 1")
    driver.commit()


def _check_mariadb_version(version: str) -> None:
    if "mariadb" not in version.lower():
        raise UnsupportedServer(f"the server is MySQL {version}, not MariaDB")
    numbers = re.findall(r"\d+", version.removeprefix("5.5.5-"))[:2]
    if tuple(map(int, numbers)) < _OLDEST_MARIADB:
        raise UnsupportedServer(f"version {version} is too old to hold a stack's lease")


def begin_on_postgresql(connection: Connection, *, writing: bool) -> None:
    # With autocommit, a read takes one round trip, and BEGIN shares one with its setting.
    driver: Any = connection.connection.driver_connection
    driver.autocommit = True
    if writing:
        connection.exec_driver_sql(_BEGIN_ON_POSTGRESQL)


def is_not_primary(cause: BaseException) -> bool:
    """Whether the server refuses work that a new connection may find another server for."""
    is_standby = getattr(cause, "sqlstate", None) == _NOT_PRIMARY_SQLSTATE
    return is_standby or mariadb_code(cause) in _NOT_PRIMARY_MARIADB_CODES


def is_transient(backend: str, error: exc.DBAPIError) -> bool:
    cause: Any = error.orig
    if error.connection_invalidated or is_not_primary(cause):
        return True
    if backend == "mariadb":
        return mariadb_code(cause) in _TRANSIENT_MARIADB_CODES
    if cause.sqlstate is None:
        return isinstance(error, exc.OperationalError)
    return bool(cause.sqlstate.startswith(_TRANSIENT_SQLSTATES))


def hint_for(cause: BaseException) -> str:
    if mariadb_code(cause) == _MARIADB_SYNTAX_ERROR:
        return VERSIONS_HINT
    if is_not_primary(cause) or "read-only" in str(cause):
        return "Point STOKER_STATE at the primary server, or at a Galera node that has a quorum."
    return "Check that the server is running and has room, and that STOKER_STATE is right."


def mariadb_code(cause: BaseException | None) -> int | None:
    return cause.args[0] if cause and cause.args and isinstance(cause.args[0], int) else None
