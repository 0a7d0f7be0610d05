"""The two drivers through which a scenario runs operations: the Python API and Heat's API."""

import asyncio
import json
from contextlib import suppress
from dataclasses import dataclass
from types import SimpleNamespace
from unittest.mock import patch

from stoker.api.http import ApiRequest, UserCall
from stoker.api.users import ROUTES
from stoker.model.errors import NotReady
from stoker.service.app import ServiceApp
from stoker.service.credentials import Caller
from stoker.service.errors import ApiError
from stoker.service.orphan_trusts import delete_orphan_trusts
from stoker.service.runner import run_stored
from stoker.stacks import Observer
from tests.api.service import sign_in_body
from tests.support.crashes import CrashInjector, Killed


@dataclass
class Interruption:
    kill_at: int | None = None
    """A moment, as `CrashInjector` counts them."""
    cancel_after: float | None = None
    roll_back: bool = False
    """Whether the service rolls back after the cancel."""


def without_faults(sandbox):
    """Suspend faults, for other users' requests and for the scenario's own sign-in."""
    return patch.object(sandbox.faults, "choose", return_value=None)


class PythonDriver(Observer):
    """The Python API, which the command line calls."""

    def __init__(self, world, trace):
        self.world, self.trace = world, trace
        self.crash_injector = CrashInjector(world.sandbox)
        self.plan = None
        self.touched = set()
        """The resources that had an event in the last operation."""

    def event(self, event):
        self.trace(f"    {event.time % 1e5:9.2f} {event.path} {event.state} {event.reason}")
        if event.path and not event.type.endswith((".yaml", "ResourceGroup")):
            self.touched.add(event.path)

    def retrying(self, path, why):
        self.trace(f"              {path} retries: {why}")

    def perform(self, step, source, interruption):
        """Returns the outcome, or raises Killed or the refusal."""
        self.touched, self.plan = set(), None
        operation = self._operation(step, source, interruption.cancel_after)
        try:
            return self.world.run(self.crash_injector.run(operation, kill_at=interruption.kill_at))
        except Killed:
            self.world.restart()
            raise

    async def _operation(self, step, source, cancel_after):
        stacks, name = self.world.stacks, self.world.name
        if step == "down":
            preparing = stacks.prepare_down(name)
        elif step == "rollback":
            preparing = stacks.prepare_rollback(name)
        else:
            preparing = stacks.prepare_up(name, source)
        async with preparing as pending:
            self.plan, stop = pending.plan, asyncio.Event()
            self.trace(
                f"    plan: {[(c.resource, c.action, c.replacement) for c in self.plan.changes]}"
            )
            if cancel_after is not None:
                asyncio.get_running_loop().call_later(cancel_after, stop.set)
            return await pending.apply(allow_data_loss=True, observer=self, stop=stop)


class ServiceDriver:
    """Heat's API, called at its routes. There is no socket or thread, so the clock is virtual.

    A killed service leaves its jobs stored. The next request supersedes them, or `resume`
    continues them.
    """

    def __init__(self, world, trace):
        self.world, self.trace = world, trace
        self.crash_injector = CrashInjector(world.sandbox)
        self._kill_at = None
        self._outcomes = []
        self._start()

    def perform(self, step, source, interruption):
        """Returns the last outcome, or raises Killed or the refusal."""
        self._kill_at, self._outcomes = interruption.kill_at, []
        caller = self._sign_in()
        try:
            if step == "down":
                self._send(caller, "DELETE", self._stack_path())
            elif self._stack_path():
                self._send(caller, "PUT", self._stack_path(), _body(source))
            else:
                self._send(caller, "POST", "", {"stack_name": self.world.name, **_body(source)})
            self._run(self._run_jobs(caller, interruption))
        except Killed:
            self._start()
            raise
        return self._outcomes[-1] if self._outcomes else None

    def resume(self):
        """Do the service's background work: delete orphan trusts and run the stored jobs."""
        self._kill_at = None
        self._run(delete_orphan_trusts(self._app))
        self._run(self._run_jobs(None, Interruption()))

    def _start(self):
        app = self._app = ServiceApp(self.world.store, sandbox=self.world.sandbox)
        app.own_url, app.with_cloud = "http://stoker.example", self._with_cloud
        app.dispatcher = SimpleNamespace(dispatch=lambda stack_id: None)
        app.on_outcome.append(lambda outcome: self._outcomes.append(outcome))
        with without_faults(self.world.sandbox):
            self.world.run(app.sign_in())

    def _sign_in(self):
        sandbox = self.world.sandbox
        auth = sandbox.credentials()["auth"]
        body, headers = json.dumps(sign_in_body(auth)), {"content-type": "application/json"}
        with without_faults(sandbox):
            sent = sandbox.send("POST", auth["auth_url"] + "/auth/tokens", headers, body.encode())
            _, headers, reply = self.world.run(sent)
        return Caller(headers["x-subject-token"], json.loads(reply)["token"])

    def _stack_path(self):
        stacks = self.world.store.stacks(name=self.world.name)
        return "".join(f"/{stack.name}/{stack.id}" for stack in stacks)

    def _send(self, caller, method, path, body=None):
        target = f"/v1/{caller.project_id}/stacks{path}"
        route, parts = ROUTES.match(method, target)
        del parts["project"]
        content = json.dumps(body).encode()
        request = ApiRequest(method=method, origin="", target=target, headers={}, body=content)
        # A route runs outside any event loop, where it would read the real time.
        with patch("stoker.model.clock.time", SimpleNamespace(time=self.world.now)):
            route.handler(UserCall(request, self._app, caller), **parts)

    def _with_cloud(self, identity, work):
        async def connected():
            async with self._app.connected(identity) as cloud:
                return await work(cloud)

        return self._run(connected())

    def _run(self, coroutine):
        """The crash injector counts the moments of a request and of its jobs as one run."""
        result = self.world.run(self.crash_injector.run(coroutine, kill_at=self._kill_at))
        if self._kill_at:
            self._kill_at -= self.crash_injector.moments
        return result

    async def _run_jobs(self, caller, interruption):
        if interruption.cancel_after is None:
            return await self._dispatch()
        timer = asyncio.get_running_loop().call_later(
            interruption.cancel_after, self._cancel, caller, interruption.roll_back
        )
        try:
            return await self._dispatch()
        finally:
            timer.cancel()

    async def _dispatch(self):
        while jobs := self._app.jobs.unfinished():
            try:
                await run_stored(self._app, jobs[0].stack_id)
            except NotReady:
                await asyncio.sleep(5)

    def _cancel(self, caller, roll_back):
        action = "cancel_update" if roll_back else "cancel_without_rollback"
        with suppress(ApiError):  # Not every operation can be cancelled.
            self._send(caller, "POST", f"{self._stack_path()}/actions", {action: None})


def _body(source):
    files = dict(source.files)
    return {"template": files.pop(source.template), "files": files}
