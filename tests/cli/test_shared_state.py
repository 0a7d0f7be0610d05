"""A whole run with its state on a database server."""

import time

import pytest

from tests.cli.templates import SLOW
from tests.support.databases import mariadb, postgresql  # noqa: F401


@pytest.mark.servers
@pytest.mark.parametrize("name", ["postgresql", "mariadb"])
def test_a_run_outlives_a_crash_of_its_database(stoker, cloud, request, monkeypatch, name):
    server = request.getfixturevalue(name)
    monkeypatch.setenv("STOKER_STATE", server.new_database())
    stoker.write(SLOW)
    stoker.write({"resource_registry": {"resources": {"slow": {"hooks": "pre-create"}}}}, "env")
    runner = stoker.start("up demo -t main.yaml -e env -P wait=0 --sandbox --yes")
    stoker.wait_for_event("slow", "pre-create")
    server.crash()
    server.start()
    while not stoker.json("show demo")["runner"] and runner.poll() is None:
        time.sleep(0.1)  # A slow restart outlasts the lease, which the runner then takes up again.
    stoker("hook clear demo slow")

    assert "demo CREATE_COMPLETE" in runner.communicate()[1]
    assert len(stoker.json("events demo net")) == len(stoker.json("events demo last")) == 2
    stoker("down demo --sandbox --yes")
    assert cloud.inventory() == {}
