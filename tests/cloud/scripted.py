"""A transport whose services answer from a script, and which notes what it was sent."""

import asyncio
import json
from dataclasses import dataclass
from urllib.parse import parse_qs, urlsplit

from stoker.cloud import connect
from stoker.model.activity import Activity, activity
from stoker.model.clock import run_virtual
from stoker.model.cloud import Collection

ID = "11111111-2222-4333-8444-555555555555"
PORTS = Collection("network", "/ports", "port", "ports")
SERVERS = Collection("compute", "/servers", "server", "servers", "/servers/detail")
VOLUMES = Collection("block-storage", "/volumes", "volume", "volumes", "/volumes/detail")
AUTH = {"auth_url": "http://identity", "username": "u", "password": "s3cret", "project_name": "p"}
CATALOG = {
    "identity": "http://identity/v3",
    "network": "http://network",
    "compute": "http://compute/v2.1",
    "volumev3": "http://volume/v3/p1",
    "image": "http://image",
    "load-balancer": "http://octavia",
    "object-store": "http://swift/v1/AUTH_p1",
    "dns": "http://dns",
    "key-manager": "http://barbican",
}
BARE_404 = (404, b"<html><body><h1>404 Not Found</h1></body></html>")


def token_body(catalog=CATALOG, regions=("One",)):
    def endpoints(url):
        return [
            {"interface": interface, "region_id": region, "url": url.replace("//", f"//{prefix}")}
            for region in regions
            for interface in ("public", "internal")
            for prefix in ["two." * (region != "One") + "internal." * (interface == "internal")]
        ]

    return {
        "token": {
            "user": {"id": "u1"},
            "project": {"id": "p1", "name": "p"},
            "roles": [{"name": "member"}],
            "issued_at": "2020-01-01T00:00:00.000000Z",
            "expires_at": "2020-01-01T01:00:00.000000Z",
            "catalog": [{"type": key, "endpoints": endpoints(url)} for key, url in catalog.items()],
        }
    }


def neutron_error(status, type, message):
    return status, {"NeutronError": {"type": type, "message": message, "detail": ""}}


@dataclass
class Sent:
    time: float
    method: str
    url: str
    headers: dict
    body: bytes | None

    @property
    def path(self):
        return urlsplit(self.url).path

    @property
    def query(self):
        return parse_qs(urlsplit(self.url).query)


class ScriptedTransport:
    """Answers are used in turn, and the last one for ever. Each is an exception, a function of the
    request, or (status, body[, headers]).
    """

    def __init__(self, *answers, token=None, latency=0.01):
        self.answers = list(answers)
        self.token = token or token_body()
        self.latency = latency
        self.keystone = None
        self.sent = []
        self.sign_ins = []

    async def send(self, method, url, headers, body):
        request = Sent(asyncio.get_running_loop().time(), method, url, dict(headers), body)
        if (method, request.path) == ("POST", "/v3/auth/tokens"):
            self.sign_ins.append(json.loads(body)["auth"])
            issued = (201, self.token, {"X-Subject-Token": f"token-{len(self.sign_ins)}"})
            answer = self.keystone or issued
        else:
            self.sent.append(request)
            answer = self.answers.pop(0) if len(self.answers) > 1 else self.answers[0]
        await asyncio.sleep(self.latency)
        if callable(answer):
            answer = answer(request)
        if asyncio.iscoroutine(answer):
            answer = await answer
        if isinstance(answer, Exception):
            raise answer
        status, content, *reply_headers = answer
        content = content if isinstance(content, bytes) else json.dumps(content).encode()
        return status, reply_headers[0] if reply_headers else {}, content

    def run(self, use, *, work=None, settings=None, **options):
        """Connect, and return what `use(cloud)` gives."""

        async def main():
            activity.set(work or Activity())
            entry = {"auth": AUTH, **(settings or {})}
            async with await connect(entry, transport=self, **options) as cloud:
                result = use(cloud)
                return await result if hasattr(result, "__await__") else result

        return run_virtual(main())


class RecordingActivity(Activity):
    def __init__(self):
        self.notes = []

    def waiting(self, what):
        self.notes.append(f"waiting for {what}")

    def retrying(self, why):
        self.notes.append("retrying")

    def unanswered(self):
        self.notes.append("unanswered")

    async def before_write(self):
        self.notes.append("write")
