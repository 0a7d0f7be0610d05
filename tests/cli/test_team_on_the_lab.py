"""Revisions, the key in Barbican and the inventory, on real OpenStack and PostgreSQL."""

import json
from pathlib import Path

import pytest

from tests.cli.test_show_and_inventory import ansible
from tests.support.databases import postgresql  # noqa: F401
from tests.support.projects import own_project

pytestmark = [pytest.mark.lab, pytest.mark.servers, pytest.mark.full, pytest.mark.timeout(900)]

TEMPLATE = Path(__file__).parents[2] / "examples" / "web-server.yaml"


@pytest.fixture
def project(lab_clouds, postgresql, monkeypatch):  # noqa: F811
    with own_project(lab_clouds) as project:
        monkeypatch.setenv("STOKER_STATE", postgresql.new_database())
        for name, value in project.environment.items():
            monkeypatch.setenv(name, value)
        try:
            yield project
        finally:
            for secret in secrets(project):
                project.call("key-manager", "DELETE", f"/v1/secrets/{secret}")


def secrets(project):
    listed = project.call("key-manager", "GET", "/v1/secrets")["secrets"]
    return [secret["secret_ref"].rpartition("/")[2] for secret in listed]


def test_a_team_shares_a_state(stoker, project, lab_clouds, monkeypatch):
    for runner in [stoker.start("state init --barbican") for _ in range(3)]:
        assert runner.wait() == 0, runner.stderr.read()
    assert len(secrets(project)) == 1

    stoker.write(TEMPLATE.read_text().replace("      key_name: {get_param: key_name}\n", ""))
    up = "up demo -t main.yaml -P flavor=m1.tiny --yes --lock-timeout 10m"
    try:
        for runner in [stoker.start(up) for _ in range(2)]:
            said = runner.communicate()[1]
            assert runner.returncode == 0, said
        stoker("plan demo --existing -P admin_range=0.0.0.0/0 --out saved")
        stoker("state rotate-key")
        assert "1 to update" in stoker("show --plan saved --format markdown").stdout
        stoker("up demo --plan saved")
        assert '"192.0.2.0/24" → "0.0.0.0/0"' in stoker("diff demo 1 2").stdout
        stoker("rollback demo --to 1 --yes")
        rules = stoker.json("show demo firewall")["properties"]["rules"]
        assert rules[1]["remote_ip_prefix"] == "192.0.2.0/24"
        stoker("drift demo --exit-code")
        user = project.cloud["auth"]["username"]
        history = [(it["operation"], it["user"]) for it in stoker.json("history demo")]
        assert history == [("create", user), ("update", user), ("rollback", user)]

        Path("hosts.yaml").write_text(stoker("inventory demo").stdout)
        host = json.loads(ansible("ansible-inventory", "-i", "hosts.yaml", "--host", "demo-server"))
        assert f"//{host['ansible_host']}" in stoker("outputs demo url").stdout
        assert stoker.json("show demo server")["attributes"]["first_address"].startswith("10.10.")

        with monkeypatch.context() as outsider, own_project(lab_clouds) as other:
            for name, value in other.environment.items():
                outsider.setenv(name, value)
            assert "Barbican refuses it" in stoker("history demo", 1).stderr
    finally:
        stoker("down demo --yes --lock-timeout 2m")
    stoker(f"sweep --project {project.cloud['auth']['project_name']} --yes")
    assert len(secrets(project)) == 2
    assert list(Path().rglob("*.key")) == []
