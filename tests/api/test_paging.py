"""Pages of stacks, events and software configs, and markers whose items are gone."""

import base64
import json
import time
import uuid

import pytest

from stoker.model.instance import Status
from stoker.model.stack import Stack
from stoker.model.stack_writer import JournalEntry
from stoker.store import codec
from tests.api.templates import INNER, NESTED, NETWORK, simple
from tests.support.databases import mariadb, postgresql  # noqa: F401
from tests.support.world import hot, resource

FILES = {"inner.yaml": json.dumps(INNER)}
REFUSED = (400, "HTTPBadRequest")


def add_stacks(service, api, numbers):
    """Every third stack has the tag `third`."""
    region, store = service.app.region, service.app.store
    with store.lock(api.project_id, region, "many") as writer:
        for number in numbers:
            stack = Stack(f"id-{number}", f"s{number}", api.project_id, region, created_at=number)
            stack.cloud, stack.status = "sandbox", Status.COMPLETE
            stack.tags = [] if number % 3 else ["third"]
            writer.commit(JournalEntry(stack, stack_changed=True))


@pytest.mark.parametrize(
    ("query", "numbers"),
    [
        ("", range(149, -1, -1)),
        ("sort_dir=asc", range(150)),
        ("sort_keys=creation_time&tags=third", range(0, 150, 3)),
        ("sort_keys=stack_name", sorted(range(150), key=str)),
        ("name=s7&name=s140", [140, 7]),
        ("name=s7", [7]),
    ],
)
def test_the_pages_hold_each_stack_once_and_in_order(service, api, query, numbers):
    add_stacks(service, api, range(150))
    pages = [api.get(f"/stacks?limit=40&with_count=true&{query}")]
    while "links" in pages[-1]:
        pages.append(api.get(pages[-1]["links"][0]["href"]))
    listed = [stack["stack_name"] for page in pages for stack in page["stacks"]]
    assert listed == [f"s{number}" for number in numbers]
    assert {page["count"] for page in pages} == {len(numbers)}


@pytest.mark.parametrize(
    "query", ["", "with_count=true", "show_nested=true", "sort_keys=stack_name&sort_dir=desc"]
)
def test_a_page_reads_only_its_own_stacks(service, api, monkeypatch, query):
    add_stacks(service, api, range(150))
    decoded, decode = [], codec.decode
    monkeypatch.setattr(codec, "decode", lambda *a: decoded.append(a[0]) or decode(*a))
    assert api.names(f"limit=2&marker=id-99&{query}") == ["s98", "s97"]
    assert 2 <= decoded.count(Stack) <= 4


def ids(api, query):
    return [stack["id"] for stack in api.get(f"/stacks?{query}")["stacks"]]


@pytest.mark.parametrize(
    "server",
    [None, *(pytest.param(n, marks=pytest.mark.servers) for n in ("postgresql", "mariadb"))],
)
def test_every_database_sorts_counts_and_finds_markers_alike(service, server, request, monkeypatch):
    if server:
        service.state = request.getfixturevalue(server).new_database()
        monkeypatch.setenv("STOKER_KEY", base64.urlsafe_b64encode(bytes(32)).decode())
    api = service.start(hidden_tags=frozenset({"hidden", "é_%"})).client()
    names = ["b", "B", "a_b", "a-b", "a.b", "ab", "a" * 70, "b" * 65, "a" * 64, "hidden", "b"]
    here = {"project_id": api.project_id, "region": service.app.region, "cloud": "sandbox"}
    odd = {"description": '\0 \ud800 "cloud":"sandbox"', "tags": ["Hidden"]}
    stacks = [Stack(f"id-{n}", name, **here, **odd) for n, name in enumerate(names)]
    unlisted = [
        {"tags": ["x", "hidden"]},
        {"tags": ["é_%"]},
        {"deleted_at": 1.0},
        {"cloud": "Sandbox", **odd},
        {"region": "other"},
        {"project_id": "other"},
    ]
    others = [Stack(f"other-{n}", "a", **here | fields) for n, fields in enumerate(unlisted)]
    with service.app.store.lock(api.project_id, service.app.region, "many") as writer:
        for stack in stacks + others:
            writer.commit(JournalEntry(stack, stack_changed=True))

    ordered = [stack.id for stack in sorted(stacks, key=lambda stack: stack.name)]
    for direction, expected in (("asc", ordered), ("desc", ordered[::-1])):
        query = f"sort_keys=stack_name&sort_dir={direction}"
        assert ids(api, query) == expected
        for place, id in enumerate(expected, 1):
            assert ids(api, f"{query}&marker={id}") == expected[place:]
    for query, more in (("", 0), ("show_hidden=true", 2), ("show_deleted=true", 1)):
        assert api.get(f"/stacks?with_count=true&limit=1&{query}")["count"] == len(names) + more

    stack = api.create(NESTED, files=FILES)
    marker = ids(api, "show_nested=true")[0]
    api.delete(stack)
    assert ids(api, f"show_nested=true&limit=1&marker={marker}") == [stacks[-1].id]
    for marker in ("%00", "%ED%A0%80", "%F0%9F%94%A5", "%5C", "_" * 26_000):
        assert api("GET", f"/stacks?marker={marker}").error == REFUSED


@pytest.mark.parametrize("direction", ["asc", "desc"])
@pytest.mark.parametrize("with_root", [False, True])
def test_paging_continues_after_a_deleted_nested_stack(service, api, direction, with_root):
    inner = resource("inner.yaml", word="w", pin="1")
    api.create(NESTED, "first", files=FILES)
    stack = api.create(hot(dict.fromkeys("abc", inner)), files=FILES)
    api.create(NESTED, "last", files=FILES)
    query, marker = f"show_nested=true&sort_dir={direction}", api.ids(stack)["b"]
    before = ids(api, query)
    if with_root:
        api.delete(stack)
    else:
        api.update(stack, hot(dict.fromkeys("ac", inner)), files=FILES)
    remaining = ids(api, query)
    rest = [id for id in before[before.index(marker) :] if id in remaining]
    assert marker not in remaining
    assert ids(api, f"{query}&marker={marker}") == rest
    assert api("GET", f"/stacks?{query}&marker={marker}&sort_keys=stack_name").error == REFUSED


@pytest.mark.parametrize("key", ["", "stack_name", "stack_status", "creation_time", "updated_time"])
@pytest.mark.parametrize("direction", ["asc", "desc"])
def test_any_nested_stack_can_end_a_page(api, key, direction):
    for name in "ba":
        api.create(NESTED, name, files=FILES)
    query = f"show_nested=true&sort_keys={key}&sort_dir={direction}"
    everything = ids(api, query)
    assert len(everything) == 8
    for place, id in enumerate(everything, 1):
        assert ids(api, f"{query}&marker={id}") == everything[place:]


def test_a_stack_whose_place_is_not_known_is_refused_as_a_marker(service, api):
    api.create(hot({}), "kept")
    stack = api.create(NESTED, files=FILES)
    nested, *_, root, _ = ids(api, "show_nested=true")
    api.delete(stack)
    for key in ("updated_time", "stack_status"):
        reply = api("GET", f"/stacks?marker={root}&sort_keys={key}&sort_dir=desc")
        assert (reply.error, key in reply.message) == (REFUSED, True)
    assert api.names(f"marker={root}&sort_keys=updated_time&sort_dir=desc&show_deleted=true") == [
        "kept"
    ]

    service.app.store.purge(time.time() + 1)
    for marker in (root, nested, uuid.uuid4(), "%25", "%00"):
        for query in ("", "show_nested=true", "sort_keys=stack_name"):
            reply = api("GET", f"/stacks?marker={marker}&{query}")
            assert reply.error == REFUSED
            assert reply.message.endswith("could not be found. List again without a marker.")


def test_only_a_stacks_exact_id_is_a_marker(api):
    stack = api.create(hot(NETWORK))
    for marker in (api.ids(stack)["net"], api.show(stack)["id"].upper()):
        reply = api("GET", f"/stacks?marker={marker}")
        assert reply.error == REFUSED
        assert "could not be found" in reply.message


def test_another_projects_stack_is_refused_as_a_marker(service, api):
    admin = service.client("lab-admin")
    admin.create(NESTED, files=FILES)
    for marker in ids(admin, "show_nested=true"):
        assert api("GET", f"/stacks?show_nested=true&marker={marker}").error == REFUSED


def test_a_marker_does_not_show_what_another_project_uses(service, api):
    listing = service.sandbox.call("network", "GET", "/v2.0/networks?name=public")
    network = listing["networks"][0]["id"]
    template = hot({"net": {"type": "OS::Neutron::Net", "external_id": network}})
    api.delete(api.create(template))
    before = api("GET", f"/stacks?marker={network}").status
    service.client("lab-admin").create(template)
    assert api("GET", f"/stacks?marker={network}").status == before


def test_a_purged_event_still_marks_its_place(service, api):
    stack = api.create(simple())
    marker, moment = api.events(stack)[1]["id"], time.time()
    api.update(stack, simple("two"))
    service.app.store.purge(moment)
    later = api.events(stack)
    assert later and marker not in [event["id"] for event in later]
    assert api.events(stack, f"sort_dir=asc&marker={marker}") == later
    assert api.events(stack, f"marker={marker}") == []
    assert api("GET", f"{stack}/events?sort_keys=resource_type&marker={marker}").error == REFUSED


def test_polling_by_name_continues_when_the_stack_is_created_again(api):
    old = api.create(simple(), "again")
    marker = api.events(old)[-1]["id"]
    api.delete(old)
    stack = api.create(simple(), "again")
    assert api.events(stack, f"sort_dir=asc&marker={marker}") == api.events(stack) != []
    assert api.events(stack, f"sort_dir=desc&marker={marker}") == []


def test_an_event_of_another_stack_is_refused_as_a_marker(service, api):
    admin = service.client("lab-admin")
    other_name = api.events(api.create(simple(), "other"))[0]["id"]
    other_project = admin.events(admin.create(simple(), "same"))[0]["id"]
    stack = api.create(simple(), "same")
    for marker in (other_name, other_project, "nonsense"):
        for direction in ("asc", "desc"):
            assert (
                api("GET", f"{stack}/events?sort_dir={direction}&marker={marker}").error == REFUSED
            )


def test_a_deleted_software_config_is_refused_as_a_marker(api):
    for name in "abc":
        api("POST", "/software_configs", {"name": name, "config": "x"}, 200)
    marker = api.get("/software_configs?limit=2")["software_configs"][-1]["id"]
    api("DELETE", f"/software_configs/{marker}", status=204)
    assert api("GET", f"/software_configs?limit=2&marker={marker}").error == REFUSED
