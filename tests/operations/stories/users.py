"""A user of the command line and a user of the API, with the same methods.

Each has a cloud of its own, and records a snapshot of that cloud whenever an operation ends.
"""

import json
from dataclasses import dataclass

from click.testing import CliRunner

from stoker.cli.app import stoker as root
from stoker.stacks import Stacks
from tests.api.service import eventually
from tests.operations.stories.cloud_history import CloudHistory


@dataclass
class Result:
    state: str
    message: str


def _hook_environment(resource, hook):
    return {"resource_registry": {"resources": {resource: {"hooks": hook}}}}


class User:
    """`pause` is a resource and a hook, such as `("subnet", "pre-create")`."""

    def __init__(self, sandbox):
        self.sandbox = sandbox
        self.history = CloudHistory(sandbox)

    @property
    def cloud(self):
        """The last snapshot: each object by its label."""
        return self.history.snapshots[-1]

    @property
    def labels(self):
        """The labels in the last snapshot, without those of marks and networks' segments."""
        return {label for label in self.cloud if not label.startswith(("mark:", "segment:"))}

    def _result(self, name, message):
        self.history.record()
        return Result(self.state(name), message)


class CommandLineUser(User):
    def __init__(self, stoker, sandbox):
        super().__init__(sandbox)
        self._stoker = stoker
        self._running = None

    def up(self, template, name="demo", **options):
        return self._run(name, self._up_command(template, name, **options))

    def down(self, name="demo"):
        return self._run(name, f"down {name} --sandbox --yes")

    def adopt(self, template, ids):
        """`state adopt` never writes to the cloud, so the stack's mark comes with the `up`."""
        self._stoker.write(template)
        for resource, id in ids.items():
            self._stoker(f"state adopt demo {resource} {id} -t main.yaml --sandbox")
        assert self.up(template).state.endswith("_COMPLETE")

    def protect(self, resource):
        self._stoker(f"protect demo {resource} --sandbox")

    def begin_up(self, template, pause):
        self._begin(self._up_command(template, "demo", pause=pause))

    def begin_down(self):
        self._begin("down demo --sandbox --yes")

    def cancel(self, rollback):
        self._stoker("cancel demo --sandbox" + " --rollback" * rollback)
        return self._finish()

    def interrupt_and_continue(self):
        self._running.kill()
        self._running.communicate()
        self.history.record()
        self._begin(self._running_command)

    def clear_hook(self, resource, hook):
        self._stoker(f"hook clear demo {resource} --sandbox")
        return self._finish()

    def state(self, name="demo"):
        states = {stack["stack_name"]: stack["stack_status"] for stack in self._stoker.json("list")}
        return states.get(name, "DELETE_COMPLETE")

    def id_of(self, resource, name="demo"):
        ids = {r["path"]: r["physical_resource_id"] for r in self._stoker.json(f"resources {name}")}
        return ids[resource]

    def _up_command(
        self,
        template,
        name,
        *,
        files=None,
        parameters=None,
        pause=None,
        rollback=False,
        repair=False,
        allow_data_loss=False,
    ):
        for file, content in {"main.yaml": template, **(files or {})}.items():
            self._stoker.write(content, file)
        words = [f"up {name} -t main.yaml --sandbox --yes"]
        words += [f"-P {key}={value}" for key, value in (parameters or {}).items()]
        if pause:
            self._stoker.write(_hook_environment(*pause), "hooks.yaml")
            words.append("-e hooks.yaml")
        flags = {"--rollback": rollback, "--repair": repair, "--allow-data-loss": allow_data_loss}
        return " ".join(words + [flag for flag, given in flags.items() if given])

    def _run(self, name, command):
        ran = CliRunner().invoke(root, command.split(), catch_exceptions=False)
        assert ran.exit_code in (0, 1), ran.output
        return self._result(name, ran.output if ran.exit_code else "")

    def _begin(self, command):
        """Runs the command as a process, and returns when the run has paused at its hook."""
        earlier = self._pauses()
        self._running, self._running_command = self._stoker.start(command), command

        def has_paused():
            assert self._running.poll() is None, self._running.communicate()
            return self._pauses() > earlier

        eventually(has_paused)

    def _pauses(self):
        return CliRunner().invoke(root, ["events", "demo", "--json"]).stdout.count("paused")

    def _finish(self):
        stderr = self._running.communicate()[1]
        return self._result("demo", stderr if self._running.returncode else "")


class ApiUser(User):
    def __init__(self, service):
        super().__init__(service.sandbox)
        self._service = service
        self._api = service.client()
        self._paths = {}

    def up(self, template, name="demo", **options):
        return self.finish(name, self._send_up(template, name, **options))

    def down(self, name="demo"):
        return self.finish(name, self.send_down(name))

    def adopt(self, template, ids):
        resources = {resource: {"resource_id": id} for resource, id in ids.items()}
        data = json.dumps({"template": template, "resources": resources})
        self._paths["demo"] = self._api.begin(template, adopt_stack_data=data)
        assert self.finish().state == "ADOPT_COMPLETE"

    def protect(self, resource):
        """Heat's API has no protection, so an operator sets it in the service's state."""
        Stacks(self._service.state).protect("demo", resource)

    def begin_up(self, template, pause):
        self._send_up(template, "demo", pause=pause)
        eventually(self._pauses)

    def begin_down(self):
        self.send_down("demo")
        eventually(self._pauses)

    def cancel(self, rollback):
        action = "cancel_update" if rollback else "cancel_without_rollback"
        self._api("POST", f"{self._paths['demo']}/actions", {action: None}, 200)
        return self.finish()

    def interrupt_and_continue(self):
        earlier = self._pauses()
        self._service.stop()
        self.history.record()
        self._service.start()
        eventually(lambda: self._pauses() > earlier)

    def clear_hook(self, resource, hook):
        path = f"{self._paths['demo']}/resources/{resource}/signal"
        self._api("POST", path, {"unset_hook": hook}, 200)
        return self.finish()

    def state(self, name="demo"):
        return self._api.show(self._paths[name])["stack_status"]

    def id_of(self, resource, name="demo"):
        return self._api.ids(self._paths[name])[resource]

    def send_down(self, name):
        return self._api("DELETE", self._paths[name])

    def finish(self, name="demo", reply=None):
        if reply and reply.status >= 400:
            assert reply.status < 500, reply.body
            return self._result(name, reply.message)
        app = self._service.app
        eventually(lambda: not app.jobs.unfinished())
        eventually(lambda: not app.store.runner(self._api.project_id, app.region, name))
        shown = self._api.show(self._paths[name])
        failed = shown["stack_status"].endswith("FAILED")
        return self._result(name, shown["stack_status_reason"] if failed else "")

    def _send_up(
        self,
        template,
        name,
        *,
        files=None,
        parameters=None,
        pause=None,
        rollback=False,
        repair=False,
        allow_data_loss=False,
    ):
        """`allow_data_loss` has no field, because the request itself is the consent."""
        fields = {
            "files": {file: json.dumps(content) for file, content in (files or {}).items()},
            "parameters": parameters or {},
            "environment": _hook_environment(*pause) if pause else {},
            "disable_rollback": not rollback,
        }
        if name not in self._paths:
            self._paths[name] = self._api.begin(template, name, **fields)
            return None
        body = {"template": template, "converge": repair, **fields}
        return self._api("PUT", self._paths[name], body)

    def _pauses(self):
        events = self._api.events(self._paths["demo"])
        return sum("paused" in event["resource_status_reason"] for event in events)
