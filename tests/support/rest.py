"""A small, raw OpenStack client that works with both the lab and a sandbox."""

import asyncio
import http.client
import json
import time
import uuid
from dataclasses import dataclass
from urllib.parse import urlsplit

import yaml

from stoker.sandbox import Sandbox

_ALIASES = {
    "container-infrastructure-management": "container-infra",
    "message": "messaging",
    "shared-file-system": "sharev2",
    "workflow": "workflowv2",
}
"""The lab's catalog has the older names that these services still install with."""


@dataclass
class Response:
    status: int
    headers: dict
    content: bytes

    @property
    def json(self):
        return json.loads(self.content) if self.content else None


class LabTransport:
    is_lab = True
    now = staticmethod(time.time)
    sleep = staticmethod(time.sleep)

    def __init__(self, clouds_file):
        self._clouds = yaml.safe_load(clouds_file.read_text())["clouds"]
        self.tokens = {}

    def credentials(self, cloud):
        return self._clouds[cloud]

    def send(self, method, url, headers, body):
        parts = urlsplit(url)
        connection = http.client.HTTPConnection(parts.netloc, timeout=120)
        try:
            connection.request(method, url.split(parts.netloc, 1)[1] or "/", body, headers)
            reply = connection.getresponse()
            return reply.status, {k.lower(): v for k, v in reply.getheaders()}, reply.read()
        finally:
            connection.close()


class _NoDelayLoop(asyncio.SelectorEventLoop):
    def call_later(self, delay, callback, *args, context=None):
        return self.call_soon(callback, *args, context=context)


class SandboxTransport:
    """A sandbox whose clock moves only in `sleep`."""

    is_lab = False

    def __init__(self, **options):
        self._time = 1_800_000_000.0
        self._loop = _NoDelayLoop()
        self.sandbox = Sandbox(**{"clock": self.now, "seed": 0} | options)
        self.credentials = self.sandbox.credentials
        self.tokens = {}

    def now(self):
        return self._time

    def sleep(self, seconds):
        self._time += seconds

    def send(self, method, url, headers, body):
        return self._loop.run_until_complete(self.sandbox.send(method, url, headers, body))

    def close(self):
        self._loop.close()
        self.sandbox.close()


class Client:
    """One user. A path starts at the service's catalog URL, unless it is a whole URL."""

    def __init__(self, transport, cloud="lab", cleanups=None):
        self.transport = transport
        self.is_lab = transport.is_lab
        self.auth = transport.credentials(cloud)["auth"]
        self.headers = {}  # Sent with every request, such as a microversion.
        self._cleanups = [] if cleanups is None else cleanups
        if cloud not in transport.tokens:
            transport.tokens[cloud] = self._log_in()
        self.token, self.token_body = transport.tokens[cloud]
        self.project_id = self.token_body["project"]["id"]
        self.user_id = self.token_body["user"]["id"]

    def as_user(self, cloud):
        """A client for another user of the same cloud. Both clients share their clean-ups."""
        return Client(self.transport, cloud, self._cleanups)

    def _log_in(self):
        domain = {"domain": {"name": "Default"}}
        user = {"name": self.auth["username"], "password": self.auth["password"], **domain}
        auth = {
            "identity": {"methods": ["password"], "password": {"user": user}},
            "scope": {"project": {"name": self.auth["project_name"], **domain}},
        }
        self.token = None
        reply = self.request(None, "POST", self.auth["auth_url"] + "/auth/tokens", {"auth": auth})
        assert reply.status == 201, reply
        return reply.headers["x-subject-token"], reply.json["token"]

    def endpoint(self, service, interface="public"):
        types = (service, _ALIASES.get(service))
        (entry,) = (e for e in self.token_body["catalog"] if e["type"] in types)
        return next(e["url"] for e in entry["endpoints"] if e["interface"] == interface).rstrip("/")

    def request(self, service, method, path, body=None, headers=None):
        """Return the Response, whatever its status. A header set to None is not sent."""
        sent = {"X-Auth-Token": self.token, "Accept": "application/json"}
        if body is not None and not isinstance(body, bytes):
            body = json.dumps(body).encode()
            sent["Content-Type"] = "application/json"
        sent = {k: v for k, v in (sent | self.headers | (headers or {})).items() if v is not None}
        url = path if path.startswith("http") else self.endpoint(service) + path
        return Response(*self.transport.send(method, url, sent, body))

    def call(self, service, method, path, body=None, headers=None):
        """Return the JSON of a request that must succeed."""
        reply = self.request(service, method, path, body, headers)
        assert reply.status < 300, (method, path, reply.status, reply.content)
        return reply.json

    def get(self, service, path):
        return self.call(service, "GET", path)

    def create(self, service, path, body, headers=None):
        """POST to a collection, return the object unwrapped, and delete it after the test."""
        created = self.call(service, "POST", path, body, headers)
        created = next(iter(created.values())) if len(created) == 1 else created
        self.defer(self.remove, service, f"{path}/{created['id']}")
        return created

    def remove(self, service, path):
        """Delete an object if it is there, and wait until it has gone."""

        def accepted():
            reply = self.request(service, "DELETE", path)
            assert reply.status < 300 or reply.status in (400, 404, 409), (path, reply)
            return reply.status not in (400, 409) and reply.status

        if self.wait(accepted, what=f"DELETE {path} to be accepted") != 404:
            self.wait(
                lambda: self.request(service, "GET", path).status == 404, what=f"{path} to go"
            )

    def defer(self, function, *args):
        """Run a function after the test. The last function deferred runs first."""
        self._cleanups.append((function, args))

    def clean_up(self):
        failures = []
        while self._cleanups:
            function, args = self._cleanups.pop()
            try:
                function(*args)
            except AssertionError as failure:
                failures.append(failure)
        assert not failures

    def wait(self, condition, timeout=60, what="a condition"):
        """Poll until `condition()` is true, and return its value."""
        deadline = self.transport.now() + timeout
        while not (value := condition()):
            assert self.transport.now() < deadline, f"timed out waiting for {what}"
            self.transport.sleep(0.2)
        return value

    @staticmethod
    def unique(prefix="contract"):
        return f"{prefix}-{uuid.uuid4().hex[:10]}"
