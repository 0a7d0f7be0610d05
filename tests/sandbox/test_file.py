"""The sandbox's file: durable, shared between processes, and refused clearly when unusable."""

import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from stoker.sandbox import Sandbox, SandboxFileError
from tests.support.neutron import Neutron
from tests.support.rest import Client

MAKE_PORTS_AND_DIE = """
import os, signal, sys
from stoker.sandbox import Sandbox
sandbox = Sandbox(sys.argv[1], seed=7)
(private,) = sandbox.call("network", "GET", "/v2.0/networks?name=private")["networks"]
for _ in range(100):
    sandbox.call("network", "POST", "/v2.0/ports", {"port": {"network_id": private["id"]}})
os.kill(os.getpid(), signal.SIGKILL)
"""


@pytest.fixture
def path(tmp_path):
    return tmp_path / "new" / "sandbox.db"


def test_processes_share_a_file_and_lose_nothing_when_killed(path):
    runs = [subprocess.Popen([sys.executable, "-c", MAKE_PORTS_AND_DIE, path]) for _ in range(3)]
    assert [run.wait() for run in runs] == [-signal.SIGKILL] * 3
    with closing(Sandbox(path)) as sandbox:
        ports = sandbox.inventory()["port"]
    assert len({port["fixed_ips"][0]["ip_address"] for port in ports}) == 300


def test_changes_tokens_and_pending_states_cross_between_users_of_a_file(open_sandbox, path):
    first, second = open_sandbox(path=path), open_sandbox(path=path)
    second.client.token = first.client.token
    port = first.port(first.subnet())
    tap = first.create("taas/tap_services", port_id=port["id"])
    assert second.show("taas/tap_services", tap)["status"] == "DOWN"
    second.client.transport.sleep(1)
    assert second.show("taas/tap_services", tap)["status"] == "ACTIVE"
    assert second.delete("ports", port).status == 204
    assert (
        Neutron(Client(first.client.transport)).find("ports", f"network_id={port['network_id']}")
        == []
    )


def test_a_damaged_file_is_named_and_left_alone(tmp_path):
    path = tmp_path / "notes.txt"
    path.write_text("not a database, " * 100)
    with pytest.raises(SandboxFileError, match=r"notes\.txt is damaged"):
        Sandbox(path)
    assert path.read_text() == "not a database, " * 100


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("PRAGMA user_version = 99", "format 99.*Upgrade Stoker"),
        ("PRAGMA application_id = 0", "not a sandbox file"),
    ],
)
def test_a_newer_or_foreign_database_is_refused(path, statement, message):
    Sandbox(path).close()
    with closing(sqlite3.connect(path)) as database:
        database.execute(statement)
    with pytest.raises(SandboxFileError, match=message):
        Sandbox(path)


def test_a_path_that_cannot_be_opened_is_explained(tmp_path):
    with pytest.raises(SandboxFileError, match="Cannot use the sandbox file"):
        Sandbox(tmp_path)
