"""`stoker("up demo -t main.yaml")` runs the command line, in a folder and a state of its own."""

import json
import shlex
import subprocess
import sys
import time
from pathlib import Path

import pytest
from click.testing import CliRunner

from stoker.cli.app import stoker as root
from stoker.sandbox import Sandbox
from stoker.stacks import Stacks


class CommandLine:
    def __init__(self):
        self.processes = []

    def __call__(self, words, status=0, input=None):
        result = CliRunner().invoke(root, shlex.split(words), input, catch_exceptions=False)
        assert result.exit_code == status, result.output
        assert "Traceback" not in result.output or "--debug" in words
        return result

    def json(self, words, status=0):
        return json.loads(self(f"{words} --json", status).stdout)

    def write(self, template, name="main.yaml"):
        Path(name).write_text(template if isinstance(template, str) else json.dumps(template))

    def up(self, template, options="", status=0):
        self.write(template)
        return self(f"up demo -t main.yaml --sandbox --yes {options}", status)

    def ids(self):
        resources = self.json("resources demo --nested")
        return {each["path"]: each["physical_resource_id"] for each in resources}

    def start(self, words, **streams):
        """Run as a process, for tests that need signals, pipes or a terminal."""
        piped = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        command = [sys.executable, "-m", "stoker", *shlex.split(words)]
        self.processes.append(subprocess.Popen(command, text=True, **piped | streams))
        return self.processes[-1]

    def wait_for_event(self, path, text):
        deadline = time.monotonic() + 60
        while text not in CliRunner().invoke(root, ["events", "demo", path]).stdout:
            assert time.monotonic() < deadline, f"{path} never reached {text}"
            time.sleep(0.1)


@pytest.fixture
def stoker(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TERM", "xterm")
    for name in ("FORCE_COLOR", "NO_COLOR"):
        monkeypatch.delenv(name, raising=False)
    command_line = CommandLine()
    yield command_line
    for process in command_line.processes:
        with process:
            process.kill()


@pytest.fixture
def cloud():
    """The sandbox that --sandbox uses."""
    sandbox = Sandbox(Stacks().state.sandbox_file)
    yield sandbox
    sandbox.close()
