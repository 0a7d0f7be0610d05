"""The schema. A record is one `body`; the other columns exist only to find and order it.

A change here needs a revision in `migrations/versions`, and `VERSION` set to it.
"""

from hashlib import blake2b
from typing import Any

from sqlalchemy import (
    BigInteger,
    Column,
    Dialect,
    Double,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    String,
    Table,
    Text,
    TypeDecorator,
)

VERSION = "0004"


def digest(text: str) -> str:
    return blake2b(text.encode(errors="surrogatepass"), digest_size=16).hexdigest()


def key(text: str | None) -> str | None:
    """The key column's value: short ASCII text unchanged, and any other text as a digest."""
    if not text:
        return text
    plain = len(text) <= 64 and text.isascii() and text.isprintable()
    return text if plain and text[0] != "#" and text[-1] != " " else "#" + digest(text)


class Key(TypeDecorator[str]):
    """Text of any length or alphabet, which every database can index and compares exactly."""

    impl = String(64).with_variant(String(64, collation="ascii_bin"), "mariadb")
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return key(value)


# MariaDB picks a column's type by its length, and stops at 64 KiB if none is given.
_LONGEST = 2**32 - 1
Sealed = LargeBinary(_LONGEST)
Clear = Text().with_variant(Text(_LONGEST), "mariadb")
Serial = BigInteger().with_variant(Integer(), "sqlite")

metadata = MetaData()


def _column(name: str, kind: Any = Key) -> Column[Any]:
    return Column(name, kind, nullable=False)


def _sequence() -> Column[int]:
    return Column("sequence", Serial, primary_key=True)


version = Table("stoker_version", metadata, Column("version_num", String(32), primary_key=True))

data_keys = Table(
    "data_keys",
    metadata,
    Column("number", Integer, primary_key=True, autoincrement=False),
    _column("wrapped", Sealed),
)

# At most one row, which names the Barbican secret that holds the state's key.
key_location = Table(
    "key_location",
    metadata,
    Column("number", Integer, primary_key=True, autoincrement=False),
    _column("body", Clear),
)

stacks = Table(
    "stacks",
    metadata,
    _sequence(),
    _column("id"),
    _column("name"),
    _column("project_id"),
    _column("region"),
    Column("deleted_at", Double),
    _column("body", Clear),
    Index("stacks_by_id", "id", unique=True),
    Index("stacks_by_name", "name"),
    Index("stacks_by_project", "project_id"),
    Index("live_stacks_by_name", "name", "project_id", "deleted_at"),
    Index("live_stacks_by_project", "project_id", "deleted_at"),
)

details = Table(
    "details",
    metadata,
    _sequence(),
    _column("stack_id"),
    _column("body", Sealed),
    Index("details_by_stack", "stack_id", unique=True),
)

instances = Table(
    "instances",
    metadata,
    _sequence(),
    _column("stack_id"),
    _column("uid"),
    _column("scope"),
    _column("path"),
    Column("physical_id", Key),
    _column("body", Sealed),
    Index("instances_by_uid", "stack_id", "uid", unique=True),
    Index("instances_by_scope", "stack_id", "scope"),
    Index("instances_by_physical_id", "physical_id"),
)

operations = Table(
    "operations",
    metadata,
    _sequence(),
    _column("stack_id"),
    _column("id"),
    _column("body", Sealed),
    Index("operations_by_id", "stack_id", "id", unique=True),
)

revisions = Table(
    "revisions",
    metadata,
    _sequence(),
    _column("stack_id"),
    _column("number", Integer),
    _column("body", Sealed),
    Index("revisions_by_number", "stack_id", "number", unique=True),
)

# The files, inputs and plans of a stack's revisions. Equal texts share a row.
revision_files = Table(
    "revision_files",
    metadata,
    _sequence(),
    _column("stack_id"),
    _column("digest"),
    _column("last_revision", Integer),
    _column("body", Sealed),
    Index("revision_files_by_digest", "stack_id", "digest", unique=True),
)

events = Table(
    "events",
    metadata,
    _sequence(),
    _column("stack_id"),
    _column("scope"),
    _column("path"),
    _column("time", Double),
    _column("body", Clear),
    Index("events_by_stack", "stack_id", "sequence"),
    sqlite_autoincrement=True,
)

messages = Table(
    "messages",
    metadata,
    _sequence(),
    _column("stack_id"),
    _column("token"),
    _column("body", Sealed),
    Index("messages_by_token", "stack_id", "token", unique=True),
    sqlite_autoincrement=True,
)

documents = Table(
    "documents",
    metadata,
    _sequence(),
    _column("kind"),
    _column("id"),
    _column("project_id"),
    _column("owner"),
    _column("body", Sealed),
    Index("documents_by_id", "kind", "id", "project_id", unique=True),
    Index("documents_by_owner", "project_id", "kind", "owner"),
)

# An index of the links in `details`, which is encrypted and so cannot be searched.
links = Table(
    "links",
    metadata,
    _sequence(),
    _column("stack_id"),
    _column("read_stack_id"),
    Index("links_by_stack", "stack_id", "read_stack_id", unique=True),
    Index("links_by_read_stack", "read_stack_id"),
)

leases = Table(
    "leases",
    metadata,
    Column("name", Key, primary_key=True),
    _column("epoch", BigInteger),
    _column("commits", BigInteger),
    _column("expires_at", Double),
    _column("token"),
    _column("runner", Clear),
)

SEALED = (details, instances, operations, messages, documents, revisions, revision_files)
OF_A_STACK = (details, links, instances, operations, messages, events, revisions, revision_files)
