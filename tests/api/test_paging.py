"""Pages of `GET /stacks`, in a project with more stacks than the state reads at once."""

import pytest

from stoker.model.instance import Status
from stoker.model.stack import Stack
from stoker.model.stack_writer import JournalEntry
from stoker.store import codec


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


def test_a_page_reads_only_its_own_stacks(service, api, monkeypatch):
    add_stacks(service, api, range(150))
    decoded, decode = [], codec.decode
    monkeypatch.setattr(codec, "decode", lambda *a: decoded.append(a[0]) or decode(*a))
    assert api.names("limit=2&marker=id-100") == ["s99", "s98"]
    assert 2 <= decoded.count(Stack) <= 4
