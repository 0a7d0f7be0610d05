"""Magnum 22's Heat driver, with its own templates. The test answers for the guests."""

import base64
import json
import subprocess
from pathlib import Path
from urllib.parse import unquote

import pytest

from tests.api.agent import polled_deployments
from tests.api.service import eventually, send

pytestmark = [pytest.mark.full, pytest.mark.clients, pytest.mark.timeout(900)]

CONDUCTOR = Path(__file__).with_name("magnum_conductor.py")


class Cluster:
    """A guest reports success, unless the end of its name is in `silent` or `failing`."""

    def __init__(self, cloud, conductor):
        self.api, self._conductor = cloud.client(), conductor
        self.silent, self.failing, self.answered = (), (), []
        self._admin_token, body = cloud.sign_in("sandbox-admin")
        compute = next(entry for entry in body["catalog"] if entry["type"] == "compute")
        self._nova = compute["endpoints"][0]["url"]
        print(json.dumps(cloud.sign_in()), file=conductor.stdin, flush=True)

    def ask(self, *request):
        print(json.dumps(request), file=self._conductor.stdin, flush=True)
        reply = self._conductor.stdout.readline()
        assert reply, "Magnum's driver raised an exception: see the captured stderr"
        return json.loads(reply)

    def reaches(self, status):
        def at_rest():
            self.run_guests()
            state = self.ask("poll")
            return not state["status"].endswith("IN_PROGRESS") and state

        state = eventually(at_rest)
        assert state["status"] == status, state["reasons"]
        return state

    def servers(self):
        headers = {"X-Auth-Token": self._admin_token, "OpenStack-API-Version": "compute 2.3"}
        reply = send("GET", f"{self._nova}/servers/detail?all_tenants=1", headers=headers)
        return reply.json["servers"]

    def nodes(self):
        """The workers' server IDs, by index."""
        parts = ((server["name"].partition("-node-"), server["id"]) for server in self.servers())
        return {index: server_id for (_, _, index), server_id in parts if index}

    def run_guests(self):
        for server in self.servers():
            if server["status"] != "ACTIVE" or server["name"].endswith(self.silent):
                continue
            for deployment in polled_deployments(agent_settings(server)):
                if deployment["id"] not in self.answered:
                    inputs = {item["name"]: item["value"] for item in deployment["inputs"]}
                    result = {"deploy_status_code": int(server["name"].endswith(self.failing))}
                    assert send("POST", inputs["deploy_signal_id"], result).status == 200
                    self.answered.append(deployment["id"])


def agent_settings(server):
    ignition = json.loads(base64.b64decode(server["OS-EXT-SRV-ATTR:user_data"]))
    files = {file["path"]: file for file in ignition["storage"]["files"]}
    data_url = files["/var/lib/heat-cfntools/cfn-init-data"]["contents"]["source"]
    return json.loads(unquote(data_url.partition(",")[2]))["os-collect-config"]["cfn"]


@pytest.fixture
def cluster(python, cloud):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    command = [python, "-Wignore", CONDUCTOR]
    with subprocess.Popen(command, env=cloud.environment, **pipes) as conductor:
        yield Cluster(cloud, conductor)


def test_the_life_of_a_cluster(cluster):
    cluster.ask("create")
    state = cluster.reaches("CREATE_COMPLETE")
    assert state["api_address"].endswith(":6443")
    assert [len(addresses) for addresses in state["addresses"].values()] == [1, 1]
    stack = cluster.api.get("/stacks")["stacks"][0]["links"][0]["href"]
    workers = cluster.api.nested(stack, "kube_minions")

    def last_node_status():
        cluster.run_guests()
        return cluster.api.resources(workers).get("2", {}).get("resource_status")

    cluster.silent = ("-node-1",)
    cluster.ask("resize", 3)
    eventually(lambda: last_node_status() == "CREATE_COMPLETE")
    # The cluster autoscaler finds the servers in this output, also those that still boot.
    eventually(lambda: cluster.api.outputs(workers)["refs_map"] == cluster.nodes())
    nodes = cluster.nodes()
    cluster.ask("resize", 2, [nodes.pop("1")])
    assert len(cluster.reaches("UPDATE_COMPLETE")["addresses"]["workers"]) == 2
    assert cluster.nodes() == nodes

    answered = len(cluster.answered)
    cluster.ask("rotate_certificate")
    cluster.reaches("UPDATE_COMPLETE")
    assert len(cluster.answered) > answered and cluster.nodes() == nodes

    cluster.ask("add_node_group", "extra")
    assert len(cluster.reaches("UPDATE_COMPLETE")["addresses"]["extra"]) == 1

    cluster.ask("delete")
    cluster.reaches("DELETE_COMPLETE")
    assert (cluster.servers(), cluster.api.names()) == ([], [])


def test_a_failed_cluster_has_addresses_to_log_in_to(cluster):
    cluster.failing = ("-node-0",)
    cluster.ask("create")
    state = cluster.reaches("CREATE_FAILED")
    assert state["api_address"].endswith(":6443")
    [master], [worker] = state["addresses"].values()
    assert master and worker
    cluster.ask("delete")
    cluster.reaches("DELETE_COMPLETE")
    assert cluster.servers() == []
