"""The migrations and the tables agree, and each version of Stoker knows which it can read."""

import shutil

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import inspect, select, update

from stoker.model.errors import StateError
from stoker.store import schema, tables
from stoker.store.database import Database
from stoker.store.location import locate
from tests.store.records import write


@pytest.fixture
def database(url):
    database = Database(locate(url))
    yield database
    database.close()


def layout(connection):
    """As the database itself describes it."""
    inspector = inspect(connection)
    return {
        name: repr([inspector.get_columns(name), inspector.get_indexes(name)])
        for name in inspector.get_table_names()
        if name != tables.version.name
    }


def test_the_migrations_build_the_same_schema_as_the_tables(database):
    def differences(connection):
        options = {"version_table": tables.version.name, "compare_type": False}
        context = MigrationContext.configure(connection, opts=options)
        return compare_metadata(context, tables.metadata)

    database.write(schema.upgrade)
    assert (
        database.read(lambda connection: connection.scalar(select(tables.version)))
        == tables.VERSION
    )
    assert database.read(differences) == []
    migrated = database.read(layout)

    database.write(tables.metadata.drop_all)
    schema.prepare(database)
    assert database.read(layout) == migrated


def test_an_older_schema_is_migrated_with_its_data(
    url, database, open_store, tmp_path, monkeypatch
):
    write(open_store(url))
    scripts = shutil.copytree(schema.MIGRATIONS, tmp_path / "migrations")
    (scripts / "versions" / "next.py").write_text(
        f"revision, down_revision = '9999', {tables.VERSION!r}\n"
        "from alembic import op\n"
        "def upgrade(): op.create_index('added', 'stacks', ['region'])\n"
    )
    monkeypatch.setattr(schema, "MIGRATIONS", scripts)
    monkeypatch.setattr(tables, "VERSION", "9999")

    assert [stack.name for stack in open_store(url).stacks()] == ["web"]
    assert database.read(lambda connection: inspect(connection).has_index("stacks", "added"))
    assert database.read(lambda connection: connection.scalar(select(tables.version))) == "9999"


def test_a_newer_schema_is_refused(url, database, open_store):
    open_store(url)
    database.write(
        lambda connection: connection.execute(update(tables.version).values(version_num="9999"))
    )
    with pytest.raises(StateError, match="version 9999") as caught:
        open_store(url)
    assert "Upgrade Stoker" in caught.value.hint


def test_a_creation_that_was_cut_off_is_finished(url, database, open_store):
    database.write(tables.stacks.create)
    write(open_store(url))
    assert len(open_store(url).stacks()) == 1
