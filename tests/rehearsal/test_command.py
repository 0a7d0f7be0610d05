"""`stoker rehearse`, as a user meets it."""

import shutil
import tempfile
from pathlib import Path

from tests.support.world import hot, resource

EXAMPLE = Path(__file__).parents[2] / "examples" / "web-server.yaml"


def test_it_needs_no_cloud_and_writes_no_file(stoker, tmp_path, monkeypatch):
    monkeypatch.setenv("OS_CLOUD", "one-that-is-not-there")
    monkeypatch.setenv("STOKER_STATE", f"sqlite:///{tmp_path}/state.db")
    said = stoker(f"rehearse -t {EXAMPLE} --faults 2").stdout
    assert "Assumed to exist:" in said and "cirros" in said
    assert "left nothing" in said and "2 fault schedules" in said
    assert list(tmp_path.iterdir()) == []


def test_a_failure_is_shown_at_its_line(stoker):
    stoker.write("""
heat_template_version: wallaby
resources:
  net: {type: OS::Neutron::Net, properties: {shared: true}}
""")
    said = stoker("rehearse -t main.yaml --member", 1).stdout
    assert "main.yaml:4" in said and "✗ The rehearsal of main.yaml failed" in said


def test_json(stoker):
    kept = resource("OS::Cinder::Volume", size=1, image="jammy") | {"deletion_policy": "Retain"}
    stoker.write(hot({"disk": kept}))
    found = stoker.json("rehearse -t main.yaml")
    assert found["ok"] and found["assumed"] == [{"kind": "image", "name": "jammy"}]
    [run] = found["runs"]
    assert run["up"]["stack_status"] == "CREATE_COMPLETE" and run["left"] == []
    assert [(leftover["kind"], leftover["kept_by"]) for leftover in run["retained"]] == [
        ("volume", "disk")
    ]
    assert "Retained" in stoker("rehearse -t main.yaml").stdout


def test_a_parameter_with_no_value(stoker):
    network = resource("OS::Neutron::Net", name={"get_param": "label"})
    stoker.write(hot({"net": network}, parameters={"label": {"type": "string"}}))
    said = stoker("rehearse -t main.yaml", 1).stdout
    assert "label" in said and "no value" in said and "-P" in said
    stoker("rehearse -t main.yaml -P label=x")


def test_bad_input(stoker):
    stoker("rehearse", 2)
    stoker("rehearse -t main.yaml --faults -1", 2)
    found = stoker.json("rehearse -t absent.yaml", 1)
    assert not found["ok"] and "absent.yaml" in found["diagnostics"][0]["message"]
    stoker.write("resources: [")
    assert "main.yaml" in stoker("rehearse -t main.yaml", 1).stdout


def volumes(*names, **parameters):
    declared = {name: {"type": "string"} for name in parameters}
    disk = resource("OS::Cinder::Volume", size=1, image="jammy" if not parameters else None)
    return hot(dict.fromkeys(names, disk), parameters=declared)


def test_an_update_between_two_templates_needs_no_cloud(stoker, tmp_path, monkeypatch):
    monkeypatch.setenv("OS_CLOUD", "one-that-is-not-there")
    stoker.write(volumes("data"), "old.yaml")
    stoker.write(volumes("data", "logs"), "new.yaml")
    said = stoker("rehearse -t new.yaml --from old.yaml").stdout
    assert "jammy" in said and "The update would succeed." in said and "It can be undone" in said
    found = stoker.json("rehearse -t old.yaml --from new.yaml")
    assert found["ok"] and [change["action"] for change in found["plan"]["changes"]] == ["delete"]
    assert not found["undo"]["possible"]
    assert found["undo"]["losses"] == [{"resource": "logs", "kind": "data", "address": ""}]
    assert sorted(file.name for file in tmp_path.iterdir()) == ["new.yaml", "old.yaml"]


def test_each_of_two_templates_gets_the_parameters_that_it_has(stoker):
    stoker.write(volumes("data", before=1), "old.yaml")
    stoker.write(volumes("data", after=1), "new.yaml")
    stoker("rehearse -t new.yaml --from old.yaml -P before=1 -P after=2")
    said = stoker(
        "rehearse -t new.yaml --from old.yaml -P before=1 -P after=2 -P other=3", 1
    ).stdout
    assert "other" in said


def test_an_earlier_template_that_fails_or_cannot_be_read_is_named(stoker):
    stoker.write(hot({"net": resource("OS::Neutron::Net", shared=True)}), "old.yaml")
    stoker.write(hot({}), "new.yaml")
    said = stoker("rehearse -t new.yaml --from old.yaml --member", 1).stdout
    assert "old.yaml" in said and "The earlier template failed" in said
    stoker.write("resources: [", "old.yaml")
    assert "old.yaml" in stoker("rehearse -t new.yaml --from old.yaml", 1).stdout


def test_a_live_stack_keeps_its_stored_inputs_unless_others_are_given(stoker):
    sized = resource("OS::Cinder::Volume", size={"get_param": "size"})
    stoker.up(hot({"disk": sized}, parameters={"size": {"type": "number"}}), "-P size=1")
    assert "No changes" in stoker("rehearse demo --sandbox").stdout
    found = stoker.json("rehearse demo --sandbox -P size=2")
    assert found["outcome"]["stack_status"] == "UPDATE_COMPLETE" and found["copied"] > 0
    assert not found["undo"]["possible"] and found["not_copied"]
    said = stoker("rehearse demo --sandbox --replace disk").stdout
    assert "if its loss of data is accepted" in said and "disk loses its data" in said


def test_a_state_that_does_not_exist_is_not_created(stoker, tmp_path, monkeypatch):
    monkeypatch.setenv("STOKER_STATE", f"sqlite:///{tmp_path}/state.db")
    stoker.write(hot({"net": resource("OS::Neutron::Net")}))
    assert "The creation would succeed" in stoker("rehearse demo -t main.yaml --sandbox").stdout
    assert "no stack named demo" in stoker("rehearse demo --sandbox", 1).stderr
    assert list(tmp_path.glob("state*")) == []


def test_the_first_releases_state_is_read_and_not_changed(stoker, tmp_path, monkeypatch):
    folder = shutil.copytree(Path(__file__).parents[1] / "compatibility/format-1", tmp_path / "old")
    monkeypatch.setenv("STOKER_STATE", f"sqlite:///{folder}/state.db")
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "no temporary files"))

    def files():
        return {file.name: file.read_bytes() for file in folder.glob("state*")}

    before = files()
    found = stoker.json("rehearse shop --sandbox -P size=2")
    assert found["ok"] and found["undo"]["possible"] and found["plan"]["changes"]
    assert files() == before


def test_options_of_the_other_kind_of_rehearsal_are_refused(stoker):
    assert "leave out NAME" in stoker("rehearse demo -t a.yaml --from b.yaml", 2).stderr
    assert "give its NAME" in stoker("rehearse -t a.yaml --replace disk", 2).stderr
    assert "--from" in stoker("rehearse -t a.yaml --from b.yaml --faults 1", 2).stderr
    stoker.write(hot({}))
    assert "-t main.yaml" in stoker("rehearse main.yaml", 2).stderr


def test_the_project_file_gives_inputs_outputs_moves_and_protections(stoker):
    def project(**entry):
        read = {"label": {"stack": "base", "output": "label"}}
        demo = {"template": "main.yaml", "parameters_from": read, **entry}
        stoker.write({"stacks": {"base": {"template": "base.yaml"}, "demo": demo}}, "stoker.yaml")

    stoker.write(hot({}, {"label": "a"}), "base.yaml")
    stoker.write(volumes("data", label=1))
    project()
    stoker("up --all --sandbox --yes")
    assert "No changes" in stoker("rehearse demo --sandbox").stdout
    project(protect=["data"])
    assert "protected" in stoker("rehearse demo --sandbox --replace data", 1).stdout
    stoker.write(volumes("files", label=1))
    project(moved={"data": "files"})
    found = stoker.json("rehearse demo --sandbox")
    assert found["plan"]["changes"] == [] and found["undo"]["possible"]
