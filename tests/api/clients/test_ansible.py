"""The modules `stack` and `stack_info` of Ansible's collection `openstack.cloud`."""

import json
import subprocess
from pathlib import Path

import pytest

pytestmark = [pytest.mark.full, pytest.mark.clients]

PLAYBOOK = Path(__file__).with_name("playbook.yaml")


def outputs(result):
    return {item["output_key"]: item["output_value"] for item in result["stack"]["outputs"]}


def test_a_playbook_manages_a_stack(python, cloud, tmp_path):
    results = tmp_path / "results.json"
    command = [python.with_name("ansible-playbook"), "--inventory=localhost,", "--connection=local"]
    folders = {"ANSIBLE_HOME": str(tmp_path), "ANSIBLE_REMOTE_TMP": str(tmp_path)}
    ran = subprocess.run(
        [*command, f"--extra-vars=results={results}", PLAYBOOK],
        env=cloud.environment | folders | {"LC_ALL": "C.UTF-8"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    assert ran.returncode == 0, ran.stdout + ran.stderr
    check, after_check, create, update, found, refused, *deletes = json.loads(results.read_text())

    assert check["changed"] and after_check["stacks"] == []
    assert create["changed"] and outputs(create) == {"heard": "one-0 one-1"}
    assert create["stack"]["tags"] == ["blue", "green"]
    assert update["changed"] and outputs(update) == {"heard": "two-0"}
    assert [stack["id"] for stack in found["stacks"]] == [create["stack"]["id"]]
    assert refused["failed"] and "copies" in refused["msg"]
    assert [result["changed"] for result in deletes] == [True, False]
    assert cloud.client().names() == []
