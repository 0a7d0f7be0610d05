"""Index the stacks that are not deleted, so that deleted stacks do not slow down each request.

A scope's record also gains its digest, which an older Stoker cannot read.
"""

from alembic import op

revision = "0004"
down_revision = "0003"

_INDEXES = {
    "live_stacks_by_name": ["name", "project_id", "deleted_at"],
    "live_stacks_by_project": ["project_id", "deleted_at"],
}


def upgrade() -> None:
    for name, columns in _INDEXES.items():
        # MariaDB commits each statement, so an interrupted upgrade may have made the index.
        op.create_index(name, "stacks", columns, if_not_exists=True)
