"""Checks a Source without a cloud, by evaluating it with Unknown for missing values."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from stoker.model.diagnostics import Diagnostic
from stoker.model.errors import NotFound, StokerError, TemplateError
from stoker.model.resource import TypeCatalogue
from stoker.model.scope import Group, ScopeInput, ScopeType
from stoker.model.stack import Source
from stoker.model.values import Unknown, Value, has_secret, reveal, select
from stoker.template import resolution
from stoker.template.binding import BoundParameters
from stoker.template.context import TemplateContext
from stoker.template.definitions import Definition
from stoker.template.evaluation import FAILED, Evaluation, UnknownSiblings
from stoker.template.expressions import Condition, Constant
from stoker.template.frame import Frame
from stoker.template.functions.arguments import conceal
from stoker.template.functions.lookups import has_attribute
from stoker.template.issues import LatentIssue, OverLimit, TemplateIssue, TooManyResources, no_such
from stoker.template.parser import Template
from stoker.template.resolution import Resolved
from stoker.template.root import root_frame

_MEMBERS_AT_EACH_END = 50
_MOST_DIAGNOSTICS = 1000


class _Stop(Exception):
    """Ends the check after a limit has been reached and reported."""


def check(source: Source, catalogue: TypeCatalogue) -> list[Diagnostic]:
    """Return the diagnostics, sorted by file and line. A parameter may lack a value."""
    context, report = _examine_source(source, catalogue)
    files = {name: rank for rank, name in enumerate([source.template, *source.files][::-1])}

    def sort_key(diagnostic: Diagnostic) -> tuple[int, int, int]:
        position = diagnostic.position
        return (
            (-files.get(position.file, 0), position.line, position.column)
            if position
            else (-len(files) - 1, 0, 0)
        )

    return sorted(map(context.source_files.quoted, report.diagnostics.values()), key=sort_key)


def refuse_if_too_large(source: Source, catalogue: TypeCatalogue) -> None:
    """Raise if the stack has too many resources.

    Checking is depth first and samples large groups, so it never expands the whole stack.
    """
    context, _ = _examine_source(source, catalogue)
    if context.size_error:
        raise TemplateError([context.source_files.quoted(context.size_error)])


def _examine_source(source: Source, catalogue: TypeCatalogue) -> tuple[TemplateContext, "_Report"]:
    report = _Report()
    zones = Unknown("the availability zones")
    context = TemplateContext(source, catalogue, report.add, zones, checking=True)
    with suppress(_Stop):
        try:
            _FrameChecker(root_frame(context, None), report).examine()
        except TemplateError as error:
            report.add(*error.diagnostics)
    return context, report


class _Report:
    """Keeps one diagnostic for each issue, however many stacks or members share the issue."""

    def __init__(self) -> None:
        self.diagnostics: dict[object, Diagnostic] = {}
        self.seen_undecided: set[Template] = set()
        self._errors = 0

    def add(self, *diagnostics: Diagnostic) -> None:
        for diagnostic in diagnostics:
            key = (diagnostic.position, diagnostic.message)
            if key in self.diagnostics and diagnostic.severity == "warning":
                continue
            if key not in self.diagnostics or self.diagnostics[key].severity == "warning":
                self.diagnostics[key] = diagnostic
                self._errors += diagnostic.severity == "error"
            if self._errors >= _MOST_DIAGNOSTICS:
                message = f"checking stopped after {_MOST_DIAGNOSTICS:,} mistakes"
                self.diagnostics[None] = Diagnostic(
                    "error", message, suggestion="correct these first"
                )
                raise _Stop


class _FrameChecker:
    """Checks one frame, and predicts its resources' values for their siblings and its parent."""

    def __init__(self, frame: Frame, report: _Report, data: Mapping[str, Value] = {}) -> None:
        self._frame = frame
        self._report = report
        self._path = frame.settings.path
        self._resolved: dict[str, Resolved] = {}
        self._children: dict[str, _FrameChecker] = {}
        self._outputs: dict[str, Value] = {}
        self._failures: dict[str, Diagnostic] = {}
        self.data = data
        self.size = len(frame.definitions)

    def examine(self) -> None:
        frame = self._frame
        self._report.add(*frame.errors)
        if frame.halted:
            raise _Stop
        names = frame.order
        if frame.is_group and len(names) > 2 * _MEMBERS_AT_EACH_END:
            names = list(self._sample_members())
        for name in names:
            self._examine_resource(frame.definitions[name])
        nested = sum(child.size for child in self._children.values())
        self.size += nested * len(frame.order) // max(len(names), 1)
        if not frame.is_group:
            self._examine_outputs_and_conditions()
            self._examine_disabled_branches()

    def _sample_members(self) -> Iterator[str]:
        """Sample a large group. Members of one type differ only by index, so the ends suffice."""
        order, types = self._frame.order, set()
        for index, name in enumerate(order):
            type_name = self._frame.definitions[name].type
            if min(index, len(order) - 1 - index) < _MEMBERS_AT_EACH_END or type_name not in types:
                types.add(type_name)
                yield name

    def _examine_resource(self, definition: Definition) -> None:
        frame, name = self._frame, definition.name
        evaluation = frame.evaluation(name, _Siblings(self))
        resolved = resolution.resolve(definition, frame.template.version, evaluation)
        self._report_errors(evaluation)
        resource_type = definition.implementation.type
        if not frame.settings.context.catalogue.is_built(resource_type.name):
            message = f"Stoker cannot create {resource_type.name} yet"
            advice = "map it to a template or to OS::Heat::None in an environment"
            evaluation.warn(message, definition.resource.locate("type"), advice)
        if not isinstance(resource_type, ScopeType):
            if not evaluation.errors and not resolved.external_id:
                self._resolved[name] = resolved
            return
        path = evaluation.resource
        try:
            expansion = resource_type.expand(
                ScopeInput(resolved.properties, resolved.update_policy)
            )
            inner = frame.child(name, resolved, expansion, None)
            child = _FrameChecker(
                inner, self._report, expansion.data if isinstance(expansion, Group) else {}
            )
            child.examine()
            if child.size > frame.bindings.limits.resources:
                raise frame.settings.context.too_many_resources()
            if not inner.unknown:
                self._children[name] = child
        except TemplateError as error:
            self._report.add(*error.diagnostics)
        except StokerError as error:
            if not evaluation.errors:
                self._report.add(
                    TemplateIssue(error.message, error.hint).at(definition.position, "", path)
                )
        except TemplateIssue as issue:
            diagnostic = issue.at(definition.position, "", path)
            if isinstance(issue, TooManyResources):
                frame.settings.context.size_error = diagnostic
            self._report.add(diagnostic)
            if isinstance(issue, OverLimit):
                raise _Stop from None

    def _examine_outputs_and_conditions(self) -> None:
        """Some errors here are only warnings, because `up` fails only if the value is read."""
        frame = self._frame
        for name in frame.outputs:
            evaluation = frame.evaluation("", _Siblings(self))
            self._outputs[name] = frame.evaluate_output(name, evaluation)
            if evaluation.errors:
                self._outputs[name] = FAILED
            for issue, error in evaluation.errors:
                if _is_survivable(issue):
                    self._failures.setdefault(name, error)
            self._report_errors(evaluation, lenient=True)
        evaluation = frame.evaluation("", UnknownSiblings())
        conditions = frame.template.document.root.get(frame.template.version.dialect("conditions"))
        for name in frame.template.conditions:
            Condition(Constant(name), conditions.marks[name][0]).evaluate(evaluation)
        self._report_errors(evaluation, lenient=True)

    def _examine_disabled_branches(self) -> None:
        """Warn of errors that other parameter values would cause, by making all values Unknown."""
        template, settings = self._frame.template, self._frame.settings
        names = [name for name, resource in template.resources.items() if resource.is_conditional]
        if not names or template in self._report.seen_undecided:
            return
        self._report.seen_undecided.add(template)
        values = {name: Unknown(name) for name in self._frame.parameters}
        frame = Frame(template, BoundParameters(values), settings).defined()
        errors = list(frame.errors)
        for name in frame.definitions.keys() & names:
            evaluation = frame.evaluation(name, UnknownSiblings())
            resolution.resolve(frame.definitions[name], template.version, evaluation)
            errors += [error for issue, error in evaluation.errors if issue.certain]
            if evaluation.halted:
                break
        self._report.add(*(replace(error, severity="warning") for error in errors))

    def _report_errors(self, evaluation: Evaluation, *, lenient: bool = False) -> None:
        for issue, error in evaluation.errors:
            harmless = lenient and _is_survivable(issue)
            self._report.add(replace(error, severity="warning") if harmless else error)
        if evaluation.halted:
            raise _Stop

    def _unknown(self, *steps: Value) -> Unknown:
        return Unknown(f"{self._path}/{'.'.join(map(str, steps))}".lstrip("/"))

    def read(
        self, name: str, attribute: str, path: Sequence[Value]
    ) -> tuple[Value, Sequence[Value]]:
        value = self._unknown(name, attribute)
        if name in self._children and attribute != "show":
            return self._scope_type(name).scope_attribute(self._children[name], attribute, path)
        if name in self._resolved:
            properties = self._resolved[name].properties
            resource_type = self._frame.definitions[name].implementation.type
            if attribute in (predicted := resource_type.predict(reveal(properties))):
                value = predicted[attribute]
                return conceal(value) if has_secret(properties) else value, path
        return value, path

    def _scope_type(self, name: str) -> ScopeType:
        resource_type = self._frame.definitions[name].implementation.type
        assert isinstance(resource_type, ScopeType)
        return resource_type

    # The members below implement `Contents`, through which a scope type reads the scope.

    @property
    def stack_id(self) -> Value:
        return Unknown(self._path, is_reference=True)

    @property
    def arn(self) -> Value:
        return self.stack_id

    @property
    def names(self) -> Sequence[str]:
        return list(self._frame.bindings.schemas)

    @property
    def output_names(self) -> Sequence[str]:
        return list(self._frame.outputs)

    def output(self, name: str) -> Value:
        if failure := self._failures.get(name):
            raise StokerError(f"{failure.position}: {failure.message}", hint=failure.suggestion)
        return self._outputs[name]

    def reference(self, name: str) -> Value:
        if name in self._children:
            return self._scope_type(name).scope_reference(self._children[name])
        return replace(self._unknown(name), is_reference=True)

    def attribute(self, name: str, attribute: str, path: Sequence[Value] = ()) -> Value:
        schema = self._frame.bindings.schemas[name]
        if not has_attribute(schema, attribute):
            issue = no_such("attribute named", attribute, schema.attributes)
            raise NotFound(f"in {name}, {issue.message}", hint=issue.suggestion)
        return select(*self.read(name, attribute, path))

    def attributes(self, name: str) -> Value:
        return self._unknown(name)


def _is_survivable(issue: TemplateIssue) -> bool:
    """Whether the issue is harmless in an output or condition that nothing reads."""
    return isinstance(issue, LatentIssue) or not issue.certain


class _Siblings:
    def __init__(self, scope: _FrameChecker) -> None:
        self.reference = scope.reference
        self.attribute = scope.read
        self.attributes = scope.attributes
