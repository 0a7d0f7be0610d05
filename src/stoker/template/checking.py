"""Finds a Source's mistakes with no cloud, by evaluating it with Unknowns for what is missing."""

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
    """A limit was reached, and that has been reported."""


def check(source: Source, catalogue: TypeCatalogue) -> list[Diagnostic]:
    """In the order of the files and their lines. A parameter with no value is no mistake."""
    context, report = _examine_source(source, catalogue)
    files = {name: rank for rank, name in enumerate([source.template, *source.files][::-1])}

    def place(each: Diagnostic) -> tuple[int, int, int]:
        at = each.position
        return (-files.get(at.file, 0), at.line, at.column) if at else (-len(files) - 1, 0, 0)

    return sorted(map(context.library.quoted, report.found.values()), key=place)


def refuse_if_too_large(source: Source, catalogue: TypeCatalogue) -> None:
    """Checking goes depth first and samples big groups, so it finds a runaway without making it."""
    context, _ = _examine_source(source, catalogue)
    if context.size_error:
        raise TemplateError([context.library.quoted(context.size_error)])


def _examine_source(source: Source, catalogue: TypeCatalogue) -> tuple[TemplateContext, "_Report"]:
    report = _Report()
    zones = Unknown("the availability zones")
    context = TemplateContext(source, catalogue, report.add, zones, checking=True)
    with suppress(_Stop):
        try:
            _Scope(root_frame(context, None), report).examine()
        except TemplateError as error:
            report.add(*error.diagnostics)
    return context, report


class _Report:
    """Keeps one diagnostic for a mistake, however many stacks or members share it."""

    def __init__(self) -> None:
        self.found: dict[object, Diagnostic] = {}
        self.seen_undecided: set[Template] = set()
        self._errors = 0

    def add(self, *diagnostics: Diagnostic) -> None:
        for each in diagnostics:
            key = (each.position, each.message)
            if key in self.found and each.severity == "warning":
                continue
            if key not in self.found or self.found[key].severity == "warning":
                self.found[key] = each
                self._errors += each.severity == "error"
            if self._errors >= _MOST_DIAGNOSTICS:
                message = f"checking stopped after {_MOST_DIAGNOSTICS:,} mistakes"
                self.found[None] = Diagnostic("error", message, suggestion="correct these first")
                raise _Stop


class _Scope:
    """One frame being checked. It answers for its resources, to each other and to its parent."""

    def __init__(self, frame: Frame, report: _Report, data: Mapping[str, Value] = {}) -> None:
        self._frame = frame
        self._report = report
        self._path = frame.setting.path
        self._resolved: dict[str, Resolved] = {}
        self._children: dict[str, _Scope] = {}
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
            names = list(self._distinct_members())
        for name in names:
            self._examine_resource(frame.definitions[name])
        nested = sum(child.size for child in self._children.values())
        self.size += nested * len(frame.order) // max(len(names), 1)
        if not frame.is_group:
            self._examine_the_rest()
            self._examine_what_is_off()

    def _distinct_members(self) -> Iterator[str]:
        """Members of one type differ only by their index, so the two ends stand for the rest."""
        order, types = self._frame.order, set()
        for index, name in enumerate(order):
            kind = self._frame.definitions[name].type
            if min(index, len(order) - 1 - index) < _MEMBERS_AT_EACH_END or kind not in types:
                types.add(kind)
                yield name

    def _examine_resource(self, definition: Definition) -> None:
        frame, name = self._frame, definition.name
        run = frame.evaluation(name, _Siblings(self))
        resolved = resolution.resolve(definition, frame.template.version, run)
        self._take(run)
        kind = definition.implementation.type
        if not frame.setting.context.catalogue.is_built(kind.name):
            message = f"Stoker cannot create {kind.name} yet"
            advice = "map it to a template or to OS::Heat::None in an environment"
            run.warn(message, definition.resource.locate("type"), advice)
        if not isinstance(kind, ScopeType):
            if not run.errors and not resolved.external_id:
                self._resolved[name] = resolved
            return
        path = run.resource
        try:
            expansion = kind.expand(ScopeInput(resolved.properties, resolved.update_policy))
            inner = frame.child(name, resolved, expansion, None)
            child = _Scope(
                inner, self._report, expansion.data if isinstance(expansion, Group) else {}
            )
            child.examine()
            if child.size > frame.bindings.limits.resources:
                raise frame.setting.context.too_many_resources()
            if not inner.unknown:
                self._children[name] = child
        except TemplateError as error:
            self._report.add(*error.diagnostics)
        except StokerError as error:
            if not run.errors:
                self._report.add(
                    TemplateIssue(error.message, error.hint).at(definition.position, "", path)
                )
        except TemplateIssue as mistake:
            diagnostic = mistake.at(definition.position, "", path)
            if isinstance(mistake, TooManyResources):
                frame.setting.context.size_error = diagnostic
            self._report.add(diagnostic)
            if isinstance(mistake, OverLimit):
                raise _Stop from None

    def _examine_the_rest(self) -> None:
        """What `up` survives until something depends on it, and so may be only a warning."""
        frame = self._frame
        for name in frame.outputs:
            run = frame.evaluation("", _Siblings(self))
            self._outputs[name] = frame.evaluate_output(name, run)
            if run.errors:
                self._outputs[name] = FAILED
            for mistake, error in run.errors:
                if _is_survivable(mistake):
                    self._failures.setdefault(name, error)
            self._take(run, lenient=True)
        run = frame.evaluation("", UnknownSiblings())
        conditions = frame.template.document.root.get(frame.template.version.dialect("conditions"))
        for name in frame.template.conditions:
            Condition(Constant(name), conditions.marks[name][0]).evaluate(run)
        self._take(run, lenient=True)

    def _examine_what_is_off(self) -> None:
        """Warn of what would be wrong under other parameters, by making them all Unknown."""
        template, setting = self._frame.template, self._frame.setting
        names = [name for name, each in template.resources.items() if each.is_conditional]
        if not names or template in self._report.seen_undecided:
            return
        self._report.seen_undecided.add(template)
        values = {name: Unknown(name) for name in self._frame.parameters}
        frame = Frame(template, BoundParameters(values), setting)
        errors = list(frame.errors)
        for name in frame.definitions.keys() & names:
            run = frame.evaluation(name, UnknownSiblings())
            resolution.resolve(frame.definitions[name], template.version, run)
            errors += [error for mistake, error in run.errors if mistake.certain]
            if run.halted:
                break
        self._report.add(*(replace(each, severity="warning") for each in errors))

    def _take(self, run: Evaluation, *, lenient: bool = False) -> None:
        for mistake, error in run.errors:
            harmless = lenient and _is_survivable(mistake)
            self._report.add(replace(error, severity="warning") if harmless else error)
        if run.halted:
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
            kind = self._frame.definitions[name].implementation.type
            if attribute in (predicted := kind.predict(reveal(properties))):
                value = predicted[attribute]
                return conceal(value) if has_secret(properties) else value, path
        return value, path

    def _scope_type(self, name: str) -> ScopeType:
        kind = self._frame.definitions[name].implementation.type
        assert isinstance(kind, ScopeType)
        return kind

    # The rest is `Contents`, through which a scope's type reads it.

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
            mistake = no_such("attribute named", attribute, schema.attributes)
            raise NotFound(f"in {name}, {mistake.message}", hint=mistake.suggestion)
        return select(*self.read(name, attribute, path))

    def attributes(self, name: str) -> Value:
        return self._unknown(name)


def _is_survivable(mistake: TemplateIssue) -> bool:
    """In an output or condition that nothing reads."""
    return isinstance(mistake, LatentIssue) or not mistake.certain


class _Siblings:
    def __init__(self, scope: _Scope) -> None:
        self.reference = scope.reference
        self.attribute = scope.read
        self.attributes = scope.attributes
