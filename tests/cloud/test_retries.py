"""Retries, token renewal and concurrency limits."""

import asyncio
import logging

import pytest

from stoker.model import errors
from tests.cloud.scripted import (
    BARE_404,
    ID,
    PORTS,
    RecordingActivity,
    ScriptedTransport,
    neutron_error,
)

OK = (200, {"port": {"id": ID}})
EXPIRED = (401, b"")
NOT_CARRIED_OUT = [BARE_404, (429, b""), EXPIRED, ConnectionRefusedError()]
GATEWAY_ERRORS = [(status, b"") for status in (408, 500, 502, 503, 504, 520)]
UNSURE = [*GATEWAY_ERRORS, ConnectionResetError(), TimeoutError()]


def create(cloud):
    return cloud.request("network", "POST", "/ports", json={"port": {}})


def delete(cloud):
    return cloud.request("network", "DELETE", f"/ports/{ID}")


def many(count, request=create):
    return lambda cloud: asyncio.gather(*(request(cloud) for _ in range(count)))


@pytest.mark.parametrize("failure", NOT_CARRIED_OUT)
def test_a_create_that_was_not_carried_out_is_sent_again(failure):
    work = RecordingActivity()
    assert ScriptedTransport(failure, OK).run(create, work=work).status == 200
    assert work.notes.count("write") == 2
    assert "unanswered" not in work.notes


@pytest.mark.parametrize("failure", UNSURE)
def test_an_unsure_create_is_not_sent_again(failure):
    transport = ScriptedTransport(failure, OK)
    with pytest.raises(errors.Unsure):
        transport.run(create)
    assert len(transport.sent) == 1


@pytest.mark.parametrize("failure", UNSURE)
def test_an_unsure_read_is_retried_and_not_counted_as_a_write(failure):
    work = RecordingActivity()
    assert ScriptedTransport(failure, OK).run(lambda cloud: cloud.get(PORTS, ID), work=work) == {
        "id": ID
    }
    assert work.notes == ["waiting for Neutron at http://network/v2.0 to become ready", "retrying"]


def test_a_repeated_delete_reports_the_lost_reply_and_then_finds_the_object_gone():
    work = RecordingActivity()
    gone = neutron_error(404, "PortNotFound", f"Port {ID} could not be found.")
    with pytest.raises(errors.Gone):
        ScriptedTransport(TimeoutError(), gone).run(delete, work=work)
    assert work.notes[:2] == ["write", "unanswered"]


def test_a_write_stays_unsure_whatever_later_attempts_meet():
    with pytest.raises(errors.Unsure):
        ScriptedTransport(TimeoutError(), ConnectionRefusedError()).run(delete)


def test_a_run_that_may_not_write_sends_nothing_more():
    class Fenced(RecordingActivity):
        async def before_write(self):
            if self.notes:
                raise errors.LeaseLost("taken over")

    transport = ScriptedTransport(BARE_404, OK)
    with pytest.raises(errors.LeaseLost):
        transport.run(create, work=Fenced())
    assert len(transport.sent) == 1


def test_a_service_that_never_becomes_ready_is_named_after_the_ready_timeout():
    transport = ScriptedTransport(BARE_404)
    with pytest.raises(errors.NotReady, match=r"http://network/v2\.0 .* within 120 s") as caught:
        transport.run(delete)
    assert "may be starting" in caught.value.hint
    assert transport.sent[-1].time == pytest.approx(120, abs=0.5)
    assert len(transport.sent) < 40


def test_requests_with_an_expired_token_share_one_sign_in():
    transport = ScriptedTransport(
        lambda r: EXPIRED if r.headers["x-auth-token"] == "token-1" else OK
    )
    transport.run(many(40))
    assert len(transport.sign_ins) == 2


def test_a_changed_password_is_tried_once_so_the_account_is_not_locked():
    transport = ScriptedTransport(EXPIRED)

    async def use(cloud):
        transport.keystone = EXPIRED
        return await asyncio.gather(*(create(cloud) for _ in range(50)), return_exceptions=True)

    assert {type(result) for result in transport.run(use)} == {errors.AuthenticationFailed}
    assert len(transport.sign_ins) == 2


def test_a_fresh_token_that_is_refused_ends_the_request():
    transport = ScriptedTransport(EXPIRED)
    with pytest.raises(errors.AuthenticationFailed):
        transport.run(create)
    assert len(transport.sign_ins) == 2


def test_a_token_is_renewed_before_it_expires():
    async def use(cloud):
        await asyncio.sleep(3550)
        await create(cloud)

    transport = ScriptedTransport(OK)
    transport.run(use)
    assert [request.headers["x-auth-token"] for request in transport.sent] == ["token-2"]


def test_retry_after_holds_the_whole_queue_of_that_service_only():
    async def use(cloud):
        first = asyncio.create_task(create(cloud))
        await asyncio.sleep(1)
        await asyncio.gather(first, create(cloud), cloud.request("image", "GET", "/images"))

    transport = ScriptedTransport((429, b"", {"Retry-After": "7"}), OK)
    transport.run(use)
    assert [(request.path, int(request.time)) for request in transport.sent[1:]] == [
        ("/v2/images", 1),
        ("/v2.0/ports", 7),
        ("/v2.0/ports", 7),
    ]


def test_a_pause_longer_than_the_ready_timeout_fails_at_once():
    transport = ScriptedTransport((429, b"", {"Retry-After": "3600"}))
    with pytest.raises(errors.NotReady, match="pause of 3600 s"):
        transport.run(create)
    assert len(transport.sent) == 1


def test_a_rate_limit_fails_no_request_however_long_the_queue():
    served = {}

    def limited(request):
        second = int(request.time)
        served[second] = served.get(second, 0) + 1
        return OK if served[second] <= 2 else (429, b"", {"Retry-After": "1"})

    transport = ScriptedTransport(limited)
    transport.run(many(400))
    assert len(transport.sent) < 800


def serving(workers):
    """A service that takes 0.3 s for a request, and notes how many were waiting."""
    free, load = asyncio.Semaphore(workers), [0]

    async def answer(_):
        load.append(load[-1] + 1)
        async with free:
            await asyncio.sleep(0.3)
        load.append(load[-1] - 1)
        return OK

    return ScriptedTransport(answer), load


def test_a_small_cloud_is_not_flooded():
    transport, load = serving(workers=2)
    transport.run(many(2000))
    assert max(load) < 25


def test_a_service_that_shares_one_core_is_not_driven_to_a_proxys_timeout():
    running, durations = set(), []

    async def answer(request):
        running.add(id(request))
        left = 1.0
        while left > 0:
            await asyncio.sleep(0.25)
            left -= 0.25 / len(running)
        running.remove(id(request))
        durations.append(asyncio.get_running_loop().time() - request.time)
        return OK

    ScriptedTransport(answer).run(many(150))
    assert len(durations) == 150 and max(durations) < 20


def test_a_large_cloud_is_kept_busy():
    transport, _ = serving(workers=1000)
    transport.run(many(500))
    waves = {round(request.time, 1) for request in transport.sent}
    assert len(waves) == 4  # 16, 64, 256 and the rest.


def test_a_request_does_not_queue_behind_many_for_another_route():
    async def use(cloud):
        await asyncio.gather(many(100)(cloud), lone(cloud))

    async def lone(cloud):
        await asyncio.sleep(0.1)
        await cloud.request("network", "PUT", "/routers/r/add_router_interface")

    transport, _ = serving(workers=2)
    transport.run(use)
    assert [request.method for request in transport.sent].index("PUT") == 16


def test_cancelled_requests_release_their_slots():
    async def use(cloud):
        tasks = [asyncio.create_task(create(cloud)) for _ in range(100)]
        await asyncio.sleep(0.015)
        for task in tasks:
            task.cancel()
        async with asyncio.timeout(1):
            return await many(100)(cloud)

    assert len(ScriptedTransport(OK).run(use)) == 100


def test_requests_are_logged_without_secrets(caplog):
    caplog.set_level(logging.DEBUG, "stoker.cloud")
    query, body = {"temp_url_sig": "s3cret", "limit": 1}, {"password": "s3cret"}
    ScriptedTransport(OK).run(
        lambda cloud: cloud.request("network", "PUT", "/x", query=query, json=body)
    )
    assert "PUT http://network/v2.0/x?temp_url_sig=***&limit=1 -> 200" in caplog.text
    assert "s3cret" not in caplog.text
    assert "token-1" not in caplog.text


def test_a_failed_renewal_does_not_end_a_run_whose_token_still_works():
    async def use(cloud):
        transport.keystone = EXPIRED
        await asyncio.sleep(3550)
        await create(cloud)

    transport = ScriptedTransport(OK)
    transport.run(use)
    assert [request.headers["x-auth-token"] for request in transport.sent] == ["token-1"]


def test_neutron_having_no_segment_left_is_a_refusal():
    transport = ScriptedTransport(neutron_error(503, "NoNetworkAvailable", "Unable to create."))
    with pytest.raises(errors.QuotaExceeded, match="Unable to create") as caught:
        transport.run(create)
    assert "operator" in caught.value.hint
    assert len(transport.sent) == 1
