"""Each stack goes to the cloud, region and project that the file names, on real OpenStack."""

import json

import pytest

from tests.project.files import echo, param, project, reads, statuses, write
from tests.support.canaries import CANARY, leaks
from tests.support.projects import own_project
from tests.support.world import hot, ref, resource

APP = {"template": "main.yaml"}


@pytest.mark.parametrize(
    ("variable", "option"), [("OS_CLOUD", "--os-cloud"), ("OS_REGION_NAME", "--os-region-name")]
)
def test_another_cloud_or_region_is_refused_before_signing_in(
    stoker, monkeypatch, variable, option
):
    write("main.yaml", echo("word"))
    project(app=APP | {"cloud": "prod", "region": "north"})
    for command in ("plan app", "up --all --yes", "down app --yes", "drift app", "rollback app"):
        assert f"but {option} chooses other" in stoker(f"{command} {option} other", 1).stderr
    monkeypatch.setenv(variable, "other")
    assert f"Unset {variable}" in stoker("up app --yes", status=1).stderr
    stoker("up app --yes --sandbox")


@pytest.mark.lab
def test_two_teams_share_a_state(stoker, lab_clouds, monkeypatch):
    def use_clouds(**clouds):
        write("clouds.json", json.dumps({"clouds": clouds}))

    monkeypatch.setenv("OS_CLIENT_CONFIG_FILE", "clouds.json")
    write("base.yaml", hot({"net": resource("OS::Neutron::Net")}, {"word": ref("net")}))
    net = resource(
        "OS::Neutron::Net", name=param("token"), value_specs={"description": param("word")}
    )
    write("main.yaml", echo("word", "token", resources={"net": net}))
    sources = {"word": reads("base"), "token": {"barbican": "token"}}
    stacks = {
        "base": {"template": "base.yaml", "cloud": "infra"},
        "app": APP | {"cloud": "team", "parameters_from": sources},
    }
    project(**stacks)
    with own_project(lab_clouds) as infra, own_project(lab_clouds) as team:
        secret = {"name": "token", "payload": CANARY, "payload_content_type": "text/plain"}
        url = team.call("key-manager", "POST", "/v1/secrets", secret)["secret_ref"]
        try:
            use_clouds(infra=infra.cloud)
            assert statuses(stoker.json("up --all --yes", 1)) == {"base": "ok", "app": "failed"}
            use_clouds(team=team.cloud)
            assert not leaks(stoker("up app --yes").output)
            [made] = team.call("network", "GET", f"/v2.0/networks?name={CANARY}")["networks"]
            assert made["description"] == stoker.json("outputs base")["word"]
            use_clouds(infra=infra.cloud, team=infra.cloud)
            assert "but these credentials are for" in stoker("up app --yes", status=1).stderr
            assert "stack app (parameter word)" in stoker("down base --yes", status=1).stderr
            project(base=stacks["base"] | {"project_id": "other"})
            assert "in the project other" in stoker("up --all --yes", status=1).stderr
        finally:
            project(**stacks)
            use_clouds(infra=infra.cloud, team=team.cloud)
            stoker("down --all --yes")
            team.call("key-manager", "DELETE", f"/v1/secrets/{url.rpartition('/')[2]}")
