"""`stoker serve` as an operator runs it: a process with logs, metrics, TLS and signals."""

import json
import signal
import socket
import ssl
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from stoker.api.listening import tls_context
from tests.api.process import Process
from tests.api.service import Client, eventually, send, sign_in_body
from tests.api.templates import NETWORK, simple, waiting


@pytest.fixture
def serve(tmp_path):
    started = []

    def start():
        process = Process(tmp_path, "--sandbox", "--listen=127.0.0.1:0", "--listen=127.0.0.1:0")
        started.append(process)
        advice = process.stdout.readline() + process.stdout.readline()
        clouds = Path(advice.partition("OS_CLIENT_CONFIG_FILE=")[2].split()[0])
        auth = process.auth = yaml.safe_load(clouds.read_text())["clouds"]["sandbox"]["auth"]
        reply = send("POST", f"{auth['auth_url']}/auth/tokens", sign_in_body(auth))
        catalog = {e["type"]: e["endpoints"][0]["url"] for e in reply.json["token"]["catalog"]}
        url = catalog["orchestration"].partition("/v1/")[0]
        return process, Client(url, reply.headers["X-Subject-Token"], reply.json["token"])

    yield start
    for process in started:
        process.kill()
        process.communicate()


def test_the_service_continues_after_a_kill_and_stops_cleanly_on_sigterm(serve):
    process, api = serve()
    stack = api.begin(waiting(**NETWORK))
    api.reaches(stack, "subnet", "CREATE_COMPLETE")
    api.reaches(stack, "handle", "CREATE_COMPLETE")
    ids = api.ids(stack)
    process.kill()
    process.wait()

    process, api = serve()
    api.url = process.urls[1]
    reply = api("POST", f"{stack}/resources/handle/signal?Signature=secret", status=200)
    api.settles(stack, "CREATE_COMPLETE")
    assert api.ids(stack)["net"] == ids["net"]

    def read_metrics():
        return send("GET", f"{api.url}/metrics").body.decode()

    eventually(lambda: "stoker_operations_unfinished 0.0" in read_metrics())
    api.begin(waiting(), "unfinished")
    metrics = read_metrics()
    assert 'stoker_operation_seconds_count{state="CREATE_COMPLETE"} 1.0' in metrics
    assert "stoker_operations_unfinished 1.0" in metrics
    assert api.project_id not in metrics
    process.send_signal(signal.SIGTERM)
    assert process.wait(30) == 0

    assert "secret" not in process.log.read_text() and api.token not in process.log.read_text()
    [line] = [
        e for e in process.lines() if e.get("request_id") == reply.headers["X-Openstack-Request-Id"]
    ]
    assert (line["method"], line["status"], line["project_id"]) == ("POST", 200, api.project_id)
    assert {each["level"] for each in process.lines()} == {"info"}


@pytest.mark.filterwarnings("ignore")
def test_openstacksdk_drives_a_stack_on_the_sandbox(serve, tmp_path):
    """These are the calls that Ansible's module makes."""
    import openstack

    process, _ = serve()
    cloud, file = openstack.connect(**process.auth), tmp_path / "main.yaml"
    for word, call in (("one", cloud.create_stack), ("two", cloud.update_stack)):
        file.write_text(json.dumps(simple(word)))
        call("demo", template_file=str(file), tags=["a"])
        eventually(lambda: cloud.get_stack("demo").status.endswith("_COMPLETE"))
        assert cloud.get_stack("demo").outputs[0]["output_value"] == word
    assert [each.name for each in cloud.orchestration.resources("demo")] == ["it"]
    assert cloud.delete_stack("demo")
    eventually(lambda: cloud.get_stack("demo") is None)


def test_an_address_that_is_taken_is_explained(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        words = ["serve", "--sandbox", f"--listen=127.0.0.1:{taken.getsockname()[1]}"]
        ended = subprocess.run(
            [sys.executable, "-m", "stoker", *words], capture_output=True, text=True
        )
    assert (ended.returncode, "Cannot listen on 127.0.0.1" in ended.stderr) == (1, True)


def test_tls(service, tmp_path):
    certificate, key = tmp_path / "cert.pem", tmp_path / "key.pem"
    words = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    files = ["-addext", "subjectAltName=IP:127.0.0.1", "-out", certificate, "-keyout", key]
    subprocess.run([*words.split(), *files], check=True, capture_output=True)
    service.start(tls=tls_context(str(certificate), str(key)))
    versions = send("GET", service.url, context=ssl.create_default_context(cafile=certificate))
    assert versions.status == 300
    assert versions.json["versions"][0]["links"][0]["href"].startswith("https://127.0.0.1:")


def test_links_follow_a_proxys_headers(service):
    forwarded = {"Proto": "https", "Host": "cloud.example", "Prefix": "/heat"}
    reply = send("GET", service.url, headers={f"X-Forwarded-{k}": v for k, v in forwarded.items()})
    assert '"https://cloud.example/heat/v1/"' in json.dumps(reply.json)
