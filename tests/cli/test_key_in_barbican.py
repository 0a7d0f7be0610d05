"""The state's key as a Barbican secret."""

import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from stoker.operations.barbican_key import BarbicanKeyVault
from stoker.sandbox import Fault
from stoker.stacks import Stacks
from tests.support.databases import mariadb, postgresql  # noqa: F401
from tests.support.served_cloud import served_cloud  # noqa: F401
from tests.support.world import hot, resource

TEMPLATE = hot({"it": resource("OS::Heat::TestResource")})
UP = "up demo -t main.yaml --yes"


@pytest.fixture
def barbican(served_cloud, stoker):  # noqa: F811
    stoker.write(TEMPLATE)
    return served_cloud


def secret_ids(barbican):
    return [secret["id"] for secret in barbican.inventory().get("secret", [])]


def key_text():
    return BarbicanKeyVault(None, None, 0).read(Stacks().state.store.key_secret)


def key_files():
    return list(Path().rglob("*.key"))


@pytest.mark.parametrize(
    "server",
    [None, *(pytest.param(n, marks=pytest.mark.servers) for n in ("postgresql", "mariadb"))],
)
def test_runners_that_start_at_once_agree_on_one_key(barbican, server, request, monkeypatch):
    if server:
        monkeypatch.setenv("STOKER_STATE", request.getfixturevalue(server).new_database())
    everyone_has_a_secret, create = threading.Barrier(3), BarbicanKeyVault.create

    def create_and_wait(*arguments):
        secret = create(*arguments)
        everyone_has_a_secret.wait(200)
        return secret

    def start(_):
        state = Stacks(cloud=barbican.credentials()).state
        try:
            return state.init(barbican=True), state.store.key_secret.id
        finally:
            state.store.close()

    monkeypatch.setattr(BarbicanKeyVault, "create", create_and_wait)
    with ThreadPoolExecutor(3) as pool:
        results = sorted(pool.map(start, range(3)))
    [id] = secret_ids(barbican)
    assert results == [(False, id), (False, id), (True, id)]


def test_rotation_keeps_saved_plans_and_history_and_sweep_keeps_the_key(stoker, barbican):
    assert "Barbican secret" in stoker("state init --barbican").stderr
    first = key_text()
    stoker("plan demo -t main.yaml --out saved")
    said = stoker("state rotate-key").output
    stoker("up demo --plan saved")
    stoker("state rotate-key --os-cloud other")
    assert key_text().endswith(first) and len(key_text().split()) == 3
    assert not any(key in said for key in key_text().split())
    assert len(stoker.json("history demo --os-cloud other")) == 1
    findings = stoker.json("doctor --os-cloud nowhere", 1)["findings"]
    assert any("Barbican" in it["message"] and it["status"] == "ok" for it in findings)

    stoker(f"sweep --project {stoker.json('show demo')['project']} --yes")
    assert len(secret_ids(barbican)) == 3
    assert key_files() == []


def test_without_barbican_a_command_stops_and_makes_no_other_key(stoker, barbican, monkeypatch):
    stoker("state init --barbican")
    stoker(UP)
    backup, [id] = key_text(), secret_ids(barbican)

    def every_command_stops(cause):
        for command in (f"{UP} --ready-timeout 0", "state init --barbican", "state rotate-key"):
            said = stoker(command, 1).stderr
            assert f"Cannot read the state's key from the Barbican secret {id}" in said
            assert cause in said

    barbican.faults.start_late("key-manager", 10_000, Fault.REFUSED)
    every_command_stops("Nothing was changed")
    barbican.faults.stop()
    barbican.call("key-manager", "DELETE", f"/v1/secrets/{id}")
    every_command_stops("no such secret")
    assert secret_ids(barbican) == key_files() == []

    with monkeypatch.context() as recovering:
        recovering.setenv("STOKER_KEY", backup)
        stoker("state rotate-key")
    stoker(UP)


def test_the_key_moves_to_barbican_and_back(stoker, barbican):
    stoker(UP)
    stoker("state export demo -o backup")
    assert "rotate-key --barbican" in stoker("state init --barbican", 1).stderr
    assert "sandbox" in stoker("state rotate-key --barbican --sandbox", 1).stderr
    assert secret_ids(barbican) == []

    stoker("state rotate-key --barbican")
    key_files()[0].unlink()
    stoker(UP)
    stoker("state rotate-key --no-barbican")
    barbican.faults.start_late("key-manager", 10_000)
    stoker("state forget demo --yes")
    stoker("state restore backup")
