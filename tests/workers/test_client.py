"""Reminders and API keys, against a real Temporal."""

import asyncio
from contextlib import closing
from types import SimpleNamespace

import pytest

pytest.importorskip("temporalio", reason="needs the extra: install stoker[temporal]")

from temporalio.client import Client
from temporalio.service import RPCError
from temporalio.worker import Worker

from stoker.model.assertion import Assertion
from stoker.model.diagnostics import Position
from stoker.model.errors import NotReady, Refused
from stoker.service.settings import ServiceSettings
from stoker.workers import activity
from stoker.workers.client import connect, load_api_key, load_tls
from stoker.workers.dispatcher import TemporalDispatcher
from stoker.workers.settings import TemporalSettings
from stoker.workers.workflow import StackWorkflow
from tests.api.service import eventually


def app_with(**settings):
    store = SimpleNamespace(is_shared=True, unlock=lambda: None)
    return SimpleNamespace(region="one", store=store, settings=ServiceSettings(**settings))


APP = app_with()


@pytest.fixture
def address(fleet):
    fleet.start_temporal()
    address = f"127.0.0.1:{fleet.temporal_port}"

    def answers():
        try:
            return asyncio.run(connect(TemporalSettings(address=address), False, None))
        except (NotReady, Refused):
            return False

    eventually(answers)
    return address


def history_of(address, stack_id):
    async def read():
        handle = (await Client.connect(address)).get_workflow_handle(f"stack-{stack_id}")
        try:
            return [e.WhichOneof("attributes") for e in (await handle.fetch_history()).events]
        except RPCError:
            return []

    return asyncio.run(read())


@pytest.mark.servers
def test_a_running_workflow_takes_a_reminder_and_a_new_job(address, caplog):
    with closing(TemporalDispatcher(TemporalSettings(address=address), APP)) as dispatcher:
        dispatcher.remind("a")
        before = eventually(lambda: history_of(address, "a"))
        dispatcher.remind("a")
        dispatcher.remind("b")
        eventually(lambda: history_of(address, "b"))
        dispatcher.dispatch("a")
        added = eventually(lambda: history_of(address, "a")[len(before) :])
    assert added == ["workflow_execution_signaled_event_attributes"]
    assert "could not be handed" not in caplog.text


@pytest.mark.servers
def test_a_worker_runs_no_stack_of_a_service_that_checks_more(address, caplog, monkeypatch):
    ran = []

    def thread(app, stack_id, on_finished):
        ran.append(stack_id)
        on_finished(True)

    monkeypatch.setattr(activity, "StackThread", thread)
    rule, other = (Assertion(text, Position("rules.yaml", 1, 1)) for text in ("true", "false"))
    services = {
        "same": app_with(rules=(rule,)),
        "none": APP,
        "other-rule": app_with(rules=(rule, other)),
        "type": app_with(restricted_types={"OS::Nova::Flavor": frozenset()}),
    }

    def offer(stack_id, app):
        with closing(TemporalDispatcher(TemporalSettings(address=address), app)) as dispatcher:
            dispatcher.dispatch(stack_id)
            ended = ["workflow_execution_completed_event_attributes"]
            eventually(lambda: history_of(address, stack_id)[-1:] == ended)

    async def work():
        activities = [activity.StackActivity(services["same"]).run_jobs]
        client = await Client.connect(address)
        async with Worker(
            client, task_queue="stoker-one", workflows=[StackWorkflow], activities=activities
        ):
            for stack_id, app in services.items():
                await asyncio.to_thread(offer, stack_id, app)
            assert ran == ["same", "none"]
            await asyncio.to_thread(offer, "type", APP)
            await asyncio.to_thread(eventually, lambda: "type" in ran)

    asyncio.run(work())
    assert caplog.text.count("that this worker lacks") == 2


@pytest.mark.servers
def test_an_api_key_is_given_to_the_client_and_needs_tls(address, tmp_path):
    (tmp_path / "key").write_bytes(b"\xef\xbb\xbfsesame\r\n")
    settings = TemporalSettings(address=address, api_key_file=tmp_path / "key")
    key = load_api_key(settings)
    assert asyncio.run(connect(settings, False, key)).api_key == "sesame"
    with pytest.raises(NotReady):
        asyncio.run(connect(settings, load_tls(settings), key))


@pytest.mark.parametrize("content", [None, b"", b"two\nlines", b"\xff\xfe"])
def test_a_file_without_an_api_key_is_refused(tmp_path, content):
    if content is not None:
        (tmp_path / "key").write_bytes(content)
    with pytest.raises(Refused, match=str(tmp_path)):
        load_api_key(TemporalSettings(address="unused", api_key_file=tmp_path / "key"))
