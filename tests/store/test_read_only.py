import pytest

from stoker.model.errors import StateError
from stoker.store import Store
from stoker.store.read_only import open_read_only


def test_a_missing_state_reads_as_empty_and_is_not_created(tmp_path):
    assert open_read_only(f"sqlite:///{tmp_path}/new/state.db").stacks() == []
    assert list(tmp_path.iterdir()) == []


def test_writes_and_locks_are_refused(tmp_path):
    url = f"sqlite:///{tmp_path}/state.db"
    writable = Store(url)
    writable.documents("project").put("note", "1", {"text": "kept"})
    writable.close()
    store = open_read_only(url)
    assert store.document("note", "1").body == {"text": "kept"}
    with pytest.raises(StateError, match="only for reading"):
        store.documents("project").delete("note", "1")
    with pytest.raises(StateError, match="only for reading"):
        store.lock("project", "region", "name")
    store.close()
