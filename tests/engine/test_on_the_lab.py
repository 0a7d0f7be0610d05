"""Real kills and real replacements, on real OpenStack, in a project of their own."""

import json
import os
import signal
import subprocess
import sys
from contextlib import closing
from dataclasses import replace

import pytest

from stoker.cloud import connect
from stoker.resources.cinder.api import VOLUMES
from stoker.resources.designate.zone import recordsets_of
from stoker.resources.nova.api import SERVERS
from tests.engine.test_recovery import CHOICES, DESIGN, HOST
from tests.simulation import oracle
from tests.support.compute import server
from tests.support.projects import own_project
from tests.support.world import World, hot, ref, resource, unique_name

pytestmark = pytest.mark.lab


@pytest.fixture
def project(lab_clouds, monkeypatch):
    with own_project(lab_clouds) as project:
        project.bystanders = oracle.inventory(project)
        for name, value in project.environment.items():
            monkeypatch.setenv(name, value)
        yield project


def stoker(*arguments, kill_at_write=None):
    """Run the command. It is killed as soon as it logs the reply to that many writes."""
    command = [sys.executable, "-m", "stoker", *arguments, "--debug"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as run:
        log, writes = [], 0
        for line in run.stderr:
            log.append(line)
            writes += any(f" {verb} http" in line for verb in ("POST", "PUT", "DELETE"))
            if writes == kill_at_write:
                os.kill(run.pid, signal.SIGKILL)
                break
        output = run.stdout.read()
    assert run.returncode == (-signal.SIGKILL if kill_at_write else 0), "".join(log[-20:])
    return output


@pytest.mark.full
def test_up_and_down_survive_being_killed_again_and_again(project, tmp_path):
    for name, text in DESIGN.source().files.items():
        (tmp_path / name).write_text(text)
    up = ["up", "killed", "-t", str(tmp_path / "main.yaml"), "--yes"]
    for writes in (2, 3, 3, 3, 2):  # The first write of each run asks for a token.
        stoker(*up, kill_at_write=writes)
    stoker(*up)
    resources = json.loads(stoker("resources", "killed", "--nested", "--json"))
    ids = {entry["path"]: entry["physical_resource_id"] for entry in resources}
    oracle.assert_matches(project, project.bystanders, DESIGN, ids)
    for writes in (2, 3, 2):
        stoker("down", "killed", "--yes", kill_at_write=writes)
    stoker("down", "killed", "--yes")
    oracle.assert_empty(project, project.bystanders)


@pytest.mark.full
def test_each_kind_of_replacement(project):
    world, design = World(cloud=project.cloud), DESIGN
    steps = [
        (
            {"hosts": {"h0": {**HOST, "role": "db", "image": "U12-i386-cfntools"}}},
            "h0_server",
            None,
        ),
        ({"hosts": {"h0": {**HOST, "user_data": "two"}}}, "h0_server", "hand-over"),
        ({"renamed": {"h0_port"}}, "h0_port_again", None),
        ({"choices": {**CHOICES, "cidr": "10.1.0.0/25"}}, "subnet", "delete-first"),
    ]
    try:
        world.up(design.source())
        before = world.ids()
        for change, path, replacement in steps:
            design = replace(design, **change)
            planned = {change.resource: change for change in world.plan(design.source()).changes}
            assert planned[path].replacement == replacement
            world.up(design.source(), allow_data_loss=True)
            oracle.assert_matches(project, project.bystanders, design, world.ids())
            assert world.changes(design.source()) == {}
        assert world.drift() == []
        assert all(world.ids()[path] == before[path] for path in ("h0_ip", "h0_volume"))
    finally:
        world.down()
        world.close()
    oracle.assert_empty(project, project.bystanders)


def test_shared_listings_show_objects_as_their_own_requests_do(project):
    zone = resource("OS::Designate::Zone", name=f"{unique_name()}.example.", email="a@example.org")
    resources = {"zone": zone}
    for n in range(3):
        resources |= {
            f"server{n}": server(metadata={"n": str(n)}, tags=["t"]),
            f"volume{n}": resource("OS::Cinder::Volume", size=1, read_only=True),
            f"record{n}": resource(
                "OS::Designate::RecordSet",
                zone=ref("zone"),
                name=f"r{n}",
                type="A",
                records=["10.0.0.1"],
            ),
        }

    async def compare(ids):
        collections = {"server": SERVERS, "volume": VOLUMES, "record": recordsets_of(ids["zone"])}
        async with await connect(project.cloud) as cloud:
            for kind, collection in collections.items():
                listed = await cloud.list(collection)
                own = [item for item in listed if item["id"] in ids.values()]
                assert len(own) == 3, kind
                for item in own:
                    read = await cloud.get(collection, item["id"])
                    # A record set may become ACTIVE between the two requests.
                    assert read.keys() == item.keys() if kind == "record" else read == item
                following = await cloud.list(collection, {"marker": listed[0]["id"], "limit": 9})
                assert [item["id"] for item in following] == [item["id"] for item in listed[1:]]

    with closing(World(cloud=project.cloud)) as world:
        try:
            world.up(hot(resources))
            world.run(compare(world.ids()))
            plan = world.plan(hot(resources))
            assert (plan.changes, plan.drift, plan.unread) == ([], [], [])
        finally:
            world.down()
