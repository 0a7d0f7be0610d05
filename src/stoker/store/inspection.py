"""Describes a state without creating it, upgrading it or giving it a key."""

import os
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass

from stoker.store import schema, tables
from stoker.store.database import FILE_HINT, Database, unusable
from stoker.store.encryption import RecordCipher
from stoker.store.key_location import KeyVault
from stoker.store.location import Location


@dataclass(frozen=True, slots=True)
class DatabaseFacts:
    server_version: str | None
    """None for a file that does not exist yet."""
    schema_version: str | None
    """None if the tables have not been created yet."""

    @property
    def needs_upgrade(self) -> bool:
        return self.schema_version not in (None, tables.VERSION)


def inspect_database(location: Location) -> DatabaseFacts:
    """Raises `StateError` if Stoker could not use the database."""
    if location.file:
        nearest = next(it for it in (location.file, *location.file.parents) if os.path.exists(it))
        is_misplaced = nearest != location.file and not nearest.is_dir()
        if is_misplaced or not os.access(nearest, os.W_OK):
            raise unusable(location, f"{nearest} cannot be written to", FILE_HINT)
        if nearest != location.file:
            return DatabaseFacts(None, None)
    with closing(Database(location)) as database:
        server = database.read(lambda connection: connection.dialect.server_version_info)
        version = database.read(schema.stored_version)
    schema.refuse_if_newer(location, version)
    return DatabaseFacts(".".join(map(str, server or ())), version)


def opening_key(location: Location, vault: Callable[[], KeyVault]) -> str | None:
    """Where the key is, or None if the state has none. Raises `StateError` if it is wrong."""
    with closing(Database(location)) as database:
        cipher = RecordCipher(database, vault)
        if not cipher.has_key():
            return None
        cipher.unlock()
        return cipher.key_source
