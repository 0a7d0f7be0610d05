"""Builds a stack's source from its entry in the project file, with no state and no cloud."""

import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase

from stoker.model.diagnostics import Diagnostic
from stoker.model.errors import TemplateError
from stoker.model.resource import TypeCatalogue
from stoker.model.stack import OutputLink, ProjectInputs, Source
from stoker.model.values import Secret, Unknown, Value
from stoker.operations.earlier_inputs import file_values
from stoker.project.definition import FromOutput, Project, ProjectStack
from stoker.template import Limits, check, gather, outline
from stoker.template.excerpts import masked_key
from stoker.template.issues import TemplateIssue, closest, no_such, quote, suggest
from stoker.template.locations import is_url


@dataclass(frozen=True, slots=True)
class Overrides:
    """The inputs from the command line, which override the project file's."""

    template: str | None = None
    environments: Sequence[str] = ()
    parameters: Mapping[str, Value] = field(default_factory=dict)


class StackInputs:
    """Collects errors, each at its line of the project file, until `source` raises them."""

    def __init__(self, project: Project, entry: ProjectStack, overrides: Overrides) -> None:
        """Raises `TemplateError` if the template or an environment cannot be read."""
        self.errors: list[Diagnostic] = []
        self._project, self._entry, self._overrides = project, entry, overrides
        self._files = self._gather()
        self._outline = outline(self._files)
        self._values: dict[str, Value] = {}
        self._links: dict[str, OutputLink] = {}
        in_files = file_values(self._files, overrides.environments, ["parameters"])
        self._overridden = {**in_files, **overrides.parameters}
        for name, value in entry.parameters.items():
            if self._is_wanted("parameters", name):
                self.set(name, value)
        self.to_read = {
            name: source
            for name, source in entry.parameters_from.items()
            if self._is_wanted("parameters_from", name)
        }

    def set(self, name: str, value: Value, link: OutputLink | None = None) -> None:
        parameter = self._outline.parameters[name]
        try:
            if value is not None:
                parameter.accept(value, Limits.current())
        except TemplateIssue as issue:
            self.fail(name, issue)
            return
        self._values[name] = value
        if link:
            self._links[name] = link

    def fail(self, name: str, issue: TemplateIssue, *inside: str) -> None:
        section = "parameters" if name in self._entry.parameters else "parameters_from"
        issue.message = f"the parameter {quote(name)}: {issue.message}"
        self._error((section, name, *inside), issue, key=not inside)

    def check_protections(self, stored: Collection[str] = ()) -> None:
        """A misspelt name would protect nothing. `stored` are the resources in the state."""
        template, dialect = self._outline.template, self._outline.version.dialect
        names = [*(template.get(dialect("resources")) or ()), *stored]
        for index, pattern in enumerate(self._entry.protect):
            first = pattern.partition("/")[0]
            if not any(name == first or fnmatchcase(name, first) for name in names):
                self._error(("protect", index), no_such("resource", first, names))

    def source(self) -> Source:
        if self.errors:
            raise TemplateError(self.errors)
        entry, given = self._entry, dict(self._overrides.parameters)
        for name, source in entry.parameters_from.items():
            if self._overridden.get(name) is not None and not isinstance(source, FromOutput):
                given[name] = Secret(self._overridden[name])
        inputs = ProjectInputs(
            list(entry.environments), list(self._values), self._links, dict(entry.moved)
        )
        return replace(self._files, parameters={**self._values, **given}, project=inputs)

    def _gather(self) -> Source:
        entry, overrides = self._entry, self._overrides
        named: dict[tuple[str | int, ...], str] = {("template",): entry.template}
        named = {} if overrides.template else named
        named |= {("environments", index): file for index, file in enumerate(entry.environments)}
        for path, file in named.items():
            if not (is_url(file) or os.path.isfile(file)):
                self._error(path, TemplateIssue(f"there is no file {file}", _similar_file(file)))
        if self.errors:
            raise TemplateError(self.errors)
        environments = [*entry.environments, *overrides.environments]
        return gather(overrides.template or entry.template, environments)

    def _is_wanted(self, section: str, name: str) -> bool:
        if name not in self._outline.parameters:
            issue = no_such("parameter", masked_key(name), self._outline.parameters)
            self._error((section, name), issue, key=True)
            return False
        return name not in self._overridden

    def _error(self, path: Sequence[str | int], issue: TemplateIssue, *, key: bool = False) -> None:
        full_path = ("stacks", self._entry.name, *path)
        self.errors.append(self._project.file.error(full_path, issue, key=key))


def check_stack(
    project: Project, entry: ProjectStack, overrides: Overrides, catalogue: TypeCatalogue
) -> list[Diagnostic]:
    """Every value under `parameters_from` is unknown, so this reads no secret."""
    try:
        inputs = StackInputs(project, entry, overrides)
    except TemplateError as error:
        return error.diagnostics
    inputs.check_protections()
    warnings: list[Diagnostic] = []
    for name, source in inputs.to_read.items():
        inputs.set(name, Unknown(f"the parameter {name}"))
        if isinstance(source, FromOutput):
            warnings += _check_output(project, entry, inputs, name)
    errors, inputs.errors = inputs.errors, []
    return [*errors, *warnings, *check(inputs.source(), catalogue)]


def missing_output(project: Project, read: FromOutput) -> TemplateIssue | None:
    """An issue if a listed stack's template lacks the output. Its own errors are ignored."""
    try:
        declared = outline(gather(project.stacks[read.stack].template)).outputs
    except TemplateError:
        return None
    return None if read.output in declared else no_output(read, declared)


def no_output(read: FromOutput, outputs: Collection[str]) -> TemplateIssue:
    advice = suggest(read.output, outputs) or "add it to that stack's template"
    return TemplateIssue(f"stack {read.stack} has no output {quote(read.output)}", advice)


def _check_output(
    project: Project, entry: ProjectStack, inputs: StackInputs, name: str
) -> Iterator[Diagnostic]:
    """A stack of another project file may be read, and only the state can confirm that one."""
    read = entry.outputs_read[name]
    others = [other for other in project.stacks if other != entry.name]
    if read.stack in project.stacks:
        if issue := missing_output(project, read):
            inputs.fail(name, issue, "output")
    elif closest(read.stack, others):
        inputs.fail(name, no_such("stack", read.stack, others), "stack")
    else:
        issue = TemplateIssue(
            f"there is no stack {quote(read.stack)} in this file",
            "add it, unless it is already in the state",
        )
        path = ("stacks", entry.name, "parameters_from", name, "stack")
        yield replace(project.file.error(path, issue), severity="warning")


def _similar_file(file: str) -> str | None:
    folder, name = os.path.split(file)
    beside = os.listdir(folder or ".") if os.path.isdir(folder or ".") else []
    return suggest(name, sorted(beside), "a path starts from the project file's folder")
