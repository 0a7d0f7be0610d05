"""Compiles template data, once for each file, into expressions that are cheap to evaluate."""

import json
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import TypeAlias

from stoker.model.values import Secret, Unknown, Value
from stoker.template.document import List, Map, Mark, position
from stoker.template.evaluation import FAILED, Evaluation, Expression
from stoker.template.functions import lookups
from stoker.template.functions.arguments import Function, Undecided, measure, misuse
from stoker.template.issues import TemplateIssue
from stoker.template.lookalikes import lookalike, unavailable
from stoker.template.versions import GROUP_VERSION, TemplateVersion

OMITTED = object()
"""The result of a false `if` with no third argument. The enclosing key or item is left out."""

_RESOURCE_READERS = {"get_resource": False, "get_attr": True, "Fn::GetAtt": True}
"""For each function that reads a resource: whether the name is the first item of a list."""
_UNVALIDATED = frozenset(
    {"get_param", "get_resource", "Ref", "digest", "str_split", "map_merge", "map_replace"}
    | {"list_concat", "list_concat_unique", "and", "or", "not", "Fn::And", "Fn::Or", "Fn::Not"}
)
"""Heat validates the arguments of these functions only when it needs the result."""
_FIXED_ARGUMENTS = frozenset({"list_join", "filter", "contains", "repeat", "yaql"})
"""In these functions, an argument that `if` leaves out becomes null and keeps its position."""
_KEY_MAKERS = frozenset({"yaql", "map_replace"})
"""These functions can return maps whose keys are not strings."""


@dataclass(slots=True, eq=False)
class Constant(Expression):
    value: Value

    def evaluate(self, evaluation: Evaluation) -> Value:
        return self.value


@dataclass(slots=True, eq=False)
class ListOf(Expression):
    items: list[Expression]

    def evaluate(self, evaluation: Evaluation) -> Value:
        return [value for item in self.items if (value := item.evaluate(evaluation)) is not OMITTED]


@dataclass(slots=True, eq=False)
class MapOf(Expression):
    items: dict[str, Expression]

    def evaluate(self, evaluation: Evaluation) -> Value:
        return {
            key: value
            for key, item in self.items.items()
            if (value := item.evaluate(evaluation)) is not OMITTED
        }


@dataclass(slots=True, eq=False)
class OrNull(Expression):
    inner: Expression

    def evaluate(self, evaluation: Evaluation) -> Value:
        value = self.inner.evaluate(evaluation)
        return None if value is OMITTED else value


@dataclass(slots=True, eq=False)
class FunctionCall(Expression):
    name: str
    function: Function
    arguments: Expression
    mark: Mark

    def evaluate(self, evaluation: Evaluation) -> Value:
        arguments = self.arguments.evaluate(evaluation)
        if evaluation.halted:
            return FAILED
        try:
            return self.function(arguments, evaluation, self.mark)
        except Undecided as undecided:
            return undecided.result(self.name, arguments)
        except TemplateIssue as issue:
            is_latent = self.name in _UNVALIDATED
            return evaluation.fail(issue.latent() if is_latent else issue, self.mark, self.name)
        except (RecursionError, UnicodeError):
            unusable = TemplateIssue(
                "a value is too deeply nested, or not valid text", "simplify it"
            )
            return evaluation.fail(unusable, self.mark, self.name)


@dataclass(slots=True, eq=False)
class TextKeys(Expression):
    """Converts keys to strings after the outermost call, as Heat keeps their types until then."""

    call: FunctionCall

    def evaluate(self, evaluation: Evaluation) -> Value:
        value = self.call.evaluate(evaluation)
        try:
            measure(value, evaluation.bindings.limits)
            return _with_text_keys(value)
        except TemplateIssue as issue:
            return evaluation.fail(issue, self.call.mark, self.call.name)
        except RecursionError:
            too_deep = TemplateIssue("a value is too deeply nested", "simplify it")
            return evaluation.fail(too_deep, self.call.mark, self.call.name)


@dataclass(slots=True, eq=False)
class Condition(Expression):
    test: Expression
    mark: Mark

    def evaluate(self, evaluation: Evaluation) -> bool | Unknown:
        try:
            return evaluation.truth(self.test.evaluate(evaluation))
        except TemplateIssue as issue:
            return evaluation.fail(issue, self.mark)


@dataclass(slots=True, eq=False)
class IfExpression(Expression):
    condition: Condition
    if_true: Expression
    if_false: Expression

    def evaluate(self, evaluation: Evaluation) -> Value:
        truth = self.condition.evaluate(evaluation)
        if not isinstance(truth, Unknown):
            return (self.if_true if truth else self.if_false).evaluate(evaluation)
        with evaluation.speculatively():
            both = [self.if_true.evaluate(evaluation), self.if_false.evaluate(evaluation)]
        return Undecided(truth).result("if", [None if v is OMITTED else v for v in both])


@dataclass(slots=True, eq=False)
class InvalidCall(Expression):
    """An invalid call, reported only if evaluated: Heat ignores a branch that is not taken."""

    name: str
    issue: TemplateIssue
    mark: Mark

    def evaluate(self, evaluation: Evaluation) -> Value:
        return evaluation.fail(self.issue, self.mark, self.name)


@dataclass(slots=True, eq=False)
class Lookalike(Expression):
    """Data that was probably meant as a function call. As in Heat it stays data, with a warning."""

    name: str
    issue: TemplateIssue
    mark: Mark
    data: Expression

    def evaluate(self, evaluation: Evaluation) -> Value:
        if not (evaluation.defines_members and self.name in GROUP_VERSION.functions):
            where = position(evaluation.bindings.file, self.mark)
            evaluation.bindings.warn(
                replace(self.issue.at(where, self.name, evaluation.resource), severity="warning")
            )
        return self.data.evaluate(evaluation)


Guards: TypeAlias = tuple[tuple[Condition, bool], ...]


@dataclass(slots=True, eq=False)
class ResourceReference:
    """A reference to a resource, which counts if the branches around it are taken."""

    resource: Expression
    function: str
    part: str
    mark: Mark
    guards: Guards


class Compiler:
    def __init__(self, version: TemplateVersion, resources: Collection[str]) -> None:
        self._version = version
        self._resources = resources
        self._part = ""
        self._guards: Guards = ()
        self._in_condition = False
        self._open_calls = 0
        self._makes_keys = False
        self.references: list[ResourceReference] = []
        self.has_branches = False

    def part(self, data: Value, name: str, *, by_key: bool = False) -> Expression:
        """Compile part of a resource. `by_key` attributes references to the map's keys."""
        self._part = name
        if by_key and isinstance(data, Map) and (len(data) != 1 or not self._is_call(*data)):
            return _map_of({key: self.part(item, key) for key, item in data.items()})
        return self._compile(data)

    def test(self, data: Value) -> Expression:
        before, self._in_condition = self._in_condition, True
        expression = self._compile(data)
        self._in_condition = before
        return expression

    def _is_call(self, name: str) -> bool:
        version = self._version
        return (
            name in version.functions
            or name == version.conditional
            or name in version.removed
            or (self._in_condition and name in version.condition_functions)
        )

    def _compile(self, data: Value) -> Expression:
        if isinstance(data, Map):
            if len(data) == 1:
                [name] = data
                if self._is_call(name):
                    return self._call(name, data[name], data.marks[name][0])
                if issue := lookalike(name, data[name], self._version):
                    inside = _map_of({name: self._compile(data[name])})
                    return Lookalike(name, issue, data.marks[name][0], inside)
            return _map_of({key: self._compile(item) for key, item in data.items()})
        if isinstance(data, List):
            items = [self._compile(item) for item in data]
            values = [item.value for item in items if isinstance(item, Constant)]
            return Constant(values) if len(values) == len(items) else ListOf(items)
        return Constant(data)

    def _call(self, name: str, data: Value, mark: Mark) -> Expression:
        version = self._version
        functions = version.condition_functions if self._in_condition else version.functions
        if name == version.conditional and not self._in_condition:
            return self._choice(name, data, mark)
        if name not in functions:
            issue = unavailable(name, version)
            if name not in version.removed:
                allowed = ", ".join(functions)
                issue = TemplateIssue(
                    "it cannot be used in a condition", f"use {allowed}", certain=True
                )
            return InvalidCall(name, issue, mark)
        # The region argument of Fn::GetAZs is ignored.
        self._open_calls += 1
        function, arguments = functions[name], self._compile(None if name == "Fn::GetAZs" else data)
        self._open_calls -= 1
        resource = None
        if name == "Ref" and isinstance(data, str) and not self._in_condition:
            if data in self._resources:
                function, resource = lookups.get_resource, arguments
        elif name in _RESOURCE_READERS:
            resource = _first(arguments) if _RESOURCE_READERS[name] else arguments
        if resource:
            self.references.append(
                ResourceReference(resource, name, self._part, mark, self._guards)
            )
        if name in _FIXED_ARGUMENTS and isinstance(arguments, ListOf):
            arguments = ListOf(list(map(or_null, arguments.items)))
        elif name in _FIXED_ARGUMENTS and isinstance(arguments, MapOf):
            arguments = MapOf({key: or_null(item) for key, item in arguments.items.items()})
        call = FunctionCall(name, function, or_null(arguments), mark)
        self._makes_keys |= name in _KEY_MAKERS
        if self._makes_keys and not self._open_calls:
            self._makes_keys = False
            return TextKeys(call)
        return call

    def _choice(self, name: str, data: Value, mark: Mark) -> Expression:
        least = 2 if self._version.since("2021-04-16") else 3
        if not isinstance(data, List) or not least <= len(data) <= 3:
            return InvalidCall(name, misuse("[CONDITION, VALUE_IF_TRUE, VALUE_IF_FALSE]"), mark)
        condition = Condition(self.test(data[0]), data.marks[0])
        self.has_branches = True
        outer, branches = self._guards, []
        for taken_if, branch in zip((True, False), data[1:], strict=False):
            self._guards = (*outer, (condition, taken_if))
            branches.append(self._compile(branch))
        self._guards = outer
        return IfExpression(
            condition, branches[0], branches[1] if branches[1:] else Constant(OMITTED)
        )


def or_null(expression: Expression) -> Expression:
    """Wrap an expression whose value cannot be left out, so that it gives null instead."""
    return OrNull(expression) if isinstance(expression, IfExpression) else expression


def _with_text_keys(value: Value) -> Value:
    if isinstance(value, dict):
        return {
            key if isinstance(key, str) else json.dumps(key): _with_text_keys(item)
            for key, item in value.items()
        }
    if isinstance(value, list):
        return [_with_text_keys(item) for item in value]
    return Secret(_with_text_keys(value.value)) if isinstance(value, Secret) else value


def _map_of(items: dict[str, Expression]) -> Expression:
    values = {key: item.value for key, item in items.items() if isinstance(item, Constant)}
    return Constant(values) if len(values) == len(items) else MapOf(items)


def _first(arguments: Expression) -> Expression | None:
    if isinstance(arguments, ListOf):
        return arguments.items[0]
    if isinstance(arguments, Constant) and isinstance(arguments.value, list) and arguments.value:
        return Constant(arguments.value[0])
    return None
