"""Reminders and API keys, against a real Temporal."""

import asyncio
from contextlib import closing
from types import SimpleNamespace

import pytest

pytest.importorskip("temporalio", reason="needs the extra: install stoker[temporal]")

from temporalio.client import Client
from temporalio.service import RPCError

from stoker.model.errors import NotReady, Refused
from stoker.workers.client import connect, load_api_key, load_tls
from stoker.workers.dispatcher import TemporalDispatcher
from stoker.workers.settings import TemporalSettings
from tests.api.service import eventually

APP = SimpleNamespace(region="one", store=SimpleNamespace(is_shared=True, unlock=lambda: None))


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
