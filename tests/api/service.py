"""The service on a thread of this process, and a small client that speaks to it over HTTP."""

import asyncio
import http.client
import json
import threading
import time
import weakref
from concurrent.futures import Future
from contextlib import closing
from dataclasses import dataclass
from urllib.parse import urlsplit

from stoker.api import server
from stoker.sandbox import Sandbox
from stoker.service.app import ServiceApp
from stoker.service.settings import ServiceSettings
from stoker.stacks import Stacks
from tests.support.ports import reserve_port


def eventually(check):
    """Call `check` until it returns a true value, and return that value."""
    pause, deadline = 0.01, time.monotonic() + 200
    while not (answer := check()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(pause := min(pause * 1.3, 1))
    return answer


@dataclass
class Response:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)

    @property
    def error(self):
        """The status and Heat's type."""
        return self.status, self.json["error"].get("type")

    @property
    def message(self):
        return self.json["error"]["message"]


def send(method, url, body=None, headers=None, context=None):
    parts = urlsplit(url)
    if parts.scheme == "https":
        connection = http.client.HTTPSConnection(parts.netloc, timeout=60, context=context)
    else:
        connection = http.client.HTTPConnection(parts.netloc, timeout=60)
    headers = dict(headers or {})
    if not isinstance(body, bytes | None):
        body, headers["Content-Type"] = json.dumps(body).encode(), "application/json"
    with closing(connection):
        target = parts.path + (f"?{parts.query}" if parts.query else "")
        connection.request(method, target or "/", body, headers)
        reply = connection.getresponse()
        return Response(reply.status, reply.headers, reply.read())


def sign_in_body(auth):
    domain = {"name": "Default"}
    user = {"name": auth["username"], "password": auth["password"], "domain": domain}
    identity = {"methods": ["password"], "password": {"user": user}}
    scope = {"project": {"name": auth["project_name"], "domain": domain}}
    return {"auth": {"identity": identity, "scope": scope}}


class Client:
    """A path is relative to the project's endpoint. A stack is given by its own path."""

    def __init__(self, url, token, body):
        self.url, self.token = url, token
        self.project_id, self.user_id = body["project"]["id"], body["user"]["id"]

    def __call__(self, method, path, body=None, status=None):
        url = path if "://" in path else f"{self.url}/v1/{self.project_id}{path}"
        response = send(method, url, body, {"X-Auth-Token": self.token})
        assert status in (None, response.status), response.body
        return response

    def get(self, path):
        return self("GET", path, status=200).json

    def begin(self, template, name="demo", **fields):
        body = {"stack_name": name, "template": template, **fields}
        return f"/stacks/{name}/{self('POST', '/stacks', body, 201).json['stack']['id']}"

    def create(self, template, name="demo", **fields):
        self.settles(stack := self.begin(template, name, **fields), "CREATE_COMPLETE")
        return stack

    def update(self, stack, template, ends="UPDATE_COMPLETE", **fields):
        self("PUT", stack, {"template": template, **fields}, 202)
        return self.settles(stack, ends)

    def act(self, stack, action, ends):
        self("POST", f"{stack}/actions", {action: None}, 200)
        return self.settles(stack, ends)

    def delete(self, stack):
        self("DELETE", stack, status=204)
        self.settles(stack, "DELETE_COMPLETE")

    def show(self, stack):
        return self.get(stack)["stack"]

    def settles(self, stack, state):
        def at_rest():
            shown = self.show(stack)
            now = shown["stack_status"]
            will_roll_back = state.startswith("ROLLBACK") and not now.startswith("ROLLBACK")
            return not now.endswith("IN_PROGRESS") and not will_roll_back and shown

        shown = eventually(at_rest)
        assert shown["stack_status"] == state, shown["stack_status_reason"]
        return shown

    def outputs(self, stack):
        return {each["output_key"]: each["output_value"] for each in self.show(stack)["outputs"]}

    def resources(self, stack, query=""):
        return {e["resource_name"]: e for e in self.get(f"{stack}/resources?{query}")["resources"]}

    def ids(self, stack):
        return {name: e["physical_resource_id"] for name, e in self.resources(stack).items()}

    def reaches(self, stack, name, state):
        eventually(lambda: self.resources(stack).get(name, {}).get("resource_status") == state)

    def attributes(self, stack, name):
        return self.get(f"{stack}/resources/{name}")["resource"]["attributes"]

    def nested(self, stack, name):
        links = self.resources(stack)[name]["links"]
        return (
            "/stacks" + next(e["href"] for e in links if e["rel"] == "nested").split("/stacks")[1]
        )

    def events(self, stack, query="sort_dir=asc"):
        return self.get(f"{stack}/events?{query}")["events"]

    def names(self, query=""):
        return [each["stack_name"] for each in self.get(f"/stacks?{query}")["stacks"]]


class Service:
    """The service, on the sandbox. It can be restarted on the same state and port."""

    def __init__(self, state):
        self.state, self.sandbox = state, Sandbox(seed=1)
        self.url, self._thread = None, None
        self._reservation = reserve_port()
        weakref.finalize(self, self._reservation.close)

    def start(self, tls=None, dispatcher=None, **settings):
        self.stop()
        port = self._reservation.getsockname()[1]
        options = {"dispatcher": dispatcher} if dispatcher else {}
        started, self._stopping = Future(), Future()

        async def serve():
            with closing(
                ServiceApp(self.state, sandbox=self.sandbox, settings=ServiceSettings(**settings))
            ) as app:
                async with server.serving(app, [("127.0.0.1", port)], tls=tls, **options) as urls:
                    self.app = app
                    started.set_result(urls[0])
                    await asyncio.wrap_future(self._stopping)

        self._thread = threading.Thread(target=lambda: asyncio.run(serve()), daemon=True)
        self._thread.start()
        self.url = started.result(30)
        return self

    def stop(self):
        if self._thread:
            self._stopping.set_result(None)
            self._thread.join()
            self._thread = None

    def wait_until_idle(self):
        """A stack shows as complete before its job is removed and its lock is released."""
        store = self.app.store

        def is_idle():
            return not self.app.jobs.unfinished() and not any(
                store.runner(stack.project_id, stack.region, stack.name)
                for stack in store.stacks(deleted=True)
            )

        eventually(is_idle)

    def client(self, cloud="lab", **auth):
        auth = self.sandbox.credentials(cloud)["auth"] | auth
        return self.signed_in(sign_in_body(auth))

    def signed_in(self, request):
        url = self.sandbox.credentials()["auth"]["auth_url"] + "/auth/tokens"
        headers = {"content-type": "application/json"}
        sent = self.sandbox.send("POST", url, headers, json.dumps(request).encode())
        status, headers, body = asyncio.run(sent)
        assert status == 201, body
        return Client(self.url, headers["x-subject-token"], json.loads(body)["token"])

    def user_with(self, role, name="someone"):
        """A client for a new user of the project that `lab` is in."""

        def admin(method, path, body=None):
            return self.sandbox.call("identity", method, f"/v3{path}", body, cloud="lab-admin")

        user = admin("POST", "/users", {"user": {"name": name, "password": "pw"}})["user"]["id"]
        role_id = admin("GET", f"/roles?name={role}")["roles"][0]["id"]
        admin("PUT", f"/projects/{self.client().project_id}/users/{user}/roles/{role_id}")
        return self.client(username=name, password="pw")

    def use_stacks(self, work):
        """Await `work(stacks)` on the service's state, as the command line would."""
        if self._thread:
            self.wait_until_idle()

        async def run():
            async with Stacks(self.state, sandbox=self.sandbox) as stacks:
                return await work(stacks)

        return asyncio.run(run())

    def revoke(self, client):
        headers = {"x-subject-token": client.token}
        self.sandbox.call("identity", "DELETE", "/v3/auth/tokens", headers=headers)

    def objects(self, kind):
        return self.sandbox.inventory().get(kind, [])
