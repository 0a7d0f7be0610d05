"""What every test shares: isolation from the user's files, and the rules for skipping."""

import gc
import os
import re
import socket
from pathlib import Path
from weakref import WeakValueDictionary

import pytest
from hypothesis import settings

pytest.register_assert_rewrite(
    "tests.resources.lifecycle.runner", "tests.simulation.oracle", "tests.simulation.cluster_oracle"
)
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=100)
settings.load_profile("seeded")

LAB_HOME = Path(os.environ.get("LAB_HOME", "~/.cache/stoker-lab")).expanduser()
LAB_PORTS = {"lab": 5000, "heat": 8004, "ceph": 7480, "ovn": 9697}
OPTIONAL = {"full", "ceph", "ovn", "clients"}


def _listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def pytest_collection_modifyitems(config, items):
    """Leave out each test with an optional marker that `-m` does not name."""
    unnamed = OPTIONAL - set(re.findall(r"\w+", config.getoption("markexpr")))
    kept, left_out = [], []
    for item in items:
        is_left_out = any(marker.name in unnamed for marker in item.iter_markers())
        (left_out if is_left_out else kept).append(item)
    config.hook.pytest_deselected(items=left_out)
    items[:] = kept


def pytest_collection_finish():
    """Collecting garbage among thousands of test items would take a tenth of the CPU time."""
    gc.freeze()
    gc.set_threshold(5_000)


def pytest_runtest_setup(item):
    for tool, port in LAB_PORTS.items():
        if not item.get_closest_marker(tool):
            continue
        if not os.environ.get("STOKER_LAB"):
            pytest.skip(f"needs the lab: run `tools/lab/{tool} up` and set STOKER_LAB=1")
        if not _listening(port):
            pytest.fail(f"STOKER_LAB is set, but `tools/lab/{tool} up` has not been run")
    if item.get_closest_marker("shared") and not os.environ.get("STOKER_SHARED"):
        pytest.skip("reads other people's templates: set STOKER_SHARED to their folder")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """Where everything has been provided, as in CI, a skip means that something is broken."""
    report = yield
    excused = item.get_closest_marker("shared") and not os.environ.get("STOKER_SHARED")
    skipped = report.skipped and not hasattr(report, "wasxfail")
    if skipped and os.environ.get("STOKER_NO_SKIPS") and not excused:
        report.outcome = "failed"
        report.longrepr = f"skipped, but STOKER_NO_SKIPS is set: {report.longrepr[-1]}"
    return report


@pytest.fixture(autouse=True)
def _own_files(tmp_path, monkeypatch):
    """Keep every test away from the user's state, key and clouds."""
    kept = ("STOKER_SHARED", "STOKER_LAB", "STOKER_NO_SKIPS", "STOKER_TEST_")
    for name in list(os.environ):
        if name.startswith(("OS_", "STOKER_")) and not name.startswith(kept):
            monkeypatch.delenv(name)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))


@pytest.fixture(autouse=True)
def _own_secrets(monkeypatch):
    """An earlier test's secrets stay known until they are collected, and would mask this log."""
    monkeypatch.setattr("stoker.model.known_secrets._tracked", WeakValueDictionary())


@pytest.fixture(scope="session")
def shared():
    return Path(os.environ["STOKER_SHARED"]).resolve()


@pytest.fixture(scope="session")
def lab_clouds(request):
    """The lab's clouds.yaml, with the clouds `lab`, `lab-alt` and `lab-admin`.

    `tests.support.object_stores` chooses a file in which Ceph's gateway replaces Swift.
    """
    return LAB_HOME / getattr(request, "param", "clouds.yaml")


@pytest.fixture
def world():
    from tests.support.world import World

    world = World()
    yield world
    world.close()


@pytest.fixture
def admin_world():
    from tests.support.world import World

    world = World(admin=True)
    yield world
    world.close()


@pytest.fixture
def lab_world(lab_clouds, monkeypatch):
    """Mark the test `lab`. Whatever stacks it leaves are deleted."""
    from tests.support.world import World, unique_name

    monkeypatch.setenv("OS_CLIENT_CONFIG_FILE", str(lab_clouds))
    world = World(cloud="lab", name=unique_name())
    yield world
    try:
        for stack in world.stacks.list():
            world.stacks.unprotect(stack.stack_name)
            world.down(name=stack.stack_name)
    finally:
        world.close()
