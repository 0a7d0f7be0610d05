"""Importing a stack from the lab's Heat changes nothing in the cloud."""

import json
import time
from pathlib import Path

import pytest
from click.testing import CliRunner

from stoker.cli.app import stoker as command_line
from tests.simulation import oracle
from tests.support.projects import own_project
from tests.support.world import hot, resource

pytestmark = [pytest.mark.lab, pytest.mark.heat, pytest.mark.timeout(600)]

FILES = Path(__file__).parent / "files"
PARAMETERS = ["-P", "password=swordfish", "-P", "size=1"]


def stoker(*words, status=0):
    result = CliRunner().invoke(command_line, words, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


class Heat:
    """Reaches Heat by its port, since other tests point the catalog elsewhere."""

    def __init__(self, project):
        self.url = f"http://127.0.0.1:8004/v1/{project.client.project_id}"
        self._client = project.client

    def call(self, method, path, body=None):
        return self._client.call(None, method, self.url + path, body)

    def create(self, name):
        files = {file.name: file.read_text() for file in FILES.iterdir()}
        request = {"stack_name": name, "template": files.pop("main.yaml"), "files": files}
        request["parameters"] = {"password": "swordfish"}
        self.path = f"/stacks/{name}/{self.call('POST', '/stacks', request)['stack']['id']}"
        while (stack := self.call("GET", self.path)["stack"])["stack_status"].endswith("PROGRESS"):
            time.sleep(1)
        assert stack["stack_status"] == "CREATE_COMPLETE", stack["stack_status_reason"]
        return {output["output_key"]: output["output_value"] for output in stack["outputs"]}


@pytest.fixture
def project(lab_clouds, monkeypatch, tmp_path):
    with own_project(lab_clouds) as project:
        project.heat = Heat(project)
        entry = {**project.cloud, "orchestration_endpoint_override": project.heat.url}
        (tmp_path / "clouds.yaml").write_text(json.dumps({"clouds": {"own": entry}}))
        monkeypatch.setenv("OS_CLIENT_CONFIG_FILE", str(tmp_path / "clouds.yaml"))
        monkeypatch.setenv("OS_CLOUD", "own")
        yield project


def revisions(inventory):
    return {
        id: [body.get(field) for field in ("revision_number", "updated", "updated_at")]
        for objects in inventory.values()
        for id, body in objects.items()
    }


def test_import_then_plan_abandon_and_delete(project, tmp_path):
    empty = oracle.inventory(project)
    outputs = project.heat.create("moved")
    created = oracle.inventory(project)

    assert "-P password=VALUE" in stoker("import", "moved", "--from-heat", status=1).output
    [network_id] = created["networks"].keys() - empty["networks"].keys()
    other = tmp_path / "other.json"
    other.write_text(json.dumps(hot({"net": resource("OS::Neutron::Net")})))
    stoker("state", "adopt", "other", "net", network_id, "-t", str(other))
    refused = stoker("import", "moved", "--from-heat", "-P", "password=swordfish", status=1)
    assert "is already net of the stack other" in refused.output
    stoker("state", "forget", "other", "--yes")

    imported = stoker("import", "moved", "--from-heat", "-P", "password=swordfish")
    assert "stays a no-op" in imported.output and "openstack stack abandon" in imported.output
    assert json.loads(stoker("outputs", "moved", "--json").stdout) == outputs
    stoker("plan", "moved", "--existing", "--exit-code")
    stoker("drift", "moved", "--exit-code")
    own_files = ["-t", str(FILES / "main.yaml"), *PARAMETERS]
    stoker("plan", "moved", *own_files, "--exit-code")
    stoker("up", "moved", *own_files, "--yes")
    assert revisions(oracle.inventory(project)) == revisions(created)
    assert "already has" in stoker("import", "moved", "--from-heat", status=1).output

    project.heat.call("DELETE", f"{project.heat.path}/abandon")
    stoker("up", "moved", "--existing", "-P", "password=changed", "--yes")
    [server] = oracle.inventory(project)["servers"].values()
    assert server["id"] in created["servers"]
    assert server["metadata"].items() >= {"password": "changed", "word": outputs["word"]}.items()
    stoker("down", "moved", "--yes")
    oracle.assert_empty(project, empty)
