"""The Python API documents every public method, and can give guests a URL."""

import asyncio
import inspect

import pytest

import stoker.stacks
from stoker.sandbox import Sandbox
from stoker.stacks import Pending, PendingSweep, Stacks, State
from tests.support.world import attr, hot, resource, source_of


@pytest.mark.parametrize("public_class", [Stacks, State, Pending, PendingSweep])
def test_every_public_method_has_a_docstring(public_class):
    members = [item for item in inspect.getmembers(public_class) if not item[0].startswith("_")]
    assert members
    assert [name for name, member in members if not member.__doc__] == []


def test_every_exported_name_can_be_imported():
    assert [name for name in stoker.stacks.__all__ if not hasattr(stoker.stacks, name)] == []


def test_guests_are_given_the_guest_url(tmp_path):
    handle = resource("OS::Heat::WaitConditionHandle")
    source = source_of(hot({"handle": handle}, {"url": attr("handle", "endpoint")}))

    async def up():
        state, url = f"sqlite:///{tmp_path}/state.db", "https://stoker.example:8004"
        async with Stacks(state, sandbox=Sandbox(), guest_url=url) as stacks:
            await stacks.up("demo", source)
            return stacks.outputs("demo")["url"]

    assert asyncio.run(up()).startswith("https://stoker.example:8004/")
