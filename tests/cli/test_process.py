"""Behaviour that needs a real process: signals, terminals, pipes and imports."""

import json
import os
import pty
import re
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

from stoker.cli.registry import COMMANDS
from tests.api.service import eventually
from tests.cli.templates import NET, NETWORK, SLOW
from tests.support.world import hot

UP = "up demo -t main.yaml --sandbox"


class Terminal:
    def __init__(self, stoker, words, **options):
        self._ours, theirs = pty.openpty()
        self.process = stoker.start(words, stdin=theirs, stdout=theirs, stderr=theirs, **options)
        os.close(theirs)
        self.raw = b""

    @property
    def text(self):
        return re.sub(r"\x1b\[[?0-9;]*[a-zA-Z]", "", self.raw.decode(errors="replace"))

    def expect(self, pattern):
        with suppress(OSError):
            while not re.search(pattern, self.text) and (more := os.read(self._ours, 65536)):
                self.raw += more
        assert re.search(pattern, self.text), self.text

    def wait_until_it_reads(self):
        """Python misses a signal that comes between its prompt and its read."""
        stat = Path(f"/proc/{self.process.pid}/stat")
        eventually(lambda: stat.read_text().rpartition(")")[2].split()[0] == "S")

    def type(self, text):
        os.write(self._ours, text.encode())

    def finish(self, pattern):
        self.expect(pattern)
        status = self.process.wait()
        os.close(self._ours)
        return status


def test_a_terminal_is_asked_sees_live_progress_and_can_stop_it(stoker):
    stoker.write(SLOW)
    terminal = Terminal(stoker, UP)
    terminal.expect(r"Create the new stack demo in cloud sandbox, project demo, region RegionOne\?")
    terminal.type("y\n")
    terminal.expect(r"slow +creating")
    terminal.expect(r"last +waiting for slow")
    terminal.process.send_signal(signal.SIGINT)
    assert terminal.finish("To continue, run the same command again") == 1
    assert b"\x1b[32m" in terminal.raw
    assert "CREATE_COMPLETE" in stoker(f"{UP} --yes -P wait=0").stderr


def test_live_progress_does_not_erase_a_password_prompt(stoker, monkeypatch):
    stoker.write(NETWORK)
    monkeypatch.setenv("OS_AUTH_URL", "http://keystone.invalid")
    monkeypatch.setenv("OS_USERNAME", "u")
    # A new session keeps the prompt off the terminal that runs the tests.
    terminal = Terminal(stoker, "plan demo -t main.yaml", start_new_session=True)
    terminal.expect("Password for u")
    time.sleep(0.3)
    terminal.type("\n")
    assert terminal.finish("have no password") == 1
    assert re.search(rb"Password for u on envvars: \r\n", terminal.raw)


@pytest.mark.parametrize("answer", ["\n", signal.SIGINT])
def test_anything_but_yes_changes_nothing(stoker, monkeypatch, answer):
    stoker.up(NETWORK)
    monkeypatch.setenv("NO_COLOR", "1")
    terminal = Terminal(stoker, "down demo --sandbox")
    terminal.expect(r"Delete the existing stack demo .*\[y/N\]")
    terminal.wait_until_it_reads()
    terminal.type(answer) if answer == "\n" else terminal.process.send_signal(answer)
    assert terminal.finish("nothing was changed|Interrupted") == 1
    assert not re.search(rb"\x1b\[[0-9;]*m|Traceback", terminal.raw)
    assert stoker.json("show demo")["stack_status"] == "CREATE_COMPLETE"


@pytest.mark.parametrize("how", ["cancel", signal.SIGTERM, signal.SIGKILL])
def test_a_run_is_exclusive_until_it_is_stopped(stoker, cloud, how):
    stoker.write(SLOW)
    runner = stoker.start(f"{UP} --yes")
    stoker.wait_for_event("slow", "CREATE_IN_PROGRESS")
    assert f"pid {runner.pid}" in stoker(f"{UP} --yes", 1).stderr
    stoker("cancel demo") if how == "cancel" else runner.send_signal(how)
    followed = stoker("events demo --follow --json").stdout.splitlines()
    said = runner.communicate()[1]

    if how == signal.SIGKILL:
        assert "(interrupted)" in stoker("list").stdout
        assert "stoker up demo --existing" in stoker("show demo").stderr
    else:
        assert (runner.returncode, "To continue" in said) == (1, True)
        assert "cancelled" in json.loads(followed[-1])["resource_status_reason"]
    stoker("up demo --existing --sandbox --yes -P wait=0")
    assert len(cloud.inventory()["network"]) == 1


def test_a_hook_is_cleared_from_another_shell_even_if_nobody_reads_the_run(stoker):
    stoker.write(hot({"net": NET}, {"a": "b"}))
    stoker.write({"resource_registry": {"resources": {"net": {"hooks": "pre-create"}}}}, "env.yaml")
    runner = stoker.start(f"{UP} --yes -e env.yaml")
    runner.stdout.close()
    runner.stderr.close()
    stoker.wait_for_event("net", "pre-create")
    assert "paused at pre-create" in stoker("resources demo").stdout
    stoker("hook clear demo net")
    assert runner.wait() == 0


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_data_that_cannot_be_written_is_a_failure(stoker):
    with open("/dev/full", "w") as full:
        process = stoker.start("list --json", stdout=full)
    assert process.communicate()[1].startswith("error: No space left")
    assert process.returncode == 1


def imported_by(*words):
    code = "import atexit, sys; atexit.register(lambda: print(*sys.modules, file=sys.stderr))\n"
    command = [sys.executable, "-c", code + "from stoker.cli import main; main()", *words]
    return set(subprocess.run(command, capture_output=True, text=True, check=True).stderr.split())


def test_help_and_list_load_only_what_they_need(stoker):
    stoker.up(hot({}))
    heavy = {"aiohttp", "alembic", "cryptography", "keystoneauth1", "openstack", "rich", "yaml"}
    heavy |= {f"stoker.{part}" for part in ("cloud", "engine", "resources", "sandbox", "template")}
    assert not imported_by("--help") & {*heavy, "asyncio", "sqlalchemy", "stoker.model"}
    listing = imported_by("list")
    assert "stoker.store" in listing
    assert not listing & heavy


def test_up_loads_only_what_it_needs(stoker):
    stoker.up(hot({}))
    stoker.write(hot({"greeting": {"type": "OS::Heat::Value", "properties": {"value": "hello"}}}))
    loaded = imported_by(*UP.split(), "--yes")
    assert "stoker.resources.heat.value" in loaded
    libraries = {"aiohttp", "alembic", "keystoneauth1", "openstack", "yaql"}
    features = {"api", "preview", "rehearsal", "report.page", "report_data", "service", "sweep"}
    features |= {"cli.all_stacks", "project.definition", "stacks.project"}
    features |= {"resources.neutron.port", "sandbox.neutron", "sandbox.nova"}
    features |= {f"model.{part}" for part in ("assertion", "imports", "rehearsal", "report_data")}
    assert not loaded & {*libraries, *(f"stoker.{feature}" for feature in features)}


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_help(stoker, name):
    assert f"  {name} " in stoker("--help").stdout
    assert stoker(f"{name} --help").stdout.startswith(f"Usage: stoker {name} ")


def test_completion_knows_stacks_and_their_resources(stoker):
    def complete(line):
        words = {"COMP_WORDS": line, "COMP_CWORD": str(line.count(" "))}
        process = stoker.start("", env={**os.environ, **words, "_STOKER_COMPLETE": "bash_complete"})
        return [each.partition(",")[2] for each in process.communicate()[0].split()]

    stoker.up(NETWORK)
    assert complete("stoker dr") == ["drift"]
    assert complete("stoker show d") == ["demo"]
    assert complete("stoker protect demo s") == ["subnet"]
    assert complete("stoker up demo --replace s") == ["subnet"]
    assert complete("stoker graph demo --why subnet n") == ["net"]
    assert complete("stoker outputs demo ") == sorted(NETWORK["outputs"])
    # This is how bash breaks up OS::Nova::ServerG.
    assert complete("stoker types OS :: Nova :: ServerG") == ["ServerGroup"]
