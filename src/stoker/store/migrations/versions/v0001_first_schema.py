"""The first schema."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

KEY = sa.String(64).with_variant(sa.String(64, collation="ascii_bin"), "mariadb")
SEALED = sa.LargeBinary(2**32 - 1)
CLEAR = sa.Text().with_variant(sa.Text(2**32 - 1), "mariadb")
SERIAL = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def _required(kind: Any, *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name in names]


def _records(
    table: str, keys: list[str], *others: sa.Column[Any], body: Any = SEALED, **options: Any
) -> None:
    sequence = sa.Column("sequence", SERIAL, primary_key=True)
    columns = [sequence, *_required(KEY, *keys), *others, *_required(body, "body")]
    op.create_table(table, *columns, **options)


def upgrade() -> None:
    op.create_table(
        "data_keys",
        sa.Column("number", sa.Integer, primary_key=True, autoincrement=False),
        *_required(SEALED, "wrapped"),
    )
    op.create_table(
        "leases",
        sa.Column("name", KEY, primary_key=True),
        *_required(sa.BigInteger, "epoch", "commits"),
        *_required(sa.Double, "expires_at"),
        *_required(KEY, "token"),
        *_required(CLEAR, "runner"),
    )

    deleted_at = sa.Column("deleted_at", sa.Double)
    _records("stacks", ["id", "name", "project_id", "region"], deleted_at, body=CLEAR)
    op.create_index("stacks_by_id", "stacks", ["id"], unique=True)
    op.create_index("stacks_by_name", "stacks", ["name"])
    op.create_index("stacks_by_project", "stacks", ["project_id"])

    _records("details", ["stack_id"])
    op.create_index("details_by_stack", "details", ["stack_id"], unique=True)

    _records("instances", ["stack_id", "uid", "scope", "path"], sa.Column("physical_id", KEY))
    op.create_index("instances_by_uid", "instances", ["stack_id", "uid"], unique=True)
    op.create_index("instances_by_scope", "instances", ["stack_id", "scope"])
    op.create_index("instances_by_physical_id", "instances", ["physical_id"])

    _records("operations", ["stack_id", "id"])
    op.create_index("operations_by_id", "operations", ["stack_id", "id"], unique=True)

    time = sa.Column("time", sa.Double, nullable=False)
    _records("events", ["stack_id", "scope", "path"], time, body=CLEAR, sqlite_autoincrement=True)
    op.create_index("events_by_stack", "events", ["stack_id", "sequence"])

    _records("messages", ["stack_id", "token"], sqlite_autoincrement=True)
    op.create_index("messages_by_token", "messages", ["stack_id", "token"], unique=True)

    _records("documents", ["kind", "id", "project_id", "owner"])
    op.create_index("documents_by_id", "documents", ["kind", "id", "project_id"], unique=True)
    op.create_index("documents_by_owner", "documents", ["project_id", "kind", "owner"])
