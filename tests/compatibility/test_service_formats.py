"""The records that a release's service stored still work in every later release.

Each folder was written by `stoker serve` on the sandbox, and holds:

- the stack `data`, with a trust, a snapshot, a software config, two volumes (`kept` has the
  deletion policy Retain), and an update that was accepted but has not run;
- the stack `tombstone`, with the tombstone of a network whose duplicate was created late;
- a software config that belongs to no stack.

Never change a folder: add one when a format changes.
"""

import shutil
import time
from pathlib import Path

import pytest

from stoker.sandbox import Sandbox
from stoker.service.jobs import JobQueue
from stoker.store import Store
from tests.api.service import Service
from tests.support.world import hot

FOLDERS = sorted(folder.name for folder in Path(__file__).parent.glob("service-format-*"))


@pytest.fixture(params=FOLDERS)
def service(request, tmp_path):
    folder = shutil.copytree(Path(__file__).parent / request.param, tmp_path / "stored")
    service = Service(f"sqlite:///{folder}/state.db")
    service.sandbox = Sandbox(folder / "sandbox.db")
    for job in (jobs := JobQueue(store := Store(service.state), "sandbox/RegionOne")).unfinished():
        jobs.amend(job, accepted_at=time.time())  # The folder is older than the job's timeout.
    store.close()
    yield service.start()
    service.stop()
    service.sandbox.close()


def path_of(api, name):
    [stack] = api.get(f"/stacks?name={name}")["stacks"]
    return f"/stacks/{name}/{stack['id']}"


def test_the_queued_update_runs_on_the_stored_trust(service):
    api = service.client()
    stack = path_of(api, "data")
    assert api.settles(stack, "UPDATE_COMPLETE")["tags"] == ["queued"]
    assert api.outputs(stack) == {"word": "queued"}


def test_the_snapshot_and_the_configs_are_readable(service):
    api = service.client()
    stack = path_of(api, "data")
    api.settles(stack, "UPDATE_COMPLETE")
    [snapshot] = api.get(f"{stack}/snapshots")["snapshots"]
    assert (snapshot["name"], snapshot["status"]) == ("before", "COMPLETE")
    configs = {
        api.get(f"/software_configs/{each['id']}")["software_config"]["config"]
        for each in api.get("/software_configs")["software_configs"]
    }
    assert configs == {"echo own", "#!/bin/sh\ntrue\n"}


def test_the_tombstone_finds_the_late_duplicate(service):
    api = service.client()
    assert [network["name"] for network in service.objects("network")] == ["late"]
    api.update(path_of(api, "tombstone"), hot({}))
    assert service.objects("network") == []


def test_deleting_leaves_only_the_retained_volume(service):
    api = service.client()
    api.settles(path_of(api, "data"), "UPDATE_COMPLETE")
    for name in ("data", "tombstone"):
        api.delete(path_of(api, name))
    service.stop()  # A trust is deleted after its stack is reported as deleted.
    assert list(service.sandbox.inventory()) == ["volume"]
    assert [volume["name"] for volume in service.objects("volume")] == ["kept"]
