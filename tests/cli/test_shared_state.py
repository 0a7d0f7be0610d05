"""The command line with its state on a database server."""

import base64
from pathlib import Path

import pytest

from tests.cli.templates import SLOW
from tests.support.databases import mariadb, postgresql  # noqa: F401
from tests.support.leases import wait_for_renewal
from tests.support.world import hot, resource

FLAT = hot({"net": resource("OS::Neutron::Net")})
KEY, OTHER_KEY = (base64.b64encode(bytes([byte]) * 32).decode() for byte in (1, 2))


@pytest.fixture(params=["postgresql", "mariadb"])
def new_database(request, monkeypatch):
    monkeypatch.setenv("STOKER_STATE", request.getfixturevalue(request.param).new_database())


def key_files():
    return list(Path.cwd().rglob("*.key"))


@pytest.mark.servers
def test_doctor_asks_for_a_key_and_makes_none(stoker, new_database):
    def state_findings():
        report = stoker.json("doctor --os-cloud nowhere", status=1)
        return [each for each in report["findings"] if each["section"] == "state"]

    database, key = state_findings()
    assert database["details"]["version"] and database["details"]["schema"] is None
    assert key["status"] == "error" and "stoker state init" in key["remedy"]
    assert key_files() == []
    stoker("state init")
    assert [each["status"] for each in state_findings()] == ["ok", "ok"]


@pytest.mark.servers
def test_only_init_makes_a_key(stoker, new_database, monkeypatch):
    monkeypatch.setenv("STOKER_KEY", "")  # As a pipeline sets a secret that does not exist.
    assert "stoker state init" in stoker.up(FLAT, status=1).stderr
    assert "stoker state init" in stoker("state rotate-key", 1).stderr
    service = stoker.start("serve --sandbox --listen 127.0.0.1:0")
    assert "stoker state init" in service.communicate(timeout=60)[1]
    assert key_files() == stoker.json("list") == []

    said = stoker("state init").output
    [file] = key_files()
    key = file.read_text()
    assert str(file) in said
    assert key.strip() not in said
    stoker.up(FLAT)
    assert "already has a key" in stoker("state init").stderr
    assert file.read_text() == key

    file.unlink()
    assert "is missing" in stoker("state init", 1).stderr
    monkeypatch.setenv("STOKER_KEY", key)
    stoker("down demo --sandbox --yes")
    assert key_files() == []


@pytest.mark.servers
@pytest.mark.parametrize("runs_init", [True, False])
def test_a_key_from_the_environment_is_never_written(stoker, new_database, monkeypatch, runs_init):
    monkeypatch.setenv("STOKER_KEY", KEY)
    if runs_init:
        assert "STOKER_KEY" in stoker("state init").stderr
    stoker.up(FLAT)
    ids = stoker.ids()
    assert "the key in STOKER_KEY" in stoker("state export demo -o backup").stderr
    assert "could not be saved" in stoker("state rotate-key", 1).stderr

    for key, complaint in ((OTHER_KEY, "holds a different key"), (KEY[:-4], "is not a key")):
        monkeypatch.setenv("STOKER_KEY", key)
        said = stoker.up(FLAT, status=1).output
        assert f"STOKER_KEY {complaint}" in said
        assert key not in said

    monkeypatch.setenv("STOKER_KEY", f"{OTHER_KEY}\r\n{KEY}\r\n")
    stoker("state forget demo --yes")
    stoker("state restore backup")
    assert stoker.ids() == ids
    assert key_files() == []


@pytest.mark.servers
@pytest.mark.parametrize("name", ["postgresql", "mariadb"])
def test_a_run_outlives_a_crash_of_its_database(stoker, cloud, request, monkeypatch, name):
    server = request.getfixturevalue(name)
    monkeypatch.setenv("STOKER_STATE", url := server.new_database())
    stoker("state init")
    stoker.write(SLOW)
    stoker.write({"resource_registry": {"resources": {"slow": {"hooks": "pre-create"}}}}, "env")
    runner = stoker.start("up demo -t main.yaml -e env -P wait=0 --sandbox --yes")
    stoker.wait_for_event("slow", "pre-create")
    server.crash()
    server.start()
    wait_for_renewal(url)  # A slow restart uses up the lease.
    stoker("hook clear demo slow")

    assert "demo CREATE_COMPLETE" in runner.communicate()[1]
    assert len(stoker.json("events demo net")) == len(stoker.json("events demo last")) == 2
    stoker("down demo --sandbox --yes")
    assert cloud.inventory() == {}
