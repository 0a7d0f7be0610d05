"""The service on the lab, with the clients and agents that people really use.

Stoker calls the cloud on the internal interface (localhost), and the catalog's public endpoints
are on 127.0.0.1, so a URL shows which one it came from.
"""

import asyncio
import base64
import fcntl
import json
import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlencode, urlsplit

import pytest
import yaml

from stoker.cloud import connect
from stoker.guests import signing
from tests.api.process import Process, lab_environment
from tests.api.service import Client, eventually, send, sign_in_body
from tests.api.templates import DEPLOYMENT, NETWORK, SCALING, server
from tests.conftest import LAB_HOME
from tests.support.world import attr, hot, ref, resource, unique_name

pytestmark = pytest.mark.lab

LAB = Path(__file__).parents[2] / "tools/lab"
CONFORMANCE_BIN = LAB_HOME / "conformance-venv/bin"
NOTIFY = """\
notify --data-binary '{"status": "SUCCESS", "id": "disk", "data": "formatted"}'
notify --data-binary '{"status": "SUCCESS", "id": "disk", "data": "formatted"}'
notify --data-binary '{"status": "SUCCESS", "id": "app", "data": "listening"}'
"""


@pytest.fixture(scope="module")
def clouds(lab_clouds):
    return yaml.safe_load(lab_clouds.read_text())["clouds"]


@pytest.fixture(scope="module")
def stoker(tmp_path_factory, lab_clouds):
    folder = tmp_path_factory.mktemp("serve")
    env = lab_environment(folder, lab_clouds)
    with Process(folder, "--listen=127.0.0.1:0", "--listen=127.0.0.1:0", env=env) as process:
        yield process
        process.terminate()
    assert not [each for each in process.lines() if each["level"] != "info"]


@pytest.fixture(scope="module")
def conformance(stoker):
    """The run of Heat's own API tests. It also installs os-collect-config."""
    urls = ["--url", stoker.urls[0], "--cfn-url", stoker.urls[1]]
    command = [LAB / "conformance", *urls, "--results", stoker.log.parent, r"\.tests\.api\."]
    return subprocess.run(command, capture_output=True, text=True)


@contextmanager
def in_the_catalog(urls):
    """Takes turns with `conformance`, which does the same."""
    sys.path += [str(LAB), str(LAB / "heat.d")]
    import peer
    from labtool.api import Client as Admin

    admin, types = Admin(), ("orchestration", "cloudformation")
    with (LAB_HOME / "conformance/lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        before = {type: peer.endpoints(admin, type) for type in types}
        try:
            for type, url in zip(types, urls, strict=True):
                inside = peer.urls_at(url.replace("127.0.0.1", "localhost"), type)
                peer.set_endpoints(
                    admin, type, inside | {"public": peer.urls_at(url, type)["public"]}
                )
            yield
        finally:
            for type, endpoints in before.items():
                peer.set_endpoints(admin, type, endpoints)


@pytest.fixture(scope="module")
def sign_in(stoker, clouds, conformance):
    def sign_in():
        auth = clouds["lab"]["auth"]
        reply = send("POST", keystone(clouds, "/auth/tokens"), sign_in_body(auth))
        return Client(stoker.urls[0], reply.headers["X-Subject-Token"], reply.json["token"])

    with in_the_catalog(stoker.urls):
        yield sign_in
        api = sign_in()
        for each in api.get("/stacks")["stacks"]:
            api.delete(each["links"][0]["href"])


def keystone(clouds, path):
    return clouds["lab"]["auth"]["auth_url"].removesuffix("/v3") + f"/v3{path}"


def test_heats_api_tests_pass(conformance):
    assert conformance.stdout.endswith("45 passed, 0 failed, 0 skipped\n"), conformance.stdout


@pytest.mark.heat
def test_the_openstack_client_drives_a_stack(sign_in, lab_clouds, tmp_path):
    """The client comes with the lab's Heat. It starts slowly, so it takes all commands at once."""
    name, parameters = unique_name(), {"word": {"type": "string"}}
    inner = hot(NETWORK, {"cidr": attr("subnet", "cidr")})
    outputs = {"said": {"list_join": [" ", [{"get_param": "word"}, attr("inner", "cidr")]]}}
    (tmp_path / "inner.yaml").write_text(json.dumps(inner))
    (tmp_path / "env.yaml").write_text("parameters: {word: first}")
    main = hot({"inner": resource("inner.yaml")}, outputs, parameters=parameters)
    (tmp_path / "main.yaml").write_text(json.dumps(main))
    commands = [
        f"stack create -t main.yaml -e env.yaml --wait {name}",
        f"stack resource list --nested-depth 1 {name}",
        f"stack update --existing --parameter word=second --wait {name}",
        f"stack output show {name} said",
        f"stack event list --nested-depth 1 {name}",
        f"stack delete --yes --wait {name}",
    ]
    script = "import sys; from openstackclient.shell import main\n"
    script += "sys.exit(any(main(words.split()) for words in sys.argv[1:]))"
    env = os.environ | {"OS_CLIENT_CONFIG_FILE": str(lab_clouds), "OS_CLOUD": "lab"}
    client = [LAB_HOME / "peer-venv/bin/python", "-c", script, *commands]
    ran = subprocess.run(client, env=env, cwd=tmp_path, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    for words in ("OS::Neutron::Subnet", "second 10.9.0.0/24", ".net]: CREATE_COMPLETE"):
        assert words in ran.stdout
    assert name not in sign_in().names()


def test_a_guest_is_given_the_public_url_and_curl_completes_the_stack(sign_in, stoker, clouds):
    script = {"template": NOTIFY, "params": {"notify": attr("handle", "curl_cli")}}
    resources = {
        "handle": resource("OS::Heat::WaitConditionHandle"),
        "wait": resource("OS::Heat::WaitCondition", handle=ref("handle"), count=2, timeout=240),
        "server": server(user_data_format="RAW", user_data={"str_replace": script}),
    }
    api = sign_in()
    stack = api.begin(hot(resources, {"signals": attr("wait", "data")}), unique_name())
    api.reaches(stack, "server", "CREATE_COMPLETE")
    first, repeated, last = user_data(clouds, api.ids(stack)["server"]).splitlines()
    assert f" {stoker.urls[0]}/v1/" in first
    subprocess.run(f"{first} && {repeated}", shell=True, check=True, capture_output=True)
    assert list(api.get(f"{stack}/resources/handle/metadata")["metadata"]) == ["disk"]
    assert api.show(stack)["stack_status"] == "CREATE_IN_PROGRESS"
    subprocess.run(last, shell=True, check=True, capture_output=True)
    api.settles(stack, "CREATE_COMPLETE")
    assert json.loads(api.outputs(stack)["signals"]) == {"disk": "formatted", "app": "listening"}


def user_data(clouds, server_id):
    async def read():
        async with await connect(clouds["lab-admin"]) as cloud:
            reply = await cloud.request(
                "compute", "GET", f"/servers/{server_id}", microversion="2.3"
            )
            return reply.json["server"]["OS-EXT-SRV-ATTR:user_data"]

    return base64.b64decode(asyncio.run(read())).decode()


def test_os_collect_config_polls_for_a_deployment(sign_in, stoker, tmp_path):
    api = sign_in()
    stack = api.begin(DEPLOYMENT, unique_name())
    api.reaches(stack, "server", "CREATE_COMPLETE")
    metadata = f"{stack}/resources/server/metadata"
    eventually(lambda: api.get(metadata)["metadata"]["deployments"])
    cfn = api.get(metadata)["metadata"]["os-collect-config"]["cfn"]
    assert cfn["metadata_url"] == f"{stoker.urls[1]}/v1/"
    settings = ["[DEFAULT]", f"cachedir = {tmp_path}/cache", f"backup_cachedir = {tmp_path}/backup"]
    settings += ["[cfn]", *(f"{key} = {value}" for key, value in cfn.items())]
    (tmp_path / "agent.conf").write_text("\n".join(settings))
    agent = [
        CONFORMANCE_BIN / "os-collect-config",
        "--one-time",
        "--config-file",
        "agent.conf",
        "cfn",
    ]
    polled = subprocess.run(agent, cwd=tmp_path, capture_output=True, text=True, check=True)
    [deployment] = json.loads(polled.stdout)["cfn"]["deployments"]
    inputs = {each["name"]: each["value"] for each in deployment["inputs"]}
    assert send("POST", inputs["deploy_signal_id"], {"result": "done"}).status == 200
    api.settles(stack, "CREATE_COMPLETE")
    assert api.outputs(stack) == {"result": "done"}


def test_a_webhook_scales_after_its_users_token_is_revoked(sign_in, clouds):
    creator, api = sign_in(), sign_in()
    stack = creator.create(SCALING, unique_name())
    headers = {"X-Auth-Token": api.token, "X-Subject-Token": creator.token}
    assert send("DELETE", keystone(clouds, "/auth/tokens"), headers=headers).status == 204
    assert send("GET", keystone(clouds, "/auth/tokens"), headers=headers).status == 404
    assert send("POST", api.outputs(stack)["grow"]).status == 200
    api.settles(stack, "UPDATE_COMPLETE")
    members = api.resources(api.nested(stack, "group")).values()
    assert [each["resource_status"] for each in members] == ["CREATE_COMPLETE"] * 2


def test_a_request_signed_with_ec2_credentials(sign_in, stoker, clouds):
    api = sign_in()
    path = keystone(clouds, f"/users/{api.user_id}/credentials/OS-EC2")
    credential = api("POST", path, {"tenant_id": api.project_id}).json["credential"]
    query = {"Action": "ListStacks", "AWSAccessKeyId": credential["access"]}
    query |= {"SignatureVersion": "2", "SignatureMethod": "HmacSHA256"}

    def signed(secret):
        signature = signing.version_2(secret, "GET", urlsplit(stoker.urls[1]).netloc, "/v1/", query)
        return send("GET", f"{stoker.urls[1]}/v1/?{urlencode({**query, 'Signature': signature})}")

    try:
        assert signed(credential["secret"]).body.startswith(b"<ListStacksResponse>")
        assert signed("wrong").status == 403
    finally:
        api("DELETE", f"{path}/{credential['access']}", status=204)
