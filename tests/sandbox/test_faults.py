"""Each fault does what its name says, and a schedule repeats from its seed."""

import pytest

from stoker.sandbox import Fault


def count_created(sandbox):
    return len(sandbox.inventory().get("network", ()))


@pytest.mark.parametrize(
    ("fault", "status", "count"),
    [
        (Fault.ERROR_BEFORE, 502, 0),
        (Fault.ERROR_AFTER, 502, 1),
        (Fault.BARE_404, 404, 0),
        (Fault.THROTTLED, 429, 0),
    ],
)
def test_a_fault_answers_once_in_html(net, sandbox, fault, status, count):
    sandbox.faults.inject(fault, method="POST", path="networks$", status=502, seconds=2)
    assert net.request("GET", "networks").status == 200
    reply = net.post("networks")
    assert (reply.status, reply.headers["content-type"], count_created(sandbox)) == (
        status,
        "text/html",
        count,
    )
    assert reply.headers.get("retry-after") == ("2" if status == 429 else None)
    assert net.post("networks").status == 201
    assert sandbox.requests.refused_writes == []


@pytest.mark.parametrize(
    ("fault", "error", "count"),
    [
        (Fault.REFUSED, ConnectionRefusedError, 0),
        (Fault.LOST_REPLY, ConnectionResetError, 1),
        (Fault.LATE, TimeoutError, 0),
    ],
)
def test_a_fault_breaks_the_connection(net, sandbox, fault, error, count):
    sandbox.faults.inject(fault, number=len(sandbox.requests) + 1)
    with pytest.raises(error):
        net.post("networks")
    assert count_created(sandbox) == count
    assert (sandbox.requests[-1].status, sandbox.requests[-1].fault) == (None, fault)


def test_late_requests_land_in_time_or_when_told(net, sandbox):
    for seconds in (10, 1000):
        sandbox.faults.inject(Fault.LATE, seconds=seconds)
        with pytest.raises(TimeoutError):
            net.post("networks")
    net.client.transport.sleep(11)
    assert count_created(sandbox) == 1
    sandbox.land_late_requests()
    net.client.transport.sleep(1000)
    assert count_created(sandbox) == 2


def test_an_expired_token_stays_expired(net, sandbox):
    sandbox.faults.inject(Fault.EXPIRED_TOKEN, skip=1)
    assert [net.request("GET", "networks").status for _ in range(3)] == [200, 401, 401]


def test_an_object_goes_to_error(net, sandbox):
    sandbox.faults.inject(Fault.ERROR_STATE, path="routers")
    assert [net.create("routers")["status"] for _ in range(2)] == ["ERROR", "ACTIVE"]


def test_a_stale_listing_shows_the_past_and_a_get_the_present(net, sandbox):
    sandbox.faults.inject(Fault.STALE_LISTING, service="network", times=float("inf"), seconds=5)
    old = net.create("networks", name="old", description="watched")
    net.client.transport.sleep(10)
    net.delete("networks", old)
    new = net.create("networks", name="new", description="watched")
    before = sandbox.inventory()
    assert [n["name"] for n in net.find("networks", "description=watched")] == ["old"]
    assert net.show("networks", new)["name"] == "new"
    assert sandbox.inventory() == before
    net.client.transport.sleep(6)
    assert [n["name"] for n in net.find("networks", "description=watched")] == ["new"]


def test_a_service_starts_late(net, sandbox):
    sandbox.faults.start_late("network", 30)
    assert [net.request("GET", "networks").status for _ in range(2)] == [404, 404]
    net.client.transport.sleep(30)
    assert net.request("GET", "networks").status == 200


def test_a_schedule_repeats_from_its_seed_and_stops(open_sandbox):
    def statuses(seed):
        net = open_sandbox(seed=seed)
        faults = net.client.transport.sandbox.faults
        faults.schedule({Fault.ERROR_BEFORE: 0.3, Fault.THROTTLED: 0.2})
        seen = [net.request("GET", "routers").status for _ in range(100)]
        faults.stop()
        assert {net.request("GET", "routers").status for _ in range(20)} == {200}
        return seen

    seen = statuses(1)
    assert set(seen) == {200, 429, 500, 502, 503, 504}
    assert seen == statuses(1) != statuses(2)
