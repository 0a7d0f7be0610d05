"""`stoker rehearse`, as a user meets it."""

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
