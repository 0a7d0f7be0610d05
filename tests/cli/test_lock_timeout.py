"""`--lock-timeout` waits for another runner."""

from contextlib import ExitStack

import pytest

from stoker.stacks import Stacks
from tests.support.world import hot, resource

TEMPLATE = hot({"it": resource("OS::Heat::TestResource")})
COMMANDS = [
    "up demo -t main.yaml --sandbox --yes",
    "plan demo -t main.yaml --sandbox",
    "down demo --sandbox --yes",
    "rollback demo --to 1 --sandbox --yes",
    "protect demo",
    "unprotect demo",
    "import demo --from-heat --sandbox",
    "state move demo it other",
    "state adopt demo it some-id --sandbox",
    "state forget demo --yes",
    "state export demo",
    "state restore backup",
]


@pytest.fixture
def other_runner(stoker, monkeypatch):
    monkeypatch.setattr("stoker.operations.lock_wait._POLL_SECONDS", 0.01)
    stoker.up(TEMPLATE)
    stoker("state export demo -o backup")
    store = Stacks().state.store
    [stack] = store.stacks()
    with ExitStack() as held:
        held.enter_context(store.lock(stack.project_id, stack.region, "demo"))
        yield held


def test_every_command_that_locks_waits_and_then_gives_up(stoker, other_runner):
    assert "--lock-timeout" in stoker(COMMANDS[0], 1).stderr
    for command in COMMANDS:
        said = stoker(f"{command} --lock-timeout 0.02s", 1).stderr
        assert said.count("Waiting for up to") == 1, command
        assert "did not end within 0.02 seconds" in said


@pytest.mark.parametrize("command", [COMMANDS[0], COMMANDS[4]])
def test_a_command_goes_on_when_the_lock_is_released(stoker, other_runner, monkeypatch, command):
    monkeypatch.setattr("stoker.cli.context._say_waiting", lambda _: other_runner.close())
    stoker(f"{command} --lock-timeout 10m")
