"""Template data compiled, once for each file, into expressions that are cheap to evaluate."""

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
"""What a false `if` with no third argument gives: its key or item is left out."""

_RESOURCE_READERS = {"get_resource": False, "get_attr": True, "Fn::GetAtt": True}
"""Whether the resource's name is the first of a list."""
_UNVALIDATED = frozenset(
    {"get_param", "get_resource", "Ref", "digest", "str_split", "map_merge", "map_replace"}
    | {"list_concat", "list_concat_unique", "and", "or", "not", "Fn::And", "Fn::Or", "Fn::Not"}
)
"""Heat looks into their arguments only when it needs the result."""
_FIXED_ARGUMENTS = frozenset({"list_join", "filter", "contains", "repeat", "yaql"})
"""An argument that `if` leaves out keeps its place, as null."""
_KEY_MAKERS = frozenset({"yaql", "map_replace"})
"""Their results can have keys that are not text."""


@dataclass(slots=True, eq=False)
class Constant(Expression):
    value: Value

    def evaluate(self, run: Evaluation) -> Value:
        return self.value


@dataclass(slots=True, eq=False)
class ListOf(Expression):
    items: list[Expression]

    def evaluate(self, run: Evaluation) -> Value:
        return [value for item in self.items if (value := item.evaluate(run)) is not OMITTED]


@dataclass(slots=True, eq=False)
class MapOf(Expression):
    items: dict[str, Expression]

    def evaluate(self, run: Evaluation) -> Value:
        return {
            key: value
            for key, item in self.items.items()
            if (value := item.evaluate(run)) is not OMITTED
        }


@dataclass(slots=True, eq=False)
class OrNull(Expression):
    inner: Expression

    def evaluate(self, run: Evaluation) -> Value:
        value = self.inner.evaluate(run)
        return None if value is OMITTED else value


@dataclass(slots=True, eq=False)
class FunctionCall(Expression):
    name: str
    function: Function
    arguments: Expression
    mark: Mark

    def evaluate(self, run: Evaluation) -> Value:
        arguments = self.arguments.evaluate(run)
        if run.halted:
            return FAILED
        try:
            return self.function(arguments, run, self.mark)
        except Undecided as undecided:
            return undecided.result(self.name, arguments)
        except TemplateIssue as mistake:
            is_latent = self.name in _UNVALIDATED
            return run.fail(mistake.latent() if is_latent else mistake, self.mark, self.name)
        except (RecursionError, UnicodeError):
            unusable = TemplateIssue(
                "a value is too deeply nested, or not valid text", "simplify it"
            )
            return run.fail(unusable, self.mark, self.name)


@dataclass(slots=True, eq=False)
class TextKeys(Expression):
    """In Heat a key keeps its kind between functions, and becomes text when it is stored."""

    call: FunctionCall

    def evaluate(self, run: Evaluation) -> Value:
        value = self.call.evaluate(run)
        try:
            measure(value, run.bindings.limits)
            return _with_text_keys(value)
        except TemplateIssue as mistake:
            return run.fail(mistake, self.call.mark, self.call.name)
        except RecursionError:
            too_deep = TemplateIssue("a value is too deeply nested", "simplify it")
            return run.fail(too_deep, self.call.mark, self.call.name)


@dataclass(slots=True, eq=False)
class Condition(Expression):
    test: Expression
    mark: Mark

    def evaluate(self, run: Evaluation) -> bool | Unknown:
        try:
            return run.truth(self.test.evaluate(run))
        except TemplateIssue as mistake:
            return run.fail(mistake, self.mark)


@dataclass(slots=True, eq=False)
class IfExpression(Expression):
    condition: Condition
    if_true: Expression
    if_false: Expression

    def evaluate(self, run: Evaluation) -> Value:
        truth = self.condition.evaluate(run)
        if not isinstance(truth, Unknown):
            return (self.if_true if truth else self.if_false).evaluate(run)
        with run.in_doubt():
            both = [self.if_true.evaluate(run), self.if_false.evaluate(run)]
        return Undecided(truth).result("if", [None if v is OMITTED else v for v in both])


@dataclass(slots=True, eq=False)
class InvalidCall(Expression):
    """A mistake that counts only if it is reached: Heat ignores a branch that is not taken."""

    name: str
    mistake: TemplateIssue
    mark: Mark

    def evaluate(self, run: Evaluation) -> Value:
        return run.fail(self.mistake, self.mark, self.name)


@dataclass(slots=True, eq=False)
class Lookalike(Expression):
    """Data that was probably meant as a call. Heat takes it as data, and so do we."""

    name: str
    mistake: TemplateIssue
    mark: Mark
    data: Expression

    def evaluate(self, run: Evaluation) -> Value:
        if not (run.defines_members and self.name in GROUP_VERSION.functions):
            where = position(run.bindings.file, self.mark)
            run.bindings.warn(
                replace(self.mistake.at(where, self.name, run.resource), severity="warning")
            )
        return self.data.evaluate(run)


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
        self.mentions: list[ResourceReference] = []
        self.has_branches = False

    def part(self, data: Value, name: str, *, by_key: bool = False) -> Expression:
        """With `by_key`, the references in a map are said to be in its keys, not in `name`."""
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
                if mistake := lookalike(name, data[name], self._version):
                    inside = _map_of({name: self._compile(data[name])})
                    return Lookalike(name, mistake, data.marks[name][0], inside)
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
            mistake = unavailable(name, version)
            if name not in version.removed:
                allowed = ", ".join(functions)
                mistake = TemplateIssue(
                    "it cannot be used in a condition", f"use {allowed}", certain=True
                )
            return InvalidCall(name, mistake, mark)
        # The region that Fn::GetAZs is given is never looked at.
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
            self.mentions.append(ResourceReference(resource, name, self._part, mark, self._guards))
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
    """For a place from which nothing can be left out."""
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
