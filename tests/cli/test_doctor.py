"""`stoker doctor` reports what will not work, with a remedy, and shows no secret."""

import asyncio
import json
import sqlite3
from contextlib import closing

import pytest
import yaml

from stoker.resources import catalogue
from stoker.resources.neutron import extensions
from stoker.stacks import Stacks
from tests.support.object_stores import on_each_object_store
from tests.support.projects import own_project


def findings(report, section):
    return {each["subject"]: each for each in report["findings"] if each["section"] == section}


def diagnose(world, **options):
    diagnosis = world.run(world.stacks.diagnose(**options))
    assert all(each.remedy for each in diagnosis.findings if each.status != "ok")
    return diagnosis.ok, {(each.section, each.subject): each for each in diagnosis.findings}


def intercept(world, answer):
    """`answer(method, url, reply)` may return another reply."""
    send = world.sandbox.send

    async def intercepted(method, url, headers, body):
        reply = await send(method, url, headers, body)
        return await answer(method, url, reply) or reply

    world.sandbox.send = intercepted


def test_a_working_cloud_is_checked_with_reads_alone(world):
    writes = []

    async def record(method, url, _reply):
        if method not in ("GET", "HEAD") and "/auth/tokens" not in url:
            writes.append(url)

    intercept(world, record)
    ok, found = diagnose(world)
    assert ok and writes == []
    assert {each.status for key, each in found.items() if key[0] == "services"} == {"ok"}
    assert found["services", "compute"].details["version"] == "2.104"
    assert found["guests", "swift"].status == "ok"


def test_a_missing_extension_names_what_it_rules_out(world):
    async def without_qos(_method, url, reply):
        if url.endswith("/extensions"):
            kept = [each for each in json.loads(reply[2])["extensions"] if each["alias"] != "qos"]
            return 200, reply[1], json.dumps({"extensions": kept}).encode()
        return None

    intercept(world, without_qos)
    ok, found = diagnose(world)
    ruled_out = set(found["extensions", "qos"].details["rules_out"])
    assert ok and ruled_out >= {"OS::Neutron::QoSPolicy", "OS::Neutron::Port.qos_policy"}
    assert ("extensions", "router") not in found


def test_the_table_of_extensions_names_real_properties():
    for names in extensions.needed_by(catalogue()).values():
        for type, _, property in (name.partition(".") for name in names):
            assert not property or property in catalogue().get(type).schema.properties


def test_an_old_nova_is_noted(world):
    world.sandbox.assume("trait", "train")
    ok, found = diagnose(world)
    assert ok and found["services", "compute"].message == "older than 2.85"


@pytest.mark.parametrize("silent", [False, True])
@pytest.mark.parametrize(
    ("path", "service", "status"),
    [("/networks", "network", "error"), ("/zones", "dns", "warning")],
)
def test_a_service_that_is_down_does_not_hide_the_others(world, path, service, status, silent):
    async def down(_method, url, _reply):
        if path not in url:
            return None
        await asyncio.sleep(3600 if silent else 0)
        return 503, {}, b""

    intercept(world, down)
    ok, found = diagnose(world)
    assert (ok, found["services", service].status) == (status != "error", status)
    assert found["services", "compute"].status == "ok"


def test_a_cloud_with_no_transport_for_guests_needs_a_listener(stoker, cloud):
    cloud.assume("trait", "no_temp_urls")
    report = stoker.json("doctor --sandbox --probe", status=1)
    assert "--listen" in findings(report, "guests")["none"]["remedy"]
    probe = findings(report, "probe")
    assert [each["status"] for each in probe.values()] == ["ok", "error", "ok"]
    assert "--listen" in probe["signal"]["remedy"]

    report = stoker.json("doctor --sandbox --probe --listen 127.0.0.1:0")
    assert "127.0.0.1" in findings(report, "probe")["signal"]["message"]
    assert cloud.inventory() == {}


def test_the_probe_leaves_nothing_and_shows_no_secret(stoker, cloud):
    cloud.assume("trait", "ceph_gateway")
    output = stoker("doctor --sandbox --probe --json").output
    assert list(findings(json.loads(output), "probe")) == ["create", "signal", "delete"]
    assert cloud.inventory() == {} and stoker.json("list") == []
    assert Stacks().state.key_file.read_text().strip() not in output
    assert "temp_url" not in output
    assert "opens the state" in stoker("doctor --sandbox").stdout


def test_a_failed_sign_in_still_reports_the_state_and_creates_none(stoker, tmp_path):
    result = stoker("doctor --os-cloud nowhere", status=1)
    assert "nowhere" in result.stdout and "Not ready." in result.stdout
    assert "which the first command will set up" in result.stdout
    assert not (tmp_path / "data").exists()


def test_a_lost_key_is_an_error_and_stops_the_probe(stoker):
    stoker("state init")
    key_file = Stacks().state.key_file
    key_file.chmod(0o644)
    assert findings(stoker.json("doctor --sandbox"), "state")["key"]["status"] == "warning"
    key_file.unlink()
    report = stoker.json("doctor --sandbox --probe", status=1)
    assert "is missing" in findings(report, "state")["key"]["message"]
    assert findings(report, "probe") == {} and not key_file.exists()


def test_a_state_from_a_newer_stoker_is_an_error(stoker, tmp_path, monkeypatch):
    monkeypatch.setenv("STOKER_STATE", f"sqlite:///{tmp_path}/state.db")
    stoker("state init")
    with closing(sqlite3.connect(tmp_path / "state.db")) as database, database:
        database.execute("UPDATE stoker_version SET version_num = '9999'")
    report = stoker.json("doctor --os-cloud nowhere", status=1)
    assert "Upgrade Stoker" in findings(report, "state")["database"]["remedy"]


@pytest.mark.lab
@on_each_object_store
def test_the_probe_on_the_lab(stoker, lab_clouds, monkeypatch):
    with own_project(lab_clouds) as project:
        stoker.write(yaml.safe_dump({"clouds": {"own": project.cloud}}), "clouds.yaml")
        monkeypatch.setenv("OS_CLIENT_CONFIG_FILE", "clouds.yaml")
        report = stoker.json("doctor --os-cloud own --probe --ready-timeout 60")
        assert [each["status"] for each in findings(report, "probe").values()] == ["ok"] * 3
        assert findings(report, "services")["compute"]["details"]["version"].startswith("2.")
        assert "vpnaas" in findings(report, "extensions")
        assert project.cloud["auth"]["password"] not in json.dumps(report)
        assert not project.client.get("object-store", "?format=json")
        owned = f"/v2.0/networks?project_id={project.client.project_id}"
        assert project.call("network", "GET", owned)["networks"] == []
