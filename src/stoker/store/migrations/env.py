"""Alembic runs this, on the connection that `schema.upgrade` hands it."""

from alembic import context

from stoker.store import tables

context.configure(
    connection=context.config.attributes["connection"], version_table=tables.version.name
)
with context.begin_transaction():
    context.run_migrations()
