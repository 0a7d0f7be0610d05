"""Creates or upgrades the schema. Alembic is slow to import, so only an upgrade loads it."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from sqlalchemy import Connection, exc, insert, inspect, select

from stoker.store import servers, tables
from stoker.store.database import Database, unusable
from stoker.store.location import Location

MIGRATIONS = Path(__file__).with_name("migrations")
_ADVISORY_LOCK = int.from_bytes(b"stoker")
_MARIADB_NOT_SUPPORTED = 1235


def prepare(database: Database) -> None:
    if database.location.in_memory:
        database.write(lambda connection: _create(connection, resuming=False))
    elif not database.read_only and database.read(stored_version) != tables.VERSION:
        database.write(lambda connection: _bring_up_to_date(database, connection))


def upgrade(connection: Connection) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(config, "head")


def stored_version(connection: Connection) -> str | None:
    if not inspect(connection).has_table(tables.version.name):
        return None
    version: str | None = connection.scalar(select(tables.version.c.version_num))
    return version


def refuse_if_newer(location: Location, version: str | None) -> None:
    if version and version > tables.VERSION:
        cause = f"its schema is version {version}, and this Stoker knows up to {tables.VERSION}"
        raise unusable(location, cause, "A newer Stoker wrote it. Upgrade Stoker.")


def _bring_up_to_date(database: Database, connection: Connection) -> None:
    with _schema_lock(database.backend, connection):
        version = stored_version(connection)
        refuse_if_newer(database.location, version)
        if version is None:
            _create(connection, resuming=True)
        elif version < tables.VERSION:
            upgrade(connection)
        connection.commit()


def _create(connection: Connection, *, resuming: bool) -> None:
    """MariaDB commits each statement, so a crash can leave part of the schema with no version."""
    tables.metadata.create_all(connection, checkfirst=resuming)
    if connection.dialect.name == "mariadb":
        for table in tables.metadata.sorted_tables:
            for index in table.indexes:
                index.create(connection, checkfirst=True)
    connection.execute(insert(tables.version), {"version_num": tables.VERSION})


@contextmanager
def _schema_lock(backend: str, connection: Connection) -> Iterator[None]:
    """Keep other processes out. On SQLite the write transaction already does."""
    if backend == "postgresql":
        connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_ADVISORY_LOCK})")
    if backend != "mariadb" or not _take_named_lock(connection):
        yield
        return
    try:
        yield
    finally:
        # A broken connection has given the lock up already.
        with suppress(exc.SQLAlchemyError):
            connection.exec_driver_sql("SELECT RELEASE_LOCK(MD5(DATABASE()))")


def _take_named_lock(connection: Connection) -> bool:
    """False where Galera refuses GET_LOCK. The loser of a race then fails, and can be run again."""
    try:
        while not connection.exec_driver_sql("SELECT GET_LOCK(MD5(DATABASE()), 60)").scalar():
            continue
    except exc.DBAPIError as error:
        if servers.mariadb_code(error.orig) != _MARIADB_NOT_SUPPORTED:
            raise
        return False
    return True
