"""Searching the text of encrypted instances misses nothing, in every database."""

import pytest

from stoker.model.instance import Instance
from stoker.model.stack import Stack
from stoker.model.stack_writer import JournalEntry
from stoker.model.values import Secret
from stoker.store import codec
from stoker.store.contents import hashes_of

ID = "0123456789abcdef" * 2


def add(store, id, *instances, project="project", deleted_at=None):
    stack = Stack(id, id, project, "region", deleted_at=deleted_at)
    with store.lock(project, "region", "any") as writer:
        writer.commit(JournalEntry(stack, stack_changed=True, instances=list(instances)))


def instance(uid="uid", **fields):
    return Instance(uid, f"nested/{uid}", "type", "type", **fields)


def test_only_live_stacks_with_instances_are_listed(store):
    add(store, "older", instance("a"), instance("b"))
    add(store, "empty")
    add(store, "deleted", instance(), deleted_at=1.0)
    add(store, "newer", instance(), project="other")
    stacks = [codec.decode(Stack, record) for record in store.contents.stack_records()]
    assert [stack.id for stack in stacks] == ["older", "newer"]


def test_each_stack_has_the_hashes_of_its_own_strings(store):
    ends = ["", '"', "\\", '\\"', '"\\\\', "é\N{GRINNING FACE}", "\n\0"]
    strings = {f"stäck{n}": f"{n}{ID}{ends[n % len(ends)]}" for n in range(105)}
    for number, (id, string) in enumerate(strings.items()):
        places = [
            {"physical_id": string},
            {"properties": {"odd": 'a"b\\', "long": "x" * 9000, "id": string}},
            {"properties": {"list": Secret([{"id": string}])}},
            {"attempted": [{"id": Secret(string)}]},
        ]
        add(store, id, instance("first"), instance(**places[number % len(places)]))
    wanted = hashes_of(strings.values(), 32)
    found = store.contents.string_hashes(list(strings), 32)
    for string, hashes in zip(strings.values(), found, strict=True):
        (own,) = hashes_of([string], 32)
        assert wanted.intersection(hashes) == {own}


@pytest.mark.parametrize(
    "fields", [{"properties": {"name": Secret("x")}}, {"secret_external_id": True}]
)
def test_the_instances_with_secrets_are_those_of_the_projects_live_stacks(store, fields):
    add(store, "live", instance("plain"), instance("wanted", **fields))
    add(store, "deleted", instance(**fields), deleted_at=1.0)
    add(store, "foreign", instance(**fields), project="other")
    assert [each.uid for each in store.contents.with_secrets("project")] == ["wanted"]
