"""Alembic's scripts. Revisions are numbered, so that their order is known without Alembic."""
