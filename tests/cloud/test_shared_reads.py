"""Shared reads: few requests, small replies, and the same answers as separate requests give."""

import asyncio
import random

import pytest

from stoker.model import errors
from tests.cloud.scripted import PORTS, SERVERS, VOLUMES, ScriptedTransport, neutron_error

PROJECT = [f"id{number}" for number in range(20_000)]


class Service(ScriptedTransport):
    """A collection that pages by marker. `filters` picks the values of a filter that count."""

    def __init__(self, collection, ids=PROJECT, filters=list, hidden=(), refusal=None):
        super().__init__(self.answer)
        self.collection, self.filters, self.hidden = collection, filters, hidden
        self.refusal = refusal
        self.objects = {id: {"id": id, "device_id": f"device of {id}"} for id in ids}
        self.listed = 0

    def answer(self, request):
        id, query = request.path.rpartition("/")[2], request.query
        if id not in ("ports", "detail"):
            if id not in self.objects:
                return 404, {"itemNotFound": {"message": f"Thing {id} could not be found."}}
            return 200, {self.collection.item_key: self.objects[id]}
        if self.refusal:
            return self.refusal
        rows = list(self.objects.values())
        for field in ("id", "device_id"):
            if values := set(self.filters(query.get(field, ()))):
                rows = [row for row in rows if row[field] in values]
        if "marker" in query:
            if query["marker"][0] not in self.objects:
                return 400, {"badRequest": {"message": "marker not found"}}
            rows = rows[rows.index(self.objects[query["marker"][0]]) + 1 :]
        rows = [row for row in rows if row["id"] not in self.hidden]
        limit = int(query.get("limit", [1000])[0])
        key, page = self.collection.list_key, rows[:limit]
        self.listed += len(page)
        full = len(page) == limit
        links = [{"rel": "next", "href": f"http://x/?marker={page[-1]['id']}"}] if full else []
        return 200, {key: page, f"{key}_links": links}

    def read(self, ask, keys):
        async def twice(cloud):
            with cloud.sharing_reads() as view:
                await asyncio.gather(*(ask(view, key) for key in keys))
                return await asyncio.gather(*(ask(view, key) for key in keys))

        return self.run(twice, ready_timeout=5)

    def check_gets(self, ids):
        found = self.read(lambda cloud, id: cloud.get(self.collection, id), ids)
        assert found == [self.objects.get(id) for id in ids]


def test_a_filter_finds_a_hundred_objects_in_each_request():
    service = Service(PORTS)
    service.check_gets(PROJECT[5000:5250])
    assert (len(service.sent), service.listed) == (3, 250)


@pytest.mark.parametrize("collection", [SERVERS, VOLUMES])
@pytest.mark.parametrize("start", [0, 9000, 19_900])
@pytest.mark.parametrize("size", [10, 100])
def test_without_a_filter_only_the_pages_around_the_stack_are_read(collection, start, size):
    ids = PROJECT[start : start + size]
    random.Random(1).shuffle(ids)
    service = Service(collection)
    service.check_gets(ids)
    assert len(service.sent) <= (1 if start == 0 else 10) and service.listed <= 8 * size + 100


def test_scattered_objects_cost_little_more_than_their_own_requests():
    service = Service(SERVERS)
    service.check_gets(PROJECT[500::1000])
    assert len(service.sent) <= 23 and service.listed <= 180


@pytest.mark.parametrize("collection", [PORTS, SERVERS])
@pytest.mark.parametrize(
    "flaw",
    [
        {"filters": lambda values: ()},
        {"filters": lambda values: values[-1:]},
        {"hidden": {"id301", "id305"}},
        {"refusal": neutron_error(403, "PolicyNotAuthorized", "disallowed by policy")},
        {"refusal": neutron_error(400, "HTTPBadRequest", "id is no valid filter")},
    ],
    ids=["ignores filters", "takes one value", "omits objects", "forbids", "refuses the filter"],
)
def test_a_flawed_listing_gives_no_wrong_answer(collection, flaw):
    service = Service(collection, **flaw)
    service.check_gets(["deleted", *PROJECT[300:310]])
    assert service.listed <= 200
    assert any(request.path.endswith("/deleted") for request in service.sent)


@pytest.mark.parametrize(("filters", "requests"), [(list, 2), (lambda values: values[-1:], 6)])
def test_listings_by_device_share_a_request(filters, requests):
    service = Service(PORTS, PROJECT[:50], filters)
    devices = ["portless", *(f"device of {id}" for id in PROJECT[:5])]
    found = service.read(lambda cloud, device: cloud.list(PORTS, {"device_id": device}), devices)
    assert found == [[], *([service.objects[id]] for id in PROJECT[:5])]
    assert len(service.sent) == requests


def test_a_service_that_is_down_is_an_error_and_not_an_empty_project():
    service = Service(PORTS, refusal=(503, b"Service Unavailable"))
    with pytest.raises(errors.NotReady):
        service.check_gets(PROJECT[:5])
