"""The command line loses no signal, deployment or group member."""

import json

import pytest

from stoker.guests import servers
from stoker.stacks import Stacks
from tests.api.agent import polled_deployments
from tests.api.templates import server
from tests.support.groups import files, nodes
from tests.support.signalling import signalled
from tests.support.world import hot, ref, resource, unique_name


def test_signals_that_would_share_an_object_in_swift_are_refused(stoker, cloud):
    refusal = stoker.up(signalled("endpoint", 3, servers=1), status=1)
    assert "--listen" in refusal.stderr and "overlap" in refusal.stderr
    assert cloud.inventory() == {}


@pytest.mark.parametrize(
    "where", ["--sandbox", pytest.param("--os-cloud lab", marks=pytest.mark.lab)]
)
def test_a_listening_up_ends_when_a_no_signal_deployment_is_fetched(
    stoker, lab_clouds, monkeypatch, where
):
    monkeypatch.setenv("OS_CLIENT_CONFIG_FILE", str(lab_clouds))
    name = unique_name()
    step = resource(
        "OS::Heat::SoftwareDeployment", server=ref("server"), signal_transport="NO_SIGNAL"
    )
    stoker.write(hot({"server": server(user_data_format="SOFTWARE_CONFIG"), "step": step}))
    store = Stacks().state.store
    up = stoker.start(f"up {name} -t main.yaml {where} --yes --listen 127.0.0.1:0 --timeout 120")
    try:
        assert any("to fetch the deployment" in line for line in up.stderr)
        [known] = store.documents(store.stacks()[0].project_id).list(servers.KIND)
        assert up.poll() is None
        assert len(polled_deployments(known.body["metadata"]["os-collect-config"]["cfn"])) == 1
        assert up.wait(60) == 0
    finally:
        up.terminate()
        up.wait()
        stoker(f"down {name} {where} --yes")


def test_a_failed_member_is_removed_by_its_servers_id(stoker):
    stoker.write(json.dumps(files("failed")["node.yaml"]), "node.yaml")
    stoker.up(nodes(3), status=1)
    before = stoker.ids()
    stoker.up(nodes(2, before["group/1/server"]))
    left = {path: id for path, id in stoker.ids().items() if path.endswith("/server")}
    assert left == {path: before[path] for path in ("group/0/server", "group/2/server")}
