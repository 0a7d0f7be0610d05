"""Opens a state for reading, without creating it, upgrading it or locking a stack."""

from collections.abc import Callable
from contextlib import AbstractContextManager, closing

from stoker.model.stack_writer import StackWriter
from stoker.store import schema
from stoker.store.database import Database, read_only_error
from stoker.store.key_location import KeyVault
from stoker.store.location import locate
from stoker.store.store import Store


class _ReadOnlyStore(Store):
    is_read_only = True

    def lock(self, project_id: str, region: str, name: str) -> AbstractContextManager[StackWriter]:  # type: ignore[override]
        raise read_only_error(self.location)


def open_read_only(url: str | None, vault: Callable[[], KeyVault] | None = None) -> Store:
    """An older schema is read as it is. A state that does not exist yet reads as empty."""
    location = locate(url)
    if not location.in_memory and (location.file is None or location.file.exists()):
        with closing(Database(location, read_only=True)) as database:
            version = database.read(schema.stored_version)
        schema.refuse_if_newer(location, version)
        if version:
            return _ReadOnlyStore(url, vault)
    empty = Store("sqlite://")
    empty.location = location  # The sandbox's file is found through the location.
    return empty
