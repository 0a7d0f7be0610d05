"""Alembic's scripts. Revisions are numbered, so that their order can be told without Alembic."""
