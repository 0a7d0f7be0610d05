"""Records have new fields, such as a stack's mark. No table changes.

Version 0.1.0 silently drops the fields that it does not know. The higher schema version makes it
refuse the database instead.
"""

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    """Alembic records the new version."""
