"""Runs one stack through the command line or through the service, with the same methods."""

import json
import subprocess
import sys
from pathlib import Path

NAME = "demo"


def text_of(template):
    return template.read_text() if isinstance(template, Path) else json.dumps(template)


class CommandLine:
    def __init__(self, environment, folder, listener_options):
        self._environment, self._folder = environment, folder
        self._listener_options = listener_options
        self._exists = False
        self.has_listener = bool(listener_options)

    def up(self, template, **parameters):
        """Returns the outputs."""
        self._up(template, parameters, status=0)
        return json.loads(self._run("outputs", NAME, "--json").stdout)

    def fail(self, template, **parameters):
        """Returns all that the user is told about the failure."""
        done = self._up(template, parameters, status=1)
        return done.stdout + done.stderr

    def down(self):
        if self._exists:
            self._run("down", NAME, "--yes", "--timeout", "200", *self._listener_options)
        self._exists = False

    def _up(self, template, parameters, status):
        self._exists = True
        (self._folder / "main.yaml").write_text(text_of(template))
        options = [f"-P{name}={value}" for name, value in parameters.items()]
        options += ["--yes", "--timeout", "200", *self._listener_options]
        return self._run("up", NAME, "-t", "main.yaml", *options, status=status)

    def _run(self, *words, status=0):
        command = [sys.executable, "-m", "stoker", *words]
        done = subprocess.run(
            command, env=self._environment, cwd=self._folder, capture_output=True, text=True
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done


class Service:
    has_listener = True

    def __init__(self, api):
        self._api, self._stack = api, None

    def up(self, template, **parameters):
        self._up(template, parameters, "COMPLETE")
        return self._api.outputs(self._stack)

    def fail(self, template, **parameters):
        return self._up(template, parameters, "FAILED")["stack_status_reason"]

    def down(self):
        if self._stack:
            self._api.delete(self._stack)
        self._stack = None

    def _up(self, template, parameters, status):
        text = text_of(template)
        if self._stack:
            return self._api.update(self._stack, text, f"UPDATE_{status}", parameters=parameters)
        self._stack = self._api.begin(text, NAME, parameters=parameters)
        return self._api.settles(self._stack, f"CREATE_{status}")
