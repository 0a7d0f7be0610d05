"""`--lock-timeout` waits for another runner."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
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


def test_existing_inputs_are_read_after_the_wait(stoker, other_runner, monkeypatch):
    def other_runner_changes_the_template(_message):
        other_runner.close()
        stoker.write(hot({"newer": resource("OS::Heat::None")}))
        stacks = Stacks(sandbox=True)
        with ThreadPoolExecutor() as thread:
            thread.submit(asyncio.run, up(stacks)).result()

    async def up(stacks):
        async with stacks:
            assert (await stacks.up("demo", stacks.gather("main.yaml"))).ok

    monkeypatch.setattr("stoker.cli.context._say_waiting", other_runner_changes_the_template)
    stoker("up demo --existing --sandbox --yes --lock-timeout 10m")
    assert list(stoker.ids()) == ["newer"]
