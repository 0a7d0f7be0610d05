"""Each state error names its cause and the next step, and shows no password."""

import sqlite3
import sys

import pytest

from stoker.model.errors import StackBusy, StateError
from stoker.store import Store
from tests.store.records import WEB, another_process, instance, write
from tests.support.databases import PASSWORD
from tests.support.ports import free_port


def refusal(url):
    with pytest.raises(StateError) as caught:
        Store(url)
    assert caught.value.hint
    return f"{caught.value.message} {caught.value.hint}"


@pytest.mark.parametrize(
    "url",
    [
        "state.db",
        "sqlite://state.db",
        "oracle://user:hunter2@127.0.0.1/db",
        "postgresql://user:hunter2@127.0.0.1:port/db",
        "postgresql://user:a@hunter2@127.0.0.1/db",
        "mariadb://user:hunter2@127.0.0.1",
    ],
)
def test_a_bad_url(url):
    said = refusal(url)
    assert "sqlite:////path" in said
    assert "hunter2" not in said


@pytest.mark.parametrize(("extra", "driver"), [("postgresql", "psycopg"), ("mariadb", "pymysql")])
def test_a_missing_driver(extra, driver, monkeypatch):
    monkeypatch.setitem(sys.modules, driver, None)
    assert f"stoker[{extra}]" in refusal(f"{extra}://user@127.0.0.1:{free_port()}/db")


def test_a_server_that_is_down_or_refuses(server):
    down = server.url("db").replace(str(server.port), str(free_port()))
    wrong_password = server.url(server.first_database).replace(PASSWORD, PASSWORD + "x")
    for url, cause in [
        (down, "refused"),
        (wrong_password, "user"),
        (server.url("absent"), '"absent"' if server.scheme == "postgresql" else "'absent'"),
        (server.url("db") + "?misspelt=1", "misspelt"),
    ]:
        said = refusal(url)
        assert cause in said
        assert PASSWORD not in said


def test_a_file_that_cannot_be_used(tmp_path):
    (tmp_path / "notes").write_text("not a database\n" * 100)
    assert "backup" in refusal(f"sqlite:///{tmp_path}/notes")
    assert (tmp_path / "notes").read_text() == "not a database\n" * 100
    assert "permissions" in refusal(f"sqlite:///{tmp_path}/notes/state.db")
    assert "permissions" in refusal(f"sqlite:///{tmp_path}")


@pytest.mark.parametrize("table", ["instances", "stacks"])
def test_a_damaged_record(open_store, table):
    write(store := open_store(), instances=[instance("a")])
    with sqlite3.connect(store.directory / "state.db") as connection:
        connection.execute(f"UPDATE {table} SET body = substr(body, 1, length(body) - 1)")
    connection.close()
    with pytest.raises(StateError, match="damaged"):
        store.instances(store.stacks()[0].id)


def test_a_full_disk_loses_nothing_that_was_committed(open_store):
    write(open_store(), instances=[instance("kept")])
    code = """
import os, resource
store = Store()
resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, 400_000))
try:
    write(store, instances=[instance("large", data={"x": os.urandom(900_000).hex()})])
except Exception as error:
    print(type(error).__name__, error.hint)
"""
    with another_process(code) as process:
        assert process.stdout.read().startswith("StateError The disk may be full")
    assert [record.path for record in open_store().instances("id")] == ["kept"]


def test_after_kill_9_the_stack_is_free_at_once_and_its_commits_are_kept(open_store):
    code = """
with Store().lock(*WEB) as writer:
    writer.commit(JournalEntry(STACK, instances=[instance("a")]))
    print(flush=True)
    input()
"""
    store = open_store()
    with another_process(code) as process:
        process.stdout.readline()
        with pytest.raises(StackBusy, match=f"pid {process.pid}"):
            write(store)
    with store.lock(*WEB):
        assert len(store.instances("id")) == 1
