"""Stacks, instances and the journal, on SQLite, PostgreSQL or MariaDB. The only place with SQL."""

from stoker.store.store import Purged, Store

__all__ = ["Purged", "Store"]
