"""On a server: takeover, fencing, restarts and lost replies."""

import signal
import socket
import socketserver
import threading
import time
from contextlib import ExitStack, contextmanager, suppress

import pytest
from sqlalchemy import create_engine, text

from stoker.model.errors import StackBusy
from stoker.model.stack import Message
from stoker.model.stack_writer import JournalEntry
from stoker.store import lease
from stoker.store.location import locate
from tests.api.service import eventually
from tests.store.records import STACK, WEB, another_process, event, write
from tests.support.leases import wait_for_renewal


def test_a_frozen_runner_is_replaced_and_then_writes_nothing(server, open_store):
    code = """
import sys
from stoker.store import lease
lease.TERM = 5
with Store(sys.argv[1]).lock(*WEB) as writer:
    print(flush=True)
    input()
    for act in writer.verify, lambda: writer.commit(JournalEntry(STACK, events=[event()])):
        try:
            act()
        except Exception as error:
            print(type(error).__name__)
"""
    store = open_store(url := server.new_database())
    with another_process(code, url) as runner:
        runner.stdout.readline()
        wait_for_renewal(url)
        with pytest.raises(StackBusy, match=f"pid {runner.pid}"):
            write(store)
        runner.send_signal(signal.SIGSTOP)
        while True:
            with suppress(StackBusy), store.lock(*WEB) as writer:
                runner.send_signal(signal.SIGCONT)
                assert runner.communicate("\n")[0].split() == ["LeaseLost", "LeaseLost"]
                assert store.runner(*WEB)
                writer.commit(JournalEntry(STACK, events=[event("successor")]))
                break
            time.sleep(0.05)
    assert [event.path for event in store.events("id")] == ["successor"]


def test_a_locked_or_lost_lease_blocks_no_other_lease(server, open_store, monkeypatch):
    monkeypatch.setattr(lease, "TERM", 2.0)
    store = open_store(url := server.new_database())
    rival = create_engine(locate(url).url)
    with ExitStack() as held:
        held.callback(rival.dispose)
        writers = [held.enter_context(store.lock("p", "r", f"s{n}")) for n in range(30)]
        with rival.connect() as frozen:
            first, second = frozen.scalars(text("SELECT name FROM leases LIMIT 2"))
            frozen.execute(text("UPDATE leases SET token = 'x' WHERE name = :n"), {"n": first})
            frozen.commit()
            frozen.execute(text("SELECT * FROM leases WHERE name = :n FOR UPDATE"), {"n": second})
            time.sleep(2.2)  # From here on, only a lease that is being renewed is valid.
            stopped = ["Another runner has", "This run could"]
            eventually(lambda: sorted(filter(None, map(error_text, writers))) == stopped)
        eventually(lambda: len(list(filter(None, map(error_text, writers)))) == 1)


def error_text(writer):
    try:
        writer.verify()
    except lease.LeaseLost as error:
        return " ".join(error.message.split()[:3])
    return None


def test_each_runner_of_a_process_sees_only_its_own_messages(server, open_store):
    store = open_store(server.new_database())
    with store.lock(*WEB) as writer:
        assert not any(map(writer.may_have_messages, ["id", "other"]))
        store.send("id", Message("cancel"))
        eventually(lambda: writer.may_have_messages("id"))
        assert not writer.may_have_messages("other")
        writer.commit(
            JournalEntry(STACK, consumed=[message.sequence for message in writer.inbox("id")])
        )
        eventually(lambda: not writer.may_have_messages("id"))


def test_a_restart_loses_nothing(server, open_store, monkeypatch):
    monkeypatch.setattr(lease, "TERM", 0.5)
    store = open_store(server.new_database())
    with store.lock(*WEB) as writer:
        writer.commit(JournalEntry(STACK, events=[event("before")]))
        server.crash()
        time.sleep(0.5)
        try:
            with pytest.raises(lease.LeaseLost, match="could not renew"):
                writer.verify()
        finally:
            restart = threading.Thread(target=server.start)
            restart.start()
        writer.commit(JournalEntry(STACK, events=[event("during")]))
        restart.join()
    assert [event.path for event in store.events("id")] == ["before", "during"]


@contextmanager
def lossy_proxy(port, triggers):
    """For each trigger, hangs up once, instead of replying to the COMMIT that follows it."""

    class Relay(socketserver.BaseRequestHandler):
        losing = False

        def handle(self):
            with socket.create_connection(("127.0.0.1", port)) as upstream, suppress(OSError):
                threading.Thread(target=self.replies, args=[upstream], daemon=True).start()
                armed = False
                while data := self.request.recv(65536):
                    if triggers and triggers[0] in data:
                        armed = bool(triggers.pop(0))
                    self.losing = armed and b"COMMIT" in data
                    upstream.sendall(data)

        def replies(self, upstream):
            with suppress(OSError):
                while (data := upstream.recv(65536)) and not self.losing:
                    self.request.sendall(data)
                self.request.shutdown(socket.SHUT_RDWR)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay) as proxy:
        proxy.daemon_threads = True
        threading.Thread(target=proxy.serve_forever, args=[0.01], daemon=True).start()
        yield proxy.server_address[1]
        proxy.shutdown()


def test_a_commit_whose_reply_is_lost_takes_effect_once(server, open_store):
    triggers = [b"INTO leases", b"INTO events", b"INTO messages", b"UPDATE documents"]
    with lossy_proxy(server.port, triggers) as port:
        store = open_store(server.new_database().replace(str(server.port), str(port)))
        with store.lock(*WEB) as writer:
            writer.commit(JournalEntry(STACK, events=[event("once")]))
            writer.commit(JournalEntry(STACK, events=[event("next")]))
            store.send("id", Message("cancel"))
            assert len(writer.inbox("id")) == 1
        documents = store.documents("project")
        documents.put("signal", "s", {"count": 0})
        documents.change("signal", "s", lambda body: {"count": body["count"] + 1})

        assert triggers == []
        assert [event.path for event in store.events("id")] == ["once", "next"]
        assert documents.get("signal", "s").body == {"count": 1}
