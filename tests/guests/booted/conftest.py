"""Tests with servers that really boot, on the lab. See tools/lab/README.md."""

import fcntl
import json
import os
import socket
from contextlib import ExitStack, contextmanager

import pytest

from tests.api.process import Process
from tests.api.service import Client, send, sign_in_body
from tests.conftest import LAB_HOME
from tests.guests.booted.drivers import CommandLine, Service
from tests.support.projects import own_project

LISTENER_PORTS = range(18500, 18532)
"""The ports on which the lab's guests can reach a listener."""


@pytest.fixture(autouse=True)
def _guests_are_built():
    if not (LAB_HOME / "guests/root").exists():
        pytest.skip("needs the lab's guests: run `tools/lab/guests build` as root")


@pytest.fixture
def address():
    """An address that guests can reach, and that no other test uses."""
    for port in LISTENER_PORTS:
        with (LAB_HOME / f"run/port-{port}.lock").open("w") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                socket.create_server(("127.0.0.1", port)).close()
            except OSError:
                continue
            yield f"127.0.0.1:{port}"
            return
    pytest.fail("every port that guests can reach is in use")


@pytest.fixture
def project(lab_clouds):
    with own_project(lab_clouds) as project:
        yield project


@pytest.fixture
def sign_in(project, lab_clouds, address, tmp_path):
    """Runs `stoker serve` with only the role `service`. Each call gives a client a new token."""

    def sign_in():
        auth = project.cloud["auth"]
        reply = send("POST", f"{auth['auth_url']}/auth/tokens", sign_in_body(auth))
        return Client(f"http://{address}", reply.headers["X-Subject-Token"], reply.json["token"])

    with own_project(lab_clouds, "service") as account:
        options = [f"--listen={address}", f"--guest-url=http://{address}"]
        with Process(tmp_path, *options, env=environment_for(account, tmp_path)) as process:
            try:
                yield sign_in
                api = sign_in()
                for stack in api.get("/stacks")["stacks"]:
                    api.delete(stack["links"][0]["href"])
            finally:
                process.terminate()
        assert not [line for line in process.lines() if line["level"] != "info"]


@pytest.fixture(params=["swift", "listen", "service"])
def driver(request, project, tmp_path):
    """Runs a stack in each of the ways that lets guests reach Stoker."""
    with ExitStack() as held:
        held.enter_context(private_network(project))
        if request.param == "service":
            chosen = Service(request.getfixturevalue("sign_in")())
        else:
            listens = request.param == "listen"
            options = ["--listen", request.getfixturevalue("address")] if listens else []
            chosen = CommandLine(environment_for(project, tmp_path), tmp_path, options)
        held.callback(chosen.down)
        yield chosen


def environment_for(project, folder):
    """Stoker itself uses the internal endpoints, which guests cannot reach."""
    clouds = {"own": project.cloud | {"interface": "internal"}}
    (folder / "clouds.yaml").write_text(json.dumps({"clouds": clouds}))
    return os.environ | {"OS_CLIENT_CONFIG_FILE": str(folder / "clouds.yaml"), "OS_CLOUD": "own"}


@contextmanager
def private_network(project):
    """It has no router. The lab's guests do not use Neutron's networks, so they need none."""
    client = project.client
    try:
        network = client.create("network", "/v2.0/networks", {"network": {"name": "private"}})
        subnet = {"network_id": network["id"], "cidr": "10.0.0.0/24", "ip_version": 4}
        client.create("network", "/v2.0/subnets", {"subnet": subnet | {"name": "private-subnet"}})
        yield
    finally:
        client.clean_up()
