"""How a wait handle's signals are stored."""

import pytest
from sqlalchemy import Engine, event

from stoker.guests import receive, signals
from stoker.model.errors import Refused
from stoker.store import Store


@pytest.fixture
def store():
    store = Store("sqlite://")
    yield store
    store.close()


@pytest.fixture
def documents(store):
    documents = store.documents("project")
    open_handle(documents)
    return documents


def open_handle(documents, id="handle"):
    signals.open_handle(documents, id, id, signals.SignalFormat.NATIVE, {})


def data(documents, id="handle"):
    return [(key, signal["data"]) for key, signal in receive.metadata(documents, id).items()]


def counts(documents):
    return signals.counts(signals.find(documents, "handle").body)


def test_a_late_signal_costs_as_much_as_an_early_one(documents):
    written = []

    def executed(_connection, _cursor, _statement, parameters, _context, _many):
        written[-1] += sum(len(p) for p in parameters if isinstance(p, bytes | memoryview))

    event.listen(Engine, "after_cursor_execute", executed)
    try:
        for number in range(100):
            written.append(0)
            receive.signal(documents, "handle", {"data": str(7 ** (1000 + number))})
    finally:
        event.remove(Engine, "after_cursor_execute", executed)
    assert 0 < written[-1] < 1.5 * written[0]
    assert [id for id, _ in data(documents)] == [str(number) for number in range(1, 101)]


def test_a_repeated_id_replaces_its_signal_in_place(documents, monkeypatch):
    monkeypatch.setattr(signals, "MOST_SIGNALS", 2)
    receive.signal(documents, "handle", {"id": 2, "status": "FAILURE"})
    receive.signal(documents, "handle", {"data": "unnamed"})
    receive.signal(documents, "handle", {"id": "2", "data": "again"})
    with pytest.raises(Refused, match="at most 2 signals"):
        receive.signal(documents, "handle", {})
    assert data(documents) == [("2", "again"), ("3", "unnamed")]
    assert counts(documents) == {"SUCCESS": 2}


def test_signals_in_the_body_of_an_older_handle_are_kept(documents):
    body = signals.find(documents, "handle").body
    del body["counts"]
    body["received"] = 2
    body["signals"] = {
        "b": {"status": "SUCCESS", "reason": "", "data": "first", "serial": 1},
        "a": {"status": "FAILURE", "reason": "", "data": "second", "serial": 2},
    }
    documents.change(signals.KIND, "handle", lambda _: body)
    assert data(documents) == [("b", "first"), ("a", "second")]
    assert counts(documents) == {"SUCCESS": 1, "FAILURE": 1}
    receive.signal(documents, "handle", {"data": "third"})
    assert data(documents) == [("b", "first"), ("a", "second"), ("3", "third")]
    assert counts(documents) == {"SUCCESS": 2, "FAILURE": 1}


@pytest.mark.parametrize(
    "clear",
    [
        open_handle,
        lambda documents: signals.remove_condition(documents, "handle", "mark"),
        lambda documents: documents.delete(signals.KIND, "handle"),
    ],
    ids=["created again", "last condition deleted", "deleted"],
)
def test_clearing_a_handle_leaves_only_other_handles_signals(store, documents, clear):
    open_handle(documents, "other")
    for id in ("handle", "other"):
        receive.signal(documents, id, {"data": id})
    clear(documents)
    left = [each.owner for each in store.list_documents("project") if each.kind != signals.KIND]
    assert left == ["other"]
    assert data(documents, "other") == [("1", "other")]
