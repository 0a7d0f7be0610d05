"""Imports on real services, of projects made by API, by the `openstack` client and by OpenTofu."""

import os
import shutil
import subprocess
from contextlib import ExitStack, closing
from pathlib import Path

import pytest

from benchmarks.commands import install_tofu
from stoker.operations.from_cloud.names import slug
from stoker.stacks import Selection
from tests.operations.from_cloud.hand_made import HandMadeProject
from tests.support.projects import own_project
from tests.support.world import World, hot, resource
from tools.corpus.round_trip import check_import, heat_problems

pytestmark = [pytest.mark.heat, pytest.mark.timeout(1200)]
FILES = Path(__file__).parent / "files"


@pytest.fixture
def new_project(lab_clouds, tmp_path):
    def make():
        account = held.enter_context(own_project(lab_clouds))
        world = held.enter_context(closing(World(cloud=account.cloud)))
        project = HandMadeProject(world, tmp_path)
        project.variables = os.environ | account.environment
        everything = Selection(project=project.cloud.project_id, stacks=True)
        held.callback(lambda: world.run(world.stacks.sweep(everything)))
        return project

    with ExitStack() as held:
        yield make


def assert_round_trip(project, elsewhere):
    run, workspace = project.world.run, project.world.stacks._workspace
    empty = elsewhere.world.stacks._workspace
    elsewhere.world.run(empty.close())  # A connection belongs to one event loop.
    try:
        problems = run(check_import(workspace, project.result, project.source, empty))
    finally:
        run(empty.close())
    assert problems == {"plan": [], "down": [], "copy": []}
    assert run(heat_problems(project.cloud, project.source)) == []


def test_a_port_that_nova_created_outlasts_its_server_and_heats_objects_stay_heats(new_project):
    project = new_project()
    theirs = hot({"group": resource("OS::Nova::ServerGroup", name="theirs")})
    body = {"stack_name": "theirs", "template": theirs}
    stack = project.call("POST", "/stacks", body, service="orchestration")
    server = project.server("web", project.subnet(name="shop"))
    [before] = project.ports_of(server)
    path = f"/stacks/theirs/{stack['id']}"
    while project.get(path, service="orchestration")["stack_status"] == "CREATE_IN_PROGRESS":
        project.world.sleep(0.5)
    assert project.take().keys() == {"shop_network", "shop_subnet", "web", "web_port"}
    assert project.reasons()["theirs"] == "it belongs to the Heat stack theirs"
    assert project.world.run(heat_problems(project.cloud, project.source)) == []
    project.assert_settled()
    project.world.up(project.source, replace=["web"], allow_data_loss=True)
    [after] = project.ports_of({"id": project.world.ids()["web"]})
    assert after["device_id"] != server["id"]
    assert all(after[field] == before[field] for field in ("id", "mac_address", "fixed_ips"))


@pytest.mark.full
def test_a_project_made_with_the_openstack_client(new_project, lab_clouds):
    project = new_project()
    variables = project.variables | {"ZONE": f"{project.cloud.project_name}.example."}
    variables["PATH"] = f"{lab_clouds.parent}/peer-venv/bin:{variables['PATH']}"
    subprocess.run(["sh", "-eu", FILES / "by_hand.sh"], env=variables, check=True)
    project.until(f"/volumes/{project.get('/volumes?name=data')[0]['id']}", "in-use")
    resources = project.take()
    assert_round_trip(project, new_project())
    assert resources.keys() == {
        *("shop_network", "shop_subnet", "network_1e3", "yes_subnet", "edge", "edge_route"),
        *("shop_subnet_interface", "web_security_group", "db_security_group", "default_rule"),
        *("web_security_group_rule", "db_port", "vlan", "db_trunk", "spread", "web_server"),
        *("web_server_port", "web_server_floating_ip", "db_server", "db_server_volume", "data"),
        *("data_attachment", "front", "http", "web_pool", "web_pool_member", "web_pool_monitor"),
        *("admin", "admin_l7_rule", "www_a_record", "shop_cname_record", "assets"),
        slug(variables["ZONE"]),
    }


@pytest.mark.full
def test_a_project_made_by_opentofu(new_project, tmp_path):
    project, home = new_project(), install_tofu()
    folder = shutil.copytree(FILES / "tofu", tmp_path / "tofu")

    def tofu(*words):
        command = [home / "bin/tofu", f"-chdir={folder}", *words]
        done = subprocess.run(command, env=project.variables, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    tofu("init", f"-plugin-dir={home}/plugins")
    tofu("apply", "-auto-approve")
    project.call("DELETE", f"/networks/{project.get('/networks?name=gone')[0]['id']}")
    assert project.take(tofu_state=str(folder / "terraform.tfstate")).keys() == {
        *("net_this_network", "net_this_subnet", "net_edge_router", "net_edge_interface"),
        *("net_office", "web", "open_ssh", "open_https", "vip_port", "vip_floating_ip"),
        *("web_0", "web_0_port"),
    }
    assert "hunter2" not in f"{project.text}{project.environment}"
    tofu("state", "rm", *project.result.tofu_addresses)
    assert tofu("state", "list").split() == [
        "data.openstack_networking_network_v2.public",
        "openstack_networking_network_v2.gone",
    ]
    assert_round_trip(project, new_project())
