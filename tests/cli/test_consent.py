"""`--yes` and saved plans lose data only with `--allow-data-loss` or a matching pattern."""

import shlex

import pytest

from tests.support.disks import BOOT_VOLUME, VOLUME, group, server, server_on
from tests.support.projects import own_project
from tests.support.world import hot, resource

SHOP = hot({"web": group(2, server()), "db": VOLUME})


@pytest.fixture(params=["sandbox", pytest.param("lab", marks=pytest.mark.lab)])
def cloud_option(request, lab_clouds, monkeypatch):
    if request.param == "sandbox":
        yield "--sandbox"
        return
    with own_project(lab_clouds) as project:
        for name, value in project.environment.items():
            monkeypatch.setenv(name, value)
        yield ""


@pytest.fixture
def up(stoker, cloud_option):
    def up(resources, options="", status=0):
        """Returns what was printed, and the resources that the stack then has."""
        stoker.write(hot(resources))
        printed = stoker(f"up demo -t main.yaml --yes {cloud_option} {options}", status).stderr
        assert stoker.json(f"drift demo {cloud_option}")["drift"] == []
        return printed, set(stoker.ids())

    yield up
    stoker(f"down demo --yes {cloud_option}")


def test_a_rename_with_an_edit_needs_consent(up):
    up({"db": server(metadata={"release": "v1"})})
    renamed = {"database": server(metadata={"release": "v2"})}
    printed, paths = up(renamed, status=1)
    assert "DATA WILL BE LOST: db" in printed and paths == {"db"}
    assert up(renamed, "--allow-data-loss-of db")[1] == {"database"}


def test_a_lower_count_shows_the_boot_volumes_that_go(up):
    up({"web": group(2, server_on(BOOT_VOLUME))})
    printed, paths = up({"web": group(1, server_on(BOOT_VOLUME))})
    assert "DATA WILL BE LOST: web/1" in printed and paths == {"web", "web/0"}


@pytest.mark.parametrize("pattern", ["web/*", "web", "w?b/[01]"])
def test_a_pattern_covers_only_what_it_matches(stoker, pattern):
    stoker.up(SHOP)
    before, option = stoker.ids(), f"--allow-data-loss-of {shlex.quote(pattern)}"
    assert "lose the data of db." in stoker.up(hot({}), option, status=1).stderr
    assert stoker.ids() == before
    stoker.up(hot({}), f"{option} --allow-data-loss-of db")
    assert stoker.ids() == {}


@pytest.mark.parametrize("pattern", ["", "d", "DB", "web/*"])
def test_a_pattern_that_does_not_match_is_no_consent(stoker, pattern):
    stoker.up(hot({"db": VOLUME}))
    stoker.up(hot({}), f"--allow-data-loss-of {shlex.quote(pattern)}", status=1)
    assert set(stoker.ids()) == {"db"}


def test_a_saved_plan_needs_consent_when_it_is_applied(stoker):
    stoker.up(SHOP)
    stoker.write(hot({"db": VOLUME}))
    stoker("plan demo -t main.yaml --sandbox --out saved")
    assert "--allow-data-loss-of" in stoker("up demo --plan saved --sandbox", 1).stderr
    stoker("up demo --plan saved --sandbox --allow-data-loss-of 'web/*'")
    assert set(stoker.ids()) == {"db"}


def test_a_saved_plan_that_lowers_a_count_needs_no_consent(stoker):
    stoker.up(SHOP)
    stoker.write(hot({"web": group(1, server()), "db": VOLUME}))
    assert stoker.json("plan demo -t main.yaml --sandbox --out saved")["loses_data"]
    stoker("up demo --plan saved --sandbox")
    assert set(stoker.ids()) == {"web", "web/0", "db"}


def test_a_rollback_takes_patterns(stoker):
    stoker.up(hot({"db": VOLUME}))
    failing = resource("OS::Heat::TestResource", "extra", fail=True)
    stoker.up(hot({"db": VOLUME, "extra": server(), "last": failing}), status=1)
    assert "lose the data of extra" in stoker("rollback demo --sandbox --yes", 1).stderr
    stoker("rollback demo --sandbox --yes --allow-data-loss-of extra")
    assert set(stoker.ids()) == {"db"}
