"""Parses a project file, and reports all of its errors in one run."""

from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from graphlib import CycleError, TopologicalSorter

from stoker.model.errors import TemplateError
from stoker.model.stack import NAME_ADVICE, STACK_NAME
from stoker.model.values import Value
from stoker.project.assertions import parse_assertions
from stoker.project.definition import (
    FromBarbican,
    FromEnv,
    FromFile,
    FromOutput,
    Project,
    ProjectStack,
    ValueSource,
)
from stoker.project.file_parser import FileParser
from stoker.project.json_schema import SECTIONS, STACK_KEYS
from stoker.project.located_file import LocatedFile
from stoker.template.document import KeyPath, plain
from stoker.template.excerpts import masked_key
from stoker.template.issues import TemplateIssue, quote
from stoker.template.parser import VERSION_KEYS

_HEAT_KEYS = {*VERSION_KEYS, "parameters", "parameter_defaults", "resource_registry"}
_SOURCE_KEYS = ("stack", "output", "env", "file", "barbican")
_SOURCE_ADVICE = "write {stack: NAME, output: NAME}, {env: NAME}, {file: PATH} or {barbican: NAME}"


def is_other_file(path: str, *, is_above: bool) -> bool:
    """Whether the file only happens to have the project file's name.

    A file that cannot be read is not ignored, because it may hold rules and protections.
    """
    try:
        root = LocatedFile.read(path).document.root
    except TemplateError:
        return False
    if not isinstance(root, dict):
        return is_above and root is not None
    if "stacks" not in root and not _HEAT_KEYS.isdisjoint(root):
        return True
    return is_above and bool(root) and not any(map(_looks_like_section, root, root.values()))


def _looks_like_section(key: str, value: Value) -> bool:
    """A section, even a misspelt one, or a stack that is not under `stacks`."""
    if isinstance(value, dict) and "template" in value:
        return True
    return not isinstance(value, str) and bool(
        get_close_matches(key.lower(), SECTIONS, cutoff=0.75)
    )


def parse_project(path: str) -> Project:
    file = LocatedFile.read(path)
    parser = _Parser(file)
    project = parser.project()
    parser.raise_errors()
    return project


class _Parser(FileParser):
    def project(self) -> Project:
        root = self.as_map(self.document.root, (), "a project file")
        self.only_keys(root, (), "project section", SECTIONS)
        if not root and not self.diagnostics:
            self.error((), TemplateIssue("the project file is empty", "add a `stacks:` section"))
        entries = self.as_map(root.get("stacks"), ["stacks"], "stacks")
        stacks = {name: self._stack(name, data) for name, data in entries.items()}
        rules = parse_assertions(self, root.get("rules"), ("rules",))
        return Project(file=self._file, stacks=self._in_order(stacks), rules=rules)

    def _stack(self, name: str, data: Value) -> ProjectStack:
        path = ("stacks", name)
        if not STACK_NAME.fullmatch(name):
            issue = TemplateIssue(f"{quote(name)} cannot be the name of a stack", NAME_ADVICE)
            self.error(path, issue, key=True)
        fields = self.as_map(data, path, f"the stack {quote(name)}")
        self.only_keys(fields, path, "stack setting", STACK_KEYS)
        if "template" not in fields and (fields or not data):
            issue = TemplateIssue(
                f"the stack {quote(name)} has no template", "add `template: FILE`"
            )
            self.error(path, issue, key=True)
        parameters = self.as_map(fields.get("parameters"), (*path, "parameters"), "parameters")
        return ProjectStack(
            name=name,
            template=self._location(self._setting(fields, path, "template") or ""),
            environments=list(map(self._location, self._texts(fields, path, "environments"))),
            cloud=self._setting(fields, path, "cloud"),
            region=self._setting(fields, path, "region"),
            project_id=self._setting(fields, path, "project_id"),
            parameters=plain(parameters),
            parameters_from=dict(self._sources(fields, path, parameters)),
            protect=self._patterns(fields, path, "protect"),
            allow_data_loss=self._patterns(fields, path, "allow_data_loss"),
            moved=self._moves(fields, path),
        )

    def _sources(
        self, fields: Mapping[str, Value], stack: KeyPath, parameters: Mapping[str, Value]
    ) -> Iterator[tuple[str, ValueSource]]:
        section = (*stack, "parameters_from")
        for name, data in self.as_map(
            fields.get("parameters_from"), section, "parameters_from"
        ).items():
            path = (*section, name)
            if name in parameters:
                issue = TemplateIssue(
                    f"{quote(name)} is also under parameters", "give it only once"
                )
                self.error(path, issue, key=True)
            if isinstance(data, dict) and not data.keys() <= set(_SOURCE_KEYS):
                self.only_keys(data, path, "source of a value", _SOURCE_KEYS)
            elif source := self._source(data, path):
                yield name, source
            else:
                message = f"{quote(masked_key(name))} does not name one source"
                self.error(path, TemplateIssue(message, _SOURCE_ADVICE), key=True)

    def _source(self, data: Value, path: KeyPath) -> ValueSource | None:
        if not isinstance(data, dict):
            return None
        texts = {key: self._setting(data, path, key) or "" for key in data}
        match sorted(texts):
            case ["output", "stack"]:
                return FromOutput(texts["stack"], texts["output"])
            case ["env"]:
                return FromEnv(texts["env"])
            case ["file"]:
                return FromFile(self._location(texts["file"]))
            case ["barbican"]:
                return FromBarbican(texts["barbican"])
        return None

    def _moves(self, fields: Mapping[str, Value], stack: KeyPath) -> dict[str, str]:
        section, moves = (*stack, "moved"), dict[str, str]()
        for old, given in self.as_map(fields.get("moved"), section, "moved").items():
            path = (*section, old)
            new = self._text(given, path, "a new path")
            if new and self._is_path(old, path) and self._is_path(new, path):
                if issue := _move_issue(old, new, moves):
                    self.error(path, issue, key=True)
                else:
                    moves[old] = new
        return moves

    def _in_order(self, stacks: dict[str, ProjectStack]) -> dict[str, ProjectStack]:
        needs = {
            name: [read.stack for read in stack.outputs_read.values() if read.stack in stacks]
            for name, stack in stacks.items()
        }
        try:
            return {name: stacks[name] for name in TopologicalSorter(needs).static_order()}
        except CycleError as error:
            cycle = error.args[1][::-1]
        reads = stacks[cycle[0]].outputs_read
        parameter = next(name for name, read in reads.items() if read.stack == cycle[1])
        issue = TemplateIssue(
            f"the stacks read outputs in a cycle: {' → '.join(cycle)}",
            "move the shared resources to a stack that reads none of these",
        )
        self.error(("stacks", cycle[0], "parameters_from", parameter), issue, key=True)
        return stacks

    def _patterns(self, fields: Mapping[str, Value], path: KeyPath, key: str) -> list[str]:
        patterns = enumerate(self._texts(fields, path, key))
        return [text for n, text in patterns if text and self._is_path(text, (*path, key, n))]

    def _is_path(self, text: str, path: KeyPath) -> bool:
        if not (is_valid := all(text.split("/"))):
            advice = "write it as `port` or `web/0/port`"
            self.error(path, TemplateIssue(f"the path {quote(text)} has an empty part", advice))
        return is_valid


def _move_issue(old: str, new: str, earlier: Mapping[str, str]) -> TemplateIssue | None:
    if f"{new}/".startswith(f"{old}/"):
        advice = "give the new resource another name"
        return TemplateIssue(f"{old} cannot be moved onto or into itself", advice)
    if old.split("/").count("*") != new.split("/").count("*"):
        advice = "write it as `web/*/port: web/*/nic`"
        return TemplateIssue("the old and the new path need the same number of *", advice)
    end = new
    while end in earlier:
        end = earlier[end]
    if end == old:
        advice = "remove the entry that is out of date; to swap two names, take two runs"
        return TemplateIssue(f"the moves lead from {old} back to {old}", advice)
    return None
