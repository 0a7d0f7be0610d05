"""The data that a release stored opens in full in every later release.

Each folder holds examples/three-tier.yaml, brought up in the sandbox with `size=1`, its export, and
a saved plan for `size=2`. Never change a folder: add one when a format changes.
"""

import json
import shutil
from pathlib import Path

import alembic.command
import pytest
from alembic.config import Config
from click.testing import CliRunner
from sqlalchemy import insert, inspect, select

from stoker.cli.app import stoker as command_line
from stoker.sandbox import Sandbox
from stoker.store import schema, tables
from stoker.store.database import Database
from stoker.store.location import locate
from tests.support.databases import mariadb, postgresql  # noqa: F401


@pytest.fixture(params=sorted(folder.name for folder in Path(__file__).parent.glob("format-*")))
def stored(request, tmp_path, monkeypatch):
    folder = shutil.copytree(Path(__file__).parent / request.param, tmp_path / "stored")
    monkeypatch.setenv("STOKER_STATE", f"sqlite:///{folder}/state.db")
    return folder


def stoker(*words):
    result = CliRunner().invoke(command_line, [*map(str, words)], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def test_the_stack_is_unchanged_applies_its_saved_plan_and_is_deleted(stored):
    stoker("plan", "shop", "--existing", "--sandbox", "--exit-code")
    stoker("drift", "shop", "--sandbox", "--exit-code")
    stoker("up", "shop", "--plan", stored / "grow.plan", "--sandbox")
    assert len(json.loads(stoker("outputs", "shop", "servers"))) == 2
    stoker("down", "shop", "--sandbox", "--yes")
    sandbox = Sandbox(stored / "sandbox.db")
    assert sandbox.inventory() == {}
    sandbox.close()


def test_the_export_restores(stored, monkeypatch):
    before = stoker("resources", "shop", "--nested", "--json")
    monkeypatch.setenv("STOKER_STATE", f"sqlite:///{stored}/other.db")
    stoker("state", "restore", stored / "shop.export", "--key-file", stored / "state.db.key")
    assert stoker("resources", "shop", "--nested", "--json") == before


def test_the_saved_plan_is_shown(stored):
    assert "to create" in stoker("show", "--plan", stored / "grow.plan", "--format", "markdown")


def copy_to_server(file, url):
    """Give a new database the file's schema version and its rows."""
    source, target = Database(locate(f"sqlite:///{file}")), Database(locate(url))

    def copy(connection):
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(schema.MIGRATIONS))
        alembic.command.upgrade(config, source.read(schema.stored_version))
        for name in set(inspect(connection).get_table_names()) - {tables.version.name}:
            table = tables.metadata.tables[name]
            rows = source.read(lambda it, table=table: it.execute(select(table)).mappings().all())
            for row in rows:  # The server numbers the rows, so that its own counter advances.
                connection.execute(insert(table), {k: row[k] for k in row if k != "sequence"})

    target.write(copy)
    source.close()
    target.close()


@pytest.mark.parametrize("stored", ["format-1"], indirect=True)
@pytest.mark.parametrize(
    "server",
    [None, *(pytest.param(n, marks=pytest.mark.servers) for n in ("postgresql", "mariadb"))],
)
def test_the_present_inputs_become_revision_1(stored, server, request, monkeypatch):
    if server:
        url = request.getfixturevalue(server).new_database()
        copy_to_server(stored / "state.db", url)
        monkeypatch.setenv("STOKER_STATE", url)
        monkeypatch.setenv("STOKER_KEY_FILE", str(stored / "state.db.key"))
        shutil.copytree(stored, locate(url).directory, dirs_exist_ok=True)
    [first] = json.loads(stoker("history", "shop", "--json"))
    assert (first["revision"], first["result"], first["user"]) == (1, "COMPLETE", None)

    stoker("up", "shop", "--plan", stored / "grow.plan", "--sandbox")
    assert json.loads(stoker("history", "shop", "--json"))[0] == first
    assert "size: 1 → 2" in stoker("diff", "shop", 1, 2)
    stoker("rollback", "shop", "--to", 1, "--sandbox", "--yes", "--allow-data-loss")
    assert len(json.loads(stoker("outputs", "shop", "servers"))) == 1
