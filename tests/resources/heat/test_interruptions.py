"""The state store fails at each write in turn, as if the process died there."""

import itertools
from contextlib import closing, suppress

import pytest

from stoker.model.errors import StateError
from stoker.store.database import Database
from tests.support.guests import LISTENER, Agent, Guests
from tests.support.world import World, attr, hot, ref, resource

SERVER = hot(
    {"server": resource("OS::Heat::DeployedServer")},
    {"settings": attr("server", "os_collect_config")},
)
WHOLE = hot(
    {
        **SERVER["resources"],
        "handle": resource("OS::Heat::WaitConditionHandle"),
        "config": resource("OS::Heat::SoftwareConfig"),
        "step": resource(
            "OS::Heat::SoftwareDeployment", server=ref("server"), config=ref("config")
        ),
    }
)


def interrupted(world, agent, writes, monkeypatch):
    """Run `up` with a limit on state writes. False if it finished within the limit."""
    count, write = itertools.count(), Database.write

    def failing(database, *arguments, **options):
        if next(count) >= writes:
            raise StateError("the process is gone")
        return write(database, *arguments, **options)

    with monkeypatch.context() as patch, suppress(StateError):
        patch.setattr(Database, "write", failing)
        return not agent.guests.during(world.up_coroutine(WHOLE, timeout=20), agent).ok
    return True


@pytest.mark.parametrize("url", [LISTENER, None], ids=["listener", "swift"])
@pytest.mark.parametrize("resume", [True, False], ids=["then up", "then down"])
def test_a_crash_at_any_write_repeats_nothing_and_leaves_nothing(url, resume, monkeypatch):
    for writes in itertools.count():
        with closing(World()) as world:
            guests = Guests(world, url)
            agent = Agent(guests, world.up(SERVER)["settings"])
            if not interrupted(world, agent, writes, monkeypatch):
                break
            if resume:
                assert guests.during(world.up_coroutine(WHOLE, timeout=60), agent).ok, writes
                assert agent.actions == ["CREATE"], writes
            world.down()
            assert (guests.documents(), world.sandbox.inventory()) == ([], {}), writes
    assert writes > 8
