"""The API respects the links, secrets and protections that a project file gave a stack."""

import pytest

from tests.project.files import echo, project, reads, write
from tests.support.canaries import CANARY, leaks


@pytest.fixture
def paths(service, api, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("KEY", f"key-{CANARY}")
    write("main.yaml", echo("word", "key", "other"))
    sources = {"word": reads("base"), "key": {"env": "KEY"}}
    project(
        base={"template": "main.yaml"},
        app={"template": "main.yaml", "parameters_from": sources},
        kept={"template": "main.yaml", "protect": ["held_word"]},
    )
    assert all(result.ok for result in service.use_stacks(lambda s: s.project().up_all()))
    stacks = api.get("/stacks")["stacks"]
    return {each["stack_name"]: f"/stacks/{each['stack_name']}/{each['id']}" for each in stacks}


def test_a_partial_update_keeps_the_link_and_the_secret(service, api, paths):
    api("PATCH", paths["app"], {"parameters": {"other": "new"}}, 202)
    shown = api.settles(paths["app"], "UPDATE_COMPLETE")
    assert api.outputs(paths["app"])["other"] == "new"
    assert not leaks(str([api.get(f"{paths['app']}/environment"), shown["parameters"]]))
    assert api("DELETE", paths["base"]).error == (409, "StackInUse")
    api.delete(paths["app"])
    api.delete(paths["base"])
    assert api("DELETE", paths["kept"]).error[1] == "StackProtected"
