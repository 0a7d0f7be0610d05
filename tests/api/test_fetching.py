"""A template cannot make the service read its files or reach its network.

Connections are made only to servers that these tests start on loopback. Every other address is
tried on the check alone.
"""

import json
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from ipaddress import ip_network

import pytest

from stoker.service.fetching import Fetcher, may_connect
from stoker.service.settings import ServiceSettings
from tests.api.templates import simple
from tests.support.world import attr, hot, resource

ALLOWED, BARRED = "127.0.0.1", "127.0.0.2"
ONLY_ALLOWED = (ip_network(ALLOWED),)


class Pages(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.visits.append(self.path)
        target = self.path.partition("/to/")[2]
        self.send_response(302 if target else 200)
        self.send_header("Location", target)
        self.end_headers()
        self.wfile.write(json.dumps(self.server.pages.get(self.path, simple())).encode())

    def log_message(self, *_): ...


@pytest.fixture
def sites():
    """Two servers on one port, of which the operator may allow the first."""
    first = HTTPServer((ALLOWED, 0), Pages)
    servers = [first, HTTPServer((BARRED, first.server_port), Pages)]
    for each in servers:
        each.visits, each.pages, each.url = [], {}, "http://{}:{}".format(*each.server_address)
        threading.Thread(target=each.serve_forever, args=[0.01], daemon=True).start()
    yield servers
    for each in servers:
        each.shutdown()
        each.server_close()


def test_only_public_addresses_pass_the_check():
    barred = """
        127.0.0.1 127.9.9.9 0.0.0.0 10.0.0.1 172.16.0.1 192.168.1.1 169.254.0.1 100.64.0.1
        192.0.0.8 198.18.0.1 224.0.0.1 240.0.0.1 255.255.255.255 :: ::1 fe80::1%eth0 fd00::1 fec0::1
        ff02::1 ::ffff:127.0.0.1 ::ffff:169.254.0.1 ::10.0.0.1 64:ff9b::10.0.0.1 2002:7f00:1::
        2001::1 64:ff9b:1::1
    """.split()  # noqa: SIM905
    assert [each for each in barred if may_connect(each)] == []
    assert all(map(may_connect, ["8.8.8.8", "2606:4700::1", "::ffff:8.8.8.8", "64:ff9b::8.8.8.8"]))
    assert may_connect("10.1.2.3", [ip_network("10.1.0.0/16")])
    assert not may_connect("10.2.2.3", [ip_network("10.1.0.0/16")])


def test_loopback_is_not_fetched_from_in_any_way(api, sites):
    url, port = f"{sites[0].url}/t.yaml", sites[0].server_port
    bodies = [
        *({"template_url": f"http://{host}:{port}/t.yaml"} for host in (ALLOWED, "localhost")),
        {"template": hot({"it": resource(url)})},
        {"template": hot({"it": resource("AWS::CloudFormation::Stack", TemplateURL=url)})},
        {"template": hot({"it": resource("OS::Heat::Value", value={"get_file": url})})},
        {
            "template": hot({"it": resource("A::B")}),
            "environment": {"resource_registry": {"A::B": url}},
        },
    ]
    for body in bodies:
        assert "not public" in api("POST", "/stacks", {"stack_name": "demo", **body}, 400).message
    assert sites[0].visits == []


def test_a_template_and_its_files_are_fetched_from_an_allowed_address(service, api, sites):
    service.start(allowed_networks=ONLY_ALLOWED)
    sites[0].pages["/main.yaml"] = hot({"it": resource("inner.yaml")}, {"said": attr("it", "said")})
    assert api.outputs(api.create(None, template_url=f"{sites[0].url}/main.yaml")) == {
        "said": "one"
    }
    assert sites[0].visits == ["/main.yaml", "/inner.yaml"]


def test_a_redirect_is_checked_too(sites):
    allowed, barred = sites
    fetcher = Fetcher(ServiceSettings(allowed_networks=ONLY_ALLOWED))
    assert json.loads(fetcher.fetch(f"{allowed.url}/to/{allowed.url}/t")) == simple()
    with pytest.raises(OSError, match="not public"):
        fetcher.fetch(f"{allowed.url}/to/{barred.url}/t")
    assert barred.visits == []


def test_dns_rebinding_does_not_bypass_the_check(sites, monkeypatch):
    answers, resolve = iter([ALLOWED]), socket.getaddrinfo
    monkeypatch.setattr(
        socket, "getaddrinfo", lambda _, *a, **k: resolve(next(answers, BARRED), *a, **k)
    )
    fetcher = Fetcher(ServiceSettings(allowed_networks=ONLY_ALLOWED))
    url = f"http://rebinding.test:{sites[0].server_port}/t"
    assert json.loads(fetcher.fetch(url)) == simple()
    with pytest.raises(OSError, match="not public"):
        fetcher.fetch(url)
    assert sites[1].visits == []


def test_a_fetch_is_limited_in_size(sites):
    with pytest.raises(OSError, match="larger"):
        Fetcher(ServiceSettings(allowed_networks=ONLY_ALLOWED, max_body_bytes=10)).fetch(
            sites[0].url
        )


def test_no_local_file_is_read(api, tmp_path):
    (file := tmp_path / "local.yaml").write_text(json.dumps(simple("from the disk")))
    for name in (str(file), file.as_uri()):
        for body in [
            {"template_url": name},
            {"template": hot({"it": resource(name)}, description="see https://example.test")},
            {"template": hot({"it": resource("OS::Heat::Value", value={"get_file": name})})},
            {"template": hot({}), "environment_files": [name]},
        ]:
            refusal = api("POST", "/stacks/preview", {"stack_name": "demo", **body}, 400)
            assert b"from the disk" not in refusal.body
