"""Nothing private is stored in clear, and the key is never lost or silently replaced."""

import base64
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from stoker.model.errors import StateError
from stoker.model.instance import Action
from stoker.model.stack import Message, Operation, StackDetail
from stoker.model.stack_writer import JournalEntry
from stoker.store import keyfile
from stoker.store.database import Database
from tests.store.records import STACK, WEB, another_process, instance, write

PRIVATE = {"password": "tell-nobody"}


def fill(store):
    write(
        store,
        detail=StackDetail(parameters=PRIVATE),
        operation=Operation("op", "id", Action.CREATE, 1, record=PRIVATE),
        instances=[instance("a", data=PRIVATE)],
    )
    store.send("id", Message("signal", PRIVATE))
    store.documents("project").put("config", "c", PRIVATE)


def assert_readable(store):
    with store.lock(*WEB) as writer:
        assert writer.inbox("id")[0].body == PRIVATE
    assert store.detail("id").parameters == store.operations("id")[0].record == PRIVATE
    assert store.instances("id")[0].data == store.document("config", "c").body == PRIVATE


def test_no_file_holds_a_private_value_or_is_open_to_others(open_store):
    store = open_store()
    fill(store)
    files = [path for path in store.directory.iterdir() if path.is_file()]
    assert {"state.db", "state.db.key"} <= {path.name for path in files}
    assert not any(b"tell-nobody" in path.read_bytes() for path in files)
    assert {path.stat().st_mode & 0o777 for path in files} == {0o600}


@pytest.mark.parametrize(
    ("content", "error_text"),
    [
        (None, "is missing"),
        (base64.b64encode(bytes(32)), "holds a different key"),
        (b"", "not a key file"),
        (b"\xff\xfe", "not a key file"),
    ],
)
def test_a_bad_key_is_reported_and_left_alone(open_store, content, error_text):
    fill(open_store())
    store = open_store()
    store.key_file.unlink()
    if content is not None:
        store.key_file.write_bytes(content)

    assert [stack.name for stack in store.stacks()] == ["web"]
    for use in (lambda: store.detail("id"), lambda: write(store), store.rotate_key):
        with pytest.raises(StateError, match=error_text) as caught:
            use()
        assert "STOKER_KEY_FILE" in caught.value.hint
    assert (store.key_file.read_bytes() if store.key_file.exists() else None) == content


def test_the_key_file_can_be_moved_and_saved_by_any_editor(open_store, tmp_path, monkeypatch):
    fill(first := open_store())
    key = first.key_file.read_text().strip()
    (tmp_path / "key").write_bytes(f"\ufeff# ours\r\n{key} \r\n\r\n".encode())
    first.key_file.unlink()
    monkeypatch.setenv("STOKER_KEY_FILE", str(tmp_path / "key"))
    assert_readable(open_store())


def test_racing_first_uses_agree_on_schema_and_key(url, open_store):
    def first_use(number):
        open_store(url).documents("project").put("config", str(number), PRIVATE)

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(first_use, range(6)))
    assert len(open_store(url).documents("project").list("config")) == 6


def test_after_rotation_only_the_new_key_opens_the_state(url, open_store):
    fill(store := open_store(url))
    with store.lock(*WEB) as running:
        open_store(url).rotate_key()
        running.commit(JournalEntry(STACK, instances=[instance("late", data=PRIVATE)]))
    assert_readable(store)
    new, old = store.key_file.read_text().split()

    store.key_file.write_text(old)
    with pytest.raises(StateError, match="different key"):
        open_store(url).detail("id")
    store.key_file.write_text(new)
    assert_readable(open_store(url))
    assert open_store(url).instances("id", path="late")[0].data == PRIVATE


@pytest.mark.parametrize("survived", range(6))
def test_a_rotation_can_be_cut_off_before_any_commit(open_store, monkeypatch, survived):
    fill(store := open_store())
    write_for_real, allowed = Database.write, iter(range(survived))

    def dying_write(database, work):
        def dying(connection):
            result = work(connection)
            if next(allowed, None) is None:
                raise KeyboardInterrupt
            return result

        return write_for_real(database, dying)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Database, "write", dying_write)
        store.rotate_key()
    assert_readable(open_store())


def test_rotating_one_database_does_not_lock_out_another(open_store, tmp_path, monkeypatch):
    monkeypatch.setenv("STOKER_KEY_FILE", str(tmp_path / "shared.key"))
    other = f"sqlite:///{tmp_path}/other.db"
    fill(open_store(other))
    open_store().rotate_key()
    assert len(keyfile.read(tmp_path / "shared.key")) == 2
    assert_readable(open_store(other))


def test_rotations_that_share_a_key_file_lose_no_key(tmp_path):
    with ThreadPoolExecutor(8) as pool:
        added = set(pool.map(keyfile.add_key, [tmp_path / "key"] * 16))
    assert set(keyfile.read(tmp_path / "key")) == added


def test_listing_stacks_loads_nothing_slow(open_store):
    fill(open_store())
    code = "import sys; Store().stacks(); print(*{name.split('.')[0] for name in sys.modules})"
    with another_process(code) as process:
        loaded = set(process.stdout.read().split())
    assert "sqlalchemy" in loaded
    assert not loaded & {"alembic", "cryptography", "psycopg", "pymysql"}


def test_memory_leaves_no_file(open_store):
    fill(store := open_store("sqlite://"))
    assert_readable(store)
    assert not os.path.exists(os.environ["XDG_DATA_HOME"])
