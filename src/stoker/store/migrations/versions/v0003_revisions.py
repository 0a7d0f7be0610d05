"""Adds the tables for revisions, for links between stacks, and for a key that is kept in Barbican.

A migration has no key, so it cannot read a stack's inputs. `store/revisions.py` gives an older
stack its first revision.
"""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

KEY = sa.String(64).with_variant(sa.String(64, collation="ascii_bin"), "mariadb")
SEALED = sa.LargeBinary(2**32 - 1)
CLEAR = sa.Text().with_variant(sa.Text(2**32 - 1), "mariadb")
SERIAL = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


# MariaDB commits each statement, so an interrupted upgrade must be able to run again.
def _table(name: str, *columns: sa.Column[Any]) -> None:
    op.create_table(name, *columns, if_not_exists=True)


def _index(name: str, table: str, columns: list[str], *, unique: bool = False) -> None:
    op.create_index(name, table, columns, unique=unique, if_not_exists=True)


def _sequence() -> sa.Column[Any]:
    return sa.Column("sequence", SERIAL, primary_key=True)


def _column(name: str, kind: Any = KEY) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=False)


def upgrade() -> None:
    number = sa.Column("number", sa.Integer, primary_key=True, autoincrement=False)
    _table("key_location", number, _column("body", CLEAR))

    _table(
        "revisions",
        _sequence(),
        _column("stack_id"),
        _column("number", sa.Integer),
        _column("body", SEALED),
    )
    _index("revisions_by_number", "revisions", ["stack_id", "number"], unique=True)

    _table(
        "revision_files",
        _sequence(),
        _column("stack_id"),
        _column("digest"),
        _column("last_revision", sa.Integer),
        _column("body", SEALED),
    )
    _index("revision_files_by_digest", "revision_files", ["stack_id", "digest"], unique=True)

    _table("links", _sequence(), _column("stack_id"), _column("read_stack_id"))
    _index("links_by_stack", "links", ["stack_id", "read_stack_id"], unique=True)
    _index("links_by_read_stack", "links", ["read_stack_id"])
