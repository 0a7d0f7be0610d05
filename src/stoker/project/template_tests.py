"""Finds and parses `*.test.yaml` files, and reports all of a file's errors in one run."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import get_args

from stoker.model.errors import NotFound
from stoker.model.template_test import Command, Step, TemplateTest
from stoker.model.values import Value
from stoker.project.assertions import parse_assertions
from stoker.project.definition import Project, ProjectStack
from stoker.project.file_parser import FileParser
from stoker.project.located_file import LocatedFile
from stoker.template.document import KeyPath, plain
from stoker.template.issues import TemplateIssue, no_such

_ENDINGS = (".test.yaml", ".test.yml")
_COMMANDS = get_args(Command)
_INPUT_KEYS = ("template", "environments", "parameters")
_FILE_KEYS = ("stack", *_INPUT_KEYS, "steps")
_STEP_KEYS = ("name", "command", *_INPUT_KEYS, "expect", "error")


def find_test_files(paths: Iterable[str]) -> list[str]:
    """A folder stands for the test files in it and below it, apart from hidden folders."""
    files: list[str] = []
    for path in paths:
        found = _files_under(path) if os.path.isdir(path) else [path]
        if not found:
            raise NotFound(
                f"There is no *.test.yaml file in {path} or below it.",
                hint="Write NAME.test.yaml beside the template NAME.yaml.",
            )
        files += map(os.path.normpath, found)
    return list(dict.fromkeys(files))


def _files_under(top: str) -> list[str]:
    files: list[str] = []
    for folder, subfolders, names in os.walk(top):
        subfolders[:] = [name for name in subfolders if not name.startswith(".")]
        visible = (name for name in names if not name.startswith("."))
        files += (os.path.join(folder, name) for name in visible if name.endswith(_ENDINGS))
    return sorted(files)


def parse_test(path: str, project: Project | None) -> TemplateTest:
    parser = _TestParser(LocatedFile.read(path))
    test = parser.test(project)
    parser.raise_errors()
    return test


class _TestParser(FileParser):
    def test(self, project: Project | None) -> TemplateTest:
        root = self.as_map(self.document.root, (), "a test file")
        self.only_keys(root, (), "test section", _FILE_KEYS)
        stack = self._setting(root, (), "stack")
        defaults = self._inputs(root, (), self._project_stack(stack, project))
        entries = root.get("steps")
        if not isinstance(entries, list) or not entries:
            advice = "add `steps:`, and begin each step with `- name:`"
            if not self.diagnostics:
                self.error(("steps",), TemplateIssue("the test has no list of steps", advice))
            entries = []
        steps = [self._step(number, entry, defaults) for number, entry in enumerate(entries)]
        return TemplateTest(file=self._file.path, stack=stack, steps=steps)

    def _project_stack(self, name: str | None, project: Project | None) -> ProjectStack:
        stacks = project.stacks if project else {}
        if name and name in stacks:
            return stacks[name]
        if name:
            advice = "" if project else "put the test in the folder of stoker.yaml, or below it"
            self.error(("stack",), no_such("stack in the project file", name, stacks, advice))
        file = Path(self._file.path)
        return ProjectStack(name="", template=str(file.with_suffix("").with_suffix(file.suffix)))

    def _inputs(
        self, fields: Mapping[str, Value], path: KeyPath, base: ProjectStack
    ) -> ProjectStack:
        """A template replaces the base's. Environments and parameters are added to the base's."""
        template = self._setting(fields, path, "template")
        environments = map(self._location, self._texts(fields, path, "environments"))
        parameters = self.as_map(fields.get("parameters"), (*path, "parameters"), "parameters")
        return replace(
            base,
            template=self._location(template) if template else base.template,
            environments=[*base.environments, *environments],
            parameters={**base.parameters, **plain(parameters)},
        )

    def _step(self, number: int, entry: Value, defaults: ProjectStack) -> Step:
        path = ("steps", number)
        fields = self.as_map(entry, path, "a step")
        self.only_keys(fields, path, "key of a step", _STEP_KEYS)
        command: Value = self._setting(fields, path, "command") or "up"
        if command not in _COMMANDS:
            self.error((*path, "command"), no_such("command", command, _COMMANDS))
        if "error" in fields and "expect" in fields:
            issue = TemplateIssue(
                "a step that expects an error has no result to check",
                "move `expect` to a step of its own",
            )
            self.error((*path, "expect"), issue, key=True)
        inputs = self._inputs(fields, path, defaults)
        if (
            "error" in fields
            and "://" not in inputs.template
            and not os.path.isfile(inputs.template)
        ):
            # The error for a missing file might contain the expected text.
            self.error(path, TemplateIssue(f"the template {inputs.template} does not exist"))
        return Step(
            name=self._setting(fields, path, "name") or f"step {number + 1}",
            position=self.document.locate((*path, "error") if "error" in fields else path),
            command=command,
            template=inputs.template,
            environments=inputs.environments,
            parameters=inputs.parameters,
            assertions=parse_assertions(self, fields.get("expect"), (*path, "expect")),
            error=self._setting(fields, path, "error"),
        )
