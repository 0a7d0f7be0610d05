"""A runner that has lost its lease can write no document and send no request."""

import asyncio
from contextlib import closing

import pytest

from stoker.cloud import http_transport
from stoker.model.errors import LeaseLost
from stoker.sandbox import Sandbox, server
from stoker.store import Store


@pytest.mark.servers
def test_a_replaced_runner_changes_no_document(postgresql):
    import psycopg

    state = postgresql.new_database()
    with closing(Store(state)) as store:
        store.initialize()
    with closing(Store(state)) as store, store.lock("project", "region", "demo") as writer:
        documents = store.documents("project", fenced_by=writer)
        documents.put("note", "one", {"by": "holder"})
        with psycopg.connect(state) as database:
            database.execute("UPDATE leases SET epoch = epoch + 1")
        for write in (
            lambda: documents.put("note", "one", {}),
            lambda: documents.change("note", "one", lambda body: {}),
            lambda: documents.delete("note", "one"),
        ):
            with pytest.raises(LeaseLost):
                write()
        assert documents.get("note", "one").body == {"by": "holder"}


def test_no_request_is_sent_after_the_lease_has_expired():
    async def main():
        sandbox, allowed = Sandbox(), [True]
        transport = http_transport(may_send=lambda: allowed[0])
        async with server.serve(sandbox) as url:
            await transport.send("POST", url, {}, b"first")
            allowed[0] = False
            for _connection in ("kept", "new"):
                with pytest.raises(OSError):
                    await transport.send("POST", url, {}, b"late")
            allowed[0] = True
            await transport.send("POST", url, {}, b"last")
            await transport.close()
        return [each.body for each in sandbox.requests]

    assert asyncio.run(main()) == [b"first", b"last"]
