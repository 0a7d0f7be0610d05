"""A project that a test fills by hand, with no stack, and then imports."""

import itertools
from pathlib import Path

import yaml

from stoker.stacks import ImportSelection
from tests.support.object_builder import Builder
from tools.corpus.round_trip import check_import


class HandMadeProject:
    def __init__(self, world, folder):
        self.world, self.folder = world, folder
        self.cloud = world.run(world.stacks._workspace.connect())
        self._numbers = itertools.count()

    def __getattr__(self, name):
        """The methods of `Builder`, which return when they are done."""
        method = getattr(Builder(self.cloud), name)
        return lambda *arguments, **keywords: self.world.run(method(*arguments, **keywords))

    def group(self, name, *rules):
        group = self.neutron("security_group", name=name)
        for rule in rules:
            self.rule(group, **rule)
        return group

    def rule(self, group, direction="ingress", **fields):
        fields |= {"security_group_id": group["id"], "direction": direction}
        return self.neutron("security_group_rule", **fields)

    def ports_of(self, server):
        return self.get(f"/ports?device_id={server['id']}")

    def take(self, *, name="demo", directory=None, dry_run=False, **selection):
        """Import, and keep the result and its files in attributes."""
        selection = ImportSelection(**selection or {"project": self.cloud.project_name})
        directory = str(directory or self.folder / f"out{next(self._numbers)}")
        importing = self.world.stacks.import_from_cloud(name, selection, directory, dry_run=dry_run)
        self.result = result = self.world.run(importing)
        self.source = self.world.stacks.gather(result.template, [result.environment])
        self.text = Path(result.template).read_text()
        self.template = yaml.safe_load(self.text)
        self.environment = yaml.safe_load(Path(result.environment).read_text())
        return {name: each.get("properties") for name, each in self.template["resources"].items()}

    def lacks(self, resource):
        return "\n".join(note.message for note in self.result.notes if note.resource == resource)

    def reasons(self):
        return {each.name or each.id: each.reason for each in self.result.left_out}

    def edited(self):
        """The arguments of `world.up` for `template` and `environment`, as they are now."""
        return {"template": self.template, "environment": self.environment}

    def assert_settled(self):
        plan = self.world.plan(self.source, name=self.result.stack)
        assert (plan.changes, plan.drift) == ([], []), plan

    def assert_round_trip(self):
        checking = check_import(self.world.stacks._workspace, self.result, self.source)
        problems = self.world.run(checking)
        assert not any(problems.values()), problems
