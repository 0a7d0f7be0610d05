"""Runs stacks on a sandbox and a state database, through the public API, on a virtual clock.

    def test_something(world):            # the fixture is in conftest.py
        world.up(hot({"net": {"type": "OS::Neutron::Net"}}))
        assert world.plan(...).changes == []
        world.down()

A template is a dict, YAML text, a Path or a Source. `lab_world` is the same on the lab.
"""

import asyncio
import json
import uuid
from dataclasses import fields
from pathlib import Path

from stoker.model.clock import VirtualLoop, now
from stoker.sandbox import Sandbox
from stoker.stacks import Options, Source, Stacks
from stoker.store import Store

_OPTIONS = {field.name for field in fields(Options)}


def hot(resources, outputs=None, **sections):
    """A template of the newest version. Outputs are given as their values."""
    outputs = {name: {"value": value} for name, value in (outputs or {}).items()}
    return {
        "heat_template_version": "wallaby",
        "resources": resources,
        "outputs": outputs,
        **sections,
    }


def resource(type, /, depends_on=None, **properties):
    order = {"depends_on": depends_on} if depends_on else {}
    return {"type": type, "properties": properties, **order}


def unknown_value(character, **properties):
    """A resource whose attribute `value` will be this character, but is Unknown in a plan."""
    alphabet = {"character_classes": [], "character_sequences": [{"sequence": character}]}
    return resource("OS::Heat::RandomString", length=1, **alphabet, **properties)


def ref(name):
    return {"get_resource": name}


def attr(*path):
    return {"get_attr": list(path)}


def source_of(template, parameters=None, files=None, environment=None):
    def text(content):
        return content if isinstance(content, str) else json.dumps(content, indent=1)

    if isinstance(template, Source):
        return template
    if isinstance(template, Path):
        return Stacks().gather(str(template), parameters=parameters)
    environments = {"env.yaml": environment} if environment else {}
    contents = {"main.yaml": template, **environments, **(files or {})}
    texts = {name: text(content) for name, content in contents.items()}
    return Source("main.yaml", texts, list(environments), dict(parameters or {}))


class World:
    """`plan` and `up` take the keywords of `source_of`, Options and `Stacks.up`."""

    def __init__(self, state="sqlite://", *, cloud=None, name="demo", **sandbox_options):
        """`cloud` names a real cloud, and then time is real too."""
        self.store = Store(state)
        self.name = name
        self._runner = asyncio.Runner(loop_factory=None if cloud else VirtualLoop)
        if cloud:
            self.sandbox = None
            self.stacks = Stacks(self.store, cloud=cloud)
        else:
            self._time = self.run(_now())
            self.sandbox = Sandbox(**{"seed": 1, "clock": self.now, **sandbox_options})
            self.stacks = Stacks(self.store, sandbox=self.sandbox)

    def restart(self):
        """Continue as a new process would, with the same state and sandbox."""
        self.run(self.stacks.close())
        self.stacks = Stacks(self.store, sandbox=self.sandbox)

    def now(self):
        return self._time + self._runner.get_loop().time()

    def run(self, coroutine):
        return self._runner.run(coroutine)

    def sleep(self, seconds):
        self.run(asyncio.sleep(seconds))

    def close(self):
        self.run(self.stacks.close())
        self.store.close()
        self._runner.close()

    def plan(self, template, *, name=None, **given):
        source, options, _ = _split_arguments(template, given)
        return self.run(self.stacks.plan(name or self.name, source, options))

    def changes(self, template, **given):
        """The plan as {path: action}."""
        return {change.resource: change.action for change in self.plan(template, **given).changes}

    def up_coroutine(self, template, *, name=None, **given):
        """The coroutine of `up`, for tests that act while it runs."""
        source, options, rest = _split_arguments(template, given)
        return self.stacks.up(name or self.name, source, options, **rest)

    def try_up(self, template, **given):
        return self.run(self.up_coroutine(template, **given))

    def up(self, template, **given):
        """Returns the outputs, and fails the test if the stack does."""
        outcome = self.try_up(template, **given)
        assert outcome.ok, (outcome.reason, outcome.failures)
        details = self.stacks.output_details(given.get("name") or self.name)
        return {output.name: output.value for output in details if not output.error}

    def rollback(self, *, name=None, **options):
        async def roll_back():
            async with self.stacks.prepare_rollback(name or self.name) as pending:
                return await pending.apply(**options)

        return self.run(roll_back())

    def try_down(self, *, name=None, **options):
        return self.run(self.stacks.down(name or self.name, **options))

    def down(self, **options):
        outcome = self.try_down(**options)
        assert outcome.ok, (outcome.reason, outcome.failures)

    def drift(self, name=None):
        return self.run(self.stacks.drift(name or self.name))

    def ids(self, name=None):
        """The physical ID of every resource, by path."""
        resources = self.stacks.resources(name or self.name, nested=True)
        return {resource.path: resource.physical_resource_id for resource in resources}

    def states(self, name=None):
        resources = self.stacks.resources(name or self.name, nested=True)
        return {resource.path: resource.resource_status for resource in resources}


def unique_name():
    return f"test-{uuid.uuid4().hex[:8]}"


async def _now():
    return now()


def _split_arguments(template, given):
    inputs = {k: given.pop(k) for k in ("parameters", "files", "environment") if k in given}
    given.setdefault("reset_inputs", True)  # Each call gives all of its inputs.
    options = Options(**{k: given.pop(k) for k in _OPTIONS & given.keys()})
    return source_of(template, **inputs), options, given
