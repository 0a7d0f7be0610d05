"""Real processes, and the failures they must survive. benchmarks/many_machines.py does more."""

import asyncio
import shlex
import signal
import ssl
import subprocess
from contextlib import suppress

import pytest

from tests.api.service import eventually
from tests.workers import stacks

pytestmark = [pytest.mark.servers, pytest.mark.timeout(600)]


def test_stacks_outlive_their_workers_and_temporal(fleet):
    fleet.start(services=1, workers=1)
    fleet.audit()
    [api], [first], seed = fleet.clients, fleet.workers, fleet.objects()

    def made():
        return {kind: count - seed[kind] for kind, count in fleet.objects().items()}

    def wait_with(worker):
        eventually(lambda: len(fleet.leases(worker)) == len(paths))
        eventually(lambda: all(stacks.is_waiting(api, each) for each in paths))

    paths = [api.begin(stacks.TEMPLATE, name) for name in ("early", "late", "cancelled")]
    early, late, cancelled = paths
    wait_with(first)

    # A frozen worker is replaced. On waking it finds a signal that it would have acted on.
    fleet.freeze(first)
    wait_with(second := fleet.add_worker())
    stacks.signal(api, paths.pop(0))
    api.settles(early, "CREATE_COMPLETE")
    written = fleet.writes_of(first)
    fleet.wake(first)
    eventually(lambda: first.log.read_text().count("handing a stack back") >= 3)
    assert min(written) > 0
    assert fleet.writes_of(first) == written

    # SIGTERM releases the leases, and does not leave them to expire.
    second.send_signal(signal.SIGTERM)
    assert (second.wait(120), fleet.unclaimed(second)) == (0, 0)
    wait_with(first)

    third = fleet.add_worker().says('"working"')
    first.kill()
    wait_with(third)

    # Requests are accepted while Temporal is down.
    fleet.temporal.end()
    stacks.cancel(api, cancelled)
    stacks.signal(api, late)
    api("DELETE", early, status=204)
    fleet.services[0].says("wait for Temporal")
    assert api.show(early)["stack_status"] == "DELETE_IN_PROGRESS"
    fleet.start_temporal()
    api.settles(early, "DELETE_COMPLETE")
    api.settles(late, "CREATE_COMPLETE")
    assert "cancelled" in api.settles(cancelled, "CREATE_FAILED")["stack_status_reason"]
    assert stacks.received_its_own_signal(api, late)
    eventually(fleet.is_idle)
    assert made() == stacks.objects_of(finished=1, cancelled=1)

    # The only process that knows of these jobs dies with Temporal. Its successor finds them.
    fleet.temporal.end()
    for each in paths:
        api("DELETE", each, status=204)
    fleet.services[0].end()
    fleet.start_temporal()
    fleet.add_service(api.url)
    eventually(fleet.is_idle)
    assert (fleet.states(), set(made().values())) == ({}, {0})

    fleet.temporal.end()
    third.send_signal(signal.SIGTERM)
    assert third.wait(120) == 0
    assert not fleet.bugs()


def test_a_worker_speaks_mutual_tls_and_explains_what_is_wrong(fleet, tmp_path):
    fleet.start(services=1, workers=0)
    authority = _certificate(tmp_path / "ca")
    leaf = _certificate(
        tmp_path / "leaf",
        f"-CA {authority} -CAkey {authority} -addext basicConstraints=CA:FALSE "
        "-addext subjectAltName=IP:127.0.0.1",
    )
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=authority)
    context.verify_mode = ssl.CERT_REQUIRED
    context.load_cert_chain(leaf)
    context.set_alpn_protocols(["h2"])

    async def pump(source, sink):
        with suppress(OSError):
            while data := await source.read(2**16):
                sink.write(data)
        sink.close()

    async def unwrap(reader, writer):
        with suppress(OSError):
            replies, requests = await asyncio.open_connection("127.0.0.1", fleet.temporal_port)
            await asyncio.gather(pump(reader, requests), pump(replies, writer))
        writer.close()

    def use(port):
        tls = [f"--temporal=127.0.0.1:{port}", f"--temporal-ca={authority}"]
        worker = fleet.add_worker(*tls, f"--temporal-cert={leaf}")
        fleet.clients[0].create(stacks.UNATTENDED)
        worker.end()

    async def behind_tls():
        async with await asyncio.start_server(unwrap, "127.0.0.1", 0, ssl=context) as server:
            await asyncio.to_thread(use, server.sockets[0].getsockname()[1])

    asyncio.run(behind_tls())

    lost = fleet.add_worker("--temporal-namespace=absent")
    unreadable = fleet.add_worker(f"--temporal-ca={tmp_path}/clouds.yaml")
    keyless = fleet.stoker("keyless", "worker", *fleet.options, STOKER_KEY_FILE=f"{tmp_path}/none")
    for process, words in (
        (lost, "no namespace"),
        (unreadable, "PEM files"),
        (keyless, "key file"),
    ):
        assert process.says(words).wait(60) == 1


def _certificate(path, options=""):
    """One PEM file, with its key."""
    new = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout -"
    command = shlex.split(f"{new} -subj /CN={path.name} {options}")
    path.write_bytes(subprocess.run(command, check=True, capture_output=True).stdout)
    return path
