"""Records are read back as they were written, on every database."""

import os
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, field, replace

import pytest

from stoker.model.errors import LeaseLost, StackBusy, StateError
from stoker.model.instance import Action, Intent, Phase, Status
from stoker.model.stack import (
    Message,
    Operation,
    OutputLink,
    ProjectInputs,
    Source,
    Stack,
    StackDetail,
)
from stoker.model.stack_writer import JournalEntry
from stoker.model.values import Secret, Unknown
from stoker.store import Purged, codec
from tests.store.records import STACK, WEB, event, instance, write


def test_every_record_comes_back_as_written(store):
    stack = replace(STACK, action=Action.UPDATE, tags=["a"], created_at=1_800_000_000.123456)
    port = instance(
        "web/port",
        properties={"key": Secret({"a": [1, True]}), "ip": Unknown("net", True)},
        intents={"": Intent("", "mark", {"k": None}, unanswered=1)},
        phase=Phase.RETIRED,
        physical_id="p1",
    )
    large = os.urandom(100_000).hex()
    detail = StackDetail(Source("t", {"t": large}, ["e"], {"p": 1}), parameters={"p": Secret(1)})
    operation = Operation("op", "id", Action.CREATE, 1.5, record={"only": ["port"]})
    write(store, stack, detail=detail, operation=operation, instances=[port])

    assert asdict(store.stack("id")) == asdict(stack)
    assert asdict(store.detail("id")) == asdict(detail)
    assert asdict(store.operations("id")[0]) == asdict(operation)
    [(stack_id, found)] = store.find_instances("p1")
    assert (stack_id, asdict(found)) == ("id", asdict(port))
    assert found.phase is Phase.RETIRED
    assert isinstance(found.intents[""], Intent)
    assert store.stack("other") is None
    assert store.detail("other").source is None


def test_a_stacks_readers_follow_its_stored_sources(store):
    links = {name: OutputLink("base", "base", name) for name in ("a", "b")}
    reading, plain = Source("t", {}, project=ProjectInputs(links=links)), Source("t", {})
    write(store, detail=StackDetail(plain, last_good=reading))
    assert [stack.id for stack in store.readers("base")] == ["id"]
    write(store, detail=StackDetail(plain, last_good=plain))
    assert store.readers("base") == []


def test_an_update_keeps_the_order_and_changes_no_other_record(store):
    first = Operation("z", "id", Action.CREATE, 1)
    write(store, instances=[instance(p) for p in ("z", "a/x", "a", "m")], operation=first)
    write(store, Stack("id2", "db", "project", "region"), instances=[instance("m")])
    write(store, operation=Operation("a", "id", Action.UPDATE, 1))
    moved = instance("a/z", uid="z", physical_id="new")
    write(store, instances=[moved], removed=["m"], operation=replace(first, status=Status.FAILED))

    assert [record.path for record in store.instances("id")] == ["a/z", "a/x", "a"]
    assert [record.path for record in store.instances("id", scope="")] == ["a"]
    assert [record.uid for record in store.instances("id", scope="a")] == ["z", "a/x"]
    assert [record.uid for record in store.instances("id", path="a/z")] == ["z"]
    assert len(store.instances("id2")) == 1
    assert [operation.status for operation in store.operations("id")] == [
        Status.IN_PROGRESS,
        Status.FAILED,
    ]
    assert [operation.id for operation in store.operations("id", limit=1)] == ["a"]


def test_names_are_exact_whatever_their_length_or_alphabet(store):
    long = "n" * 70_000
    names = ["web", "WEB", "web ", "wéb", "стек🔥", "a\0b", "\udcff", "%", "#", long, long + "2"]
    for number, name in enumerate(names):
        stack = Stack(str(number), name, "project", "region", reason=name)
        parts = [instance(f"{name}/x", physical_id=name) for name in names]
        write(store, stack, instances=parts, events=[event(name, reason=name) for name in names])
    for name in names:
        assert [stack.reason for stack in store.stacks(name=name)] == [name]
        assert [record.physical_id for record in store.instances("0", scope=name)] == [name]
        assert [event.reason for event in store.events("0", path=name)] == [name]


def test_stacks_are_filtered_and_oldest_first(store):
    write(store, Stack("c", "web", "one", "east", deleted_at=5.0))
    write(store, Stack("b", "web", "one", "west"))
    write(store, Stack("a", "db", "two", "east"))

    def ids(**filters):
        return "".join(stack.id for stack in store.stacks(**filters))

    assert (ids(), ids(deleted=True), ids(name="web")) == ("ba", "cba", "b")
    assert (ids(project_id="two"), ids(region="east", deleted=True)) == ("a", "ca")


def test_events_are_paged_and_filtered(store):
    nested = event("a", about_stack=True)
    write(store, events=[event(about_stack=True), event("a"), nested, event("a/x")])
    root, holder, inner, leaf = store.events("id")

    assert 0 < root.sequence < holder.sequence < inner.sequence < leaf.sequence
    assert store.events("id", after=holder.sequence, limit=1) == [inner]
    assert store.events("id", newest_first=True, limit=2) == [leaf, inner]
    assert store.events("id", scope="") == [root, holder]
    assert store.events("id", scope="a") == [inner, leaf]
    assert store.events("id", path="a") == [holder, inner]


def test_a_commit_is_all_or_nothing(store):
    with pytest.raises(StateError):
        write(store, instances=[instance("a")], events=[event(time=None)])
    assert (store.stacks(), store.instances("id")) == ([], [])


def test_messages_wait_until_consumed_and_numbers_are_not_reused(store):
    store.send("id", Message("cancel"))
    store.send("id", Message("signal", {"data": Secret("x")}))
    with store.lock(*WEB) as writer:
        cancel, signal = writer.inbox("id")
        assert (cancel.kind, signal.body) == ("cancel", {"data": Secret("x")})
        assert writer.inbox("other") == []
        writer.commit(JournalEntry(STACK, consumed=[signal.sequence]))
        store.send("id", Message("later"))
        kept, later = writer.inbox("id")
    assert kept == cancel
    assert later.sequence > signal.sequence


def test_one_runner_at_a_time(store):
    with store.lock(*WEB) as writer:
        writer.verify()
        assert f"pid {os.getpid()}" in store.runner(*WEB)
        with pytest.raises(StackBusy, match=f"web .* pid {os.getpid()}"), store.lock(*WEB):
            pass
        with store.lock("project", "region", "WEB"), store.lock("project", "west", "web"):
            pass
    assert store.runner(*WEB) is None
    with pytest.raises(LeaseLost):
        writer.commit(JournalEntry(STACK, events=[event()]))
    write(store)


def test_racing_threads_never_lock_a_stack_together(store):
    inside = []

    def contend(_):
        store.runner(*WEB)
        try:
            with store.lock(*WEB):
                inside.append(1)
                time.sleep(0.001)
                company = len(inside)
                inside.pop()
                return company
        except StackBusy:
            return 1

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(contend, range(100))) == {1}


def test_documents_belong_to_one_project(store):
    ours, theirs = store.documents("ours"), store.documents("theirs")
    first = ours.put("config", "z", {"v": 1}, owner="server")
    ours.put("config", "a", {})
    again = ours.put("config", "z", {"v": 2}, owner="server")
    assert theirs.change("config", "z", dict) is None
    theirs.delete("config", "z")

    assert (again.created_at, bool(again.updated_at)) == (first.created_at, True)
    assert [document.id for document in ours.list("config")] == ["z", "a"]
    assert ours.list("config", "server") == [again] == [store.document("config", "z")]
    assert (theirs.get("config", "z"), theirs.list("config")) == (None, [])
    ours.delete("config", "z")
    assert ours.get("config", "z") is None


def test_concurrent_changes_to_a_document_are_all_kept(store):
    documents = store.documents("project")
    documents.put("signal", "s", {"count": 0})
    with ThreadPoolExecutor(4) as pool:
        for _ in range(40):
            pool.submit(documents.change, "signal", "s", lambda body: {"count": body["count"] + 1})
    assert documents.get("signal", "s").body == {"count": 40}


def test_a_documents_parts_change_with_it_and_go_with_it(store):
    documents = store.documents("project")
    documents.put("signal", "s", {"count": 0})

    def add(body, parts):
        parts.put("total", (parts.get("total") or 0) + 1)
        parts.put(f"n\u00e9 {body['count']}", body["count"])
        return {"count": body["count"] + 1}

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: documents.change_with_parts("signal", "s", add), range(20)))
    with pytest.raises(ZeroDivisionError):
        documents.change_with_parts("signal", "s", lambda body, parts: (add(body, parts), 1 / 0))
    assert list(documents.parts("signal", "s").values()) == [20, *range(20)]
    documents.delete("signal", "s")
    assert store.list_documents("project") == []


def test_purge_keeps_what_is_alive_or_may_still_be_needed(store):
    recent = time.time() - 60
    write(store, instances=[instance("a")], events=[event(time=1.0), event(time=recent + 50)])
    write(store, Stack("old", "old", "p", "r", deleted_at=2.0), instances=[instance("tombstone")])
    write(
        store, Stack("new", "new", "p", "r", deleted_at=recent), instances=[instance("tombstone")]
    )

    assert store.purge(before=recent + 1) == Purged(stacks=1, events=1)
    assert [stack.id for stack in store.stacks(deleted=True)] == ["id", "new"]
    assert [len(store.instances(id)) for id in ("id", "old", "new")] == [1, 0, 1]
    assert [event.time for event in store.events("id")] == [recent + 50]


def test_a_record_survives_fields_being_added():
    @dataclass
    class Before:
        name: str

    @dataclass
    class After:
        name: str
        added: tuple[Intent, ...] = ()
        seen: set[str] = field(default_factory=set)

    assert codec.decode(After, codec.encode(Before("a"))) == After("a")
    full = After("a", (Intent("", "mark"),), {"x"})
    assert codec.decode(After, codec.encode(full)) == full
