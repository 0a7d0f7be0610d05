"""Drives Heat and `stoker serve` with the same requests to Heat's API."""

import http.client
import json
import os
import time
import uuid
from contextlib import closing, contextmanager
from urllib.parse import urlsplit

from benchmarks import lab, workloads
from benchmarks.meter import Cost, PeakMemory, cpu_seconds
from tests.api.process import Process
from tests.api.service import sign_in_body

_TRAILING_WORK = 0.3
"""Seconds after the final status in which CPU and requests still count."""
_TIMEOUT = 900


def _connect(url):
    return closing(http.client.HTTPConnection(urlsplit(url).netloc, timeout=300))


def _call(connection, method, path, body=None, token=""):
    headers = {"Content-Type": "application/json", "Accept": "application/json"}
    text = None if body is None else json.dumps(body)
    connection.request(method, path, text, headers | ({"X-Auth-Token": token} if token else {}))
    reply = connection.getresponse()
    content = reply.read()
    if reply.status >= 400:
        raise RuntimeError(f"{method} {path}: {reply.status} {content[:1000]}")
    return reply.headers, json.loads(content) if content.startswith(b"{") else None


class Service:
    """Measures the CPU of the `engines`, and the memory of all the `processes`."""

    def __init__(self, name, url, auth, engines, processes):
        self.name, self.processes = name, processes
        self._url, self._engines = url, engines
        with _connect(auth["auth_url"]) as keystone:
            headers, body = _call(keystone, "POST", "/v3/auth/tokens", sign_in_body(auth))
        self._token = headers["X-Subject-Token"]
        self._stacks = f"/v1/{body['token']['project']['id']}/stacks"

    def prepare(self, workload):
        files = workloads.build(workload)
        self._request = {"template": json.loads(files.pop("main.yaml")), "files": files}
        self._name, self._id = f"bench-{uuid.uuid4().hex[:8]}", None

    def up(self, revision):
        body = {**self._request, "parameters": {"revision": revision}}
        if self._id:
            return self._measure("UPDATE", "PUT", f"/{self._name}/{self._id}", body)
        return self._measure("CREATE", "POST", "", {**body, "stack_name": self._name})

    def down(self):
        return self._id and self._measure("DELETE", "DELETE", f"/{self._name}/{self._id}")

    def _call_stacks(self, method, path, body=None):
        return _call(self._connection, method, self._stacks + path, body, self._token)[1]

    def _measure(self, action, *request):
        requests, cpu = lab.RequestCounter(), cpu_seconds(self._engines)
        with _connect(self._url) as self._connection, PeakMemory(self.processes) as memory:
            started = time.monotonic()
            reply = self._call_stacks(*request)
            self._id = self._id or reply["stack"]["id"]
            self._wait(action, started)
            wall = time.monotonic() - started
            time.sleep(_TRAILING_WORK)
        return Cost(wall, cpu_seconds(self._engines) - cpu, memory.mib, requests.count())

    def _wait(self, action, started):
        """Poll at intervals of a twentieth of the elapsed time, and at least 50 ms."""
        while (waited := time.monotonic() - started) < _TIMEOUT:
            time.sleep(max(0.05, waited / 20))
            stacks = self._call_stacks("GET", f"?id={self._id}")["stacks"]
            status = stacks[0]["stack_status"] if stacks else "DELETE_COMPLETE"
            if status == f"{action}_COMPLETE":
                return
            if status == f"{action}_FAILED":
                raise RuntimeError(f"{self.name}: {status}: {stacks[0]['stack_status_reason']}")
        raise TimeoutError(f"{self.name} has not finished with the stack {self._name}")


def heat(auth):
    engine, *apis = map(lab.pid_of, ("heat-engine", "heat-api", "heat-api-cfn"))
    return Service("Heat", lab.HEAT_URL, auth, [engine], [engine, *apis])


@contextmanager
def stoker(auth, folder):
    env = {name: value for name, value in os.environ.items() if not name.startswith("OS_")} | {
        "OS_CLIENT_CONFIG_FILE": str(lab.CLOUDS),
        "OS_CLOUD": "lab-admin",
        "STOKER_STATE": f"sqlite:///{folder}/serve.db",
        "STOKER_KEY_FILE": f"{folder}/serve.key",
    }
    with Process(folder, "--listen=127.0.0.1:0", env=env) as process:
        try:
            yield Service("Stoker", process.urls[0], auth, [process.pid], [process.pid])
        finally:
            process.terminate()
