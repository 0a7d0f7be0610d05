"""Polling: few requests, little delay, and no wait that ends on a stale listing."""

import asyncio

import pytest

from stoker.model import errors
from stoker.model.activity import activity
from tests.cloud.scripted import PORTS, SERVERS, VOLUMES, RecordingActivity, ScriptedTransport


class Service(ScriptedTransport):
    """Objects named by when they become ACTIVE. `listed` is what listings show instead."""

    def __init__(self, collection, ready_at, listed=None):
        super().__init__(self.answer)
        self.collection, self.ready_at, self.listed = collection, ready_at, listed

    def show(self, id, time):
        status = "ACTIVE" if time >= self.ready_at[id] else "BUILD"
        return {"id": id, "status": status, "updated": "2001-01-01T00:00:00Z"}

    def answer(self, request):
        id = request.path.rpartition("/")[2]
        if id in ("ports", "detail"):
            ids = request.query.get("id", self.ready_at)
            items = [
                self.show(object_id, request.time)
                for object_id in ids
                if object_id in self.ready_at
            ]
            listed = items if self.listed is None else self.listed
            if isinstance(listed, tuple):
                return listed
            return 200, {self.collection.list_key: listed}
        if id not in self.ready_at:
            return 404, {"itemNotFound": {"message": f"Thing {id} could not be found."}}
        return 200, {self.collection.item_key: self.show(id, request.time)}

    @property
    def listings(self):
        return [request for request in self.sent if request.path.endswith(("ports", "detail"))]

    async def wait(self, cloud, id, after=0):
        """When the wait ended."""
        await asyncio.sleep(after)
        await cloud.watch(self.collection, id, active, "it")
        return asyncio.get_running_loop().time()

    def wait_for_all(self, ids=None):
        ids = ids or self.ready_at
        return self.run(lambda cloud: asyncio.gather(*(self.wait(cloud, id) for id in ids)))


def active(found):
    if found and found["status"] == "ERROR":
        raise errors.ResourceFailed("it broke")
    return found is None or found["status"] == "ACTIVE"


def objects(count, ready_at):
    return {f"id-{number}": ready_at for number in range(count)}


@pytest.mark.parametrize("count", [1, 10])
@pytest.mark.parametrize("seconds", [0, 1, 7, 45, 600])
def test_a_wait_is_late_by_a_tenth_at_most(count, seconds):
    service = Service(PORTS, objects(count, seconds))
    for ended in service.wait_for_all():
        assert seconds <= ended <= seconds * 1.1 + 0.35


def test_many_waiters_share_listings_and_read_their_object_once():
    service = Service(SERVERS, objects(200, 30))
    service.wait_for_all()
    assert len(service.sent) - len(service.listings) == 200
    assert len(service.listings) < 45
    assert service.listings[-1].query["changes-since"] == ["2001-01-01T00:00:00Z"]


def test_waiters_that_arrive_one_by_one_share_too():
    service = Service(SERVERS, {f"id-{number}": 20 + number / 10 for number in range(100)})
    service.run(
        lambda cloud: asyncio.gather(
            *(service.wait(cloud, id, after=at - 20) for id, at in service.ready_at.items())
        )
    )
    assert len(service.sent) < 400


def test_waiters_that_are_never_due_together_share_too():
    service = Service(SERVERS, objects(4, 60))
    starts = dict(zip(service.ready_at, (0, 13, 29, 47), strict=True))
    service.run(
        lambda cloud: asyncio.gather(*(service.wait(cloud, id, at) for id, at in starts.items()))
    )
    shared = [request for request in service.sent if 30 < request.time < 59]
    assert shared and all(request in service.listings for request in shared)


def test_neutron_is_asked_for_the_waiters_objects_only_in_short_urls():
    service = Service(PORTS, objects(1000, 0))
    service.wait_for_all(list(objects(250, 0)))
    assert sorted(len(request.query["id"]) for request in service.listings) == [50, 100, 100]


def test_a_project_too_big_to_list_is_not_listed_again_and_again():
    service = Service(VOLUMES, objects(3, 20), listed=[{"id": n} for n in range(1000)])
    assert max(service.wait_for_all()) < 23
    assert len(service.listings) == 1


def test_many_waiters_share_listings_after_one_was_too_large_for_a_few():
    service = Service(VOLUMES, objects(200, 20))
    service.listed = [{"id": n} for n in range(200)]

    async def crowd(cloud):
        first = [asyncio.create_task(service.wait(cloud, f"id-{n}")) for n in range(3)]
        await asyncio.sleep(1)
        service.listed = None
        await asyncio.gather(*first, *(service.wait(cloud, f"id-{n}") for n in range(3, 200)))

    service.run(crowd)
    assert len(service.sent) < 400


@pytest.mark.parametrize("status", ["ACTIVE", "ERROR", "DELETED", None])
def test_a_stale_listing_ends_no_wait(status):
    ready_at = objects(5, 10)
    listed = [{"id": id, "status": status} for id in ready_at if status]
    assert min(Service(SERVERS, ready_at, listed).wait_for_all()) >= 10


def test_a_listing_that_never_catches_up_only_delays():
    ready_at = objects(5, 1)
    listed = [{"id": id, "status": "BUILD"} for id in ready_at]
    assert max(Service(SERVERS, ready_at, listed).wait_for_all()) < 70


def test_an_object_that_is_gone_is_given_as_none():
    service = Service(SERVERS, {})
    assert service.run(lambda cloud: cloud.watch(SERVERS, "id-1", active, "it")) is None


def test_a_forbidden_listing_falls_back_on_reading_each_object():
    service = Service(VOLUMES, objects(5, 3), listed=(403, b""))
    assert max(service.wait_for_all()) < 4
    assert len(service.listings) == 1


def test_errors_reach_the_waiters_and_no_activity_is_charged_with_the_polling():
    async def wait(cloud, id, work):
        activity.set(work)
        await cloud.watch(PORTS, id, active, id)

    works = {id: RecordingActivity() for id in objects(5, 0)}
    waits = lambda cloud: (wait(cloud, *pair) for pair in works.items())  # noqa: E731
    results = ScriptedTransport((503, b"")).run(
        lambda c: asyncio.gather(*waits(c), return_exceptions=True)
    )
    assert {type(result) for result in results} == {errors.NotReady}
    assert all(work.notes == [f"waiting for {id}"] for id, work in works.items())


def test_an_exception_from_done_reaches_only_its_own_waiter():
    broken = ScriptedTransport((200, {"port": {"id": "a", "status": "ERROR"}}))
    with pytest.raises(errors.ResourceFailed):
        broken.run(lambda cloud: cloud.watch(PORTS, "a", active, "it"))


def test_cancelling_leaves_the_others_waiting_and_the_last_stops_the_polling():
    service = Service(PORTS, objects(6, 1e9) | {"soon": 5})

    async def use(cloud):
        *tasks, soon = (asyncio.create_task(service.wait(cloud, id)) for id in service.ready_at)
        await asyncio.sleep(2)
        tasks[0].cancel()
        assert await soon < 6
        for task in tasks:
            task.cancel()
        await asyncio.sleep(100)
        return len(asyncio.all_tasks())

    assert service.run(use) == 1
    assert service.sent[-1].time < 6
