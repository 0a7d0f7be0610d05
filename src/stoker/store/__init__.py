"""The state database, on SQLite, PostgreSQL or MariaDB. This is the only package with SQL."""

from stoker.store.store import Purged, Store

__all__ = ["Purged", "Store"]
