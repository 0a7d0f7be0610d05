"""A script that evaluates assertions, under the same limits as a template's `yaql` function.

Reading a value that is not known yet leaves the assertion undecided. The script cannot answer
`reach` itself: it returns the question, and the caller repeats the request with the answer.
"""

import collections.abc
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from stoker.model.values import MASK, Secret, Unknown, loads, same
from stoker.template.functions.yaql_worker import Interpreter, serve

_COMPARISONS = {"=": "", "!=": "anything but ", "in": "an item of "} | {
    "<": "less than ",
    "<=": "at most ",
    ">": "more than ",
    ">=": "at least ",
}


class _Undecided(Exception):
    pass


@dataclass
class _Trace:
    """The state of one item's evaluation."""

    stack: Any = None
    answers: dict[tuple[str, str], Any] = field(default_factory=dict)
    unexpanded: list[str] = field(default_factory=list)
    """The nested stacks and groups whose resources are not known yet."""
    guess: bool = False
    """The result to assume for an undecided predicate of `where`, `all` or `any`."""
    waits_for: set[str] = field(default_factory=set)
    questions: list[tuple[str, str]] = field(default_factory=list)
    reasons: list[str] = field(default_factory=list)
    read_secret: bool = False


_trace = _Trace()


class _Record(collections.abc.Mapping[str, Any]):
    """A map that notes in the trace when an unknown or secret value is read from it."""

    def __init__(self, values: dict[str, Any]) -> None:
        self._values = values

    def __getitem__(self, key: str) -> Any:
        return _read(self._values[key])

    def __contains__(self, key: object) -> bool:
        return key in self._values

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __hash__(self) -> int:
        return hash(frozenset(self._values))


def _read(value: Any) -> Any:
    if isinstance(value, Unknown):
        _trace.waits_for.add(value.source)
        raise _Undecided
    if isinstance(value, Secret):
        _trace.read_secret = True
        return _read(value.value)
    if isinstance(value, list):
        return tuple(map(_read, value))
    return _Record(value) if isinstance(value, dict) else value


def _reach(source: str, target: str) -> bool:
    if (source, target) not in _trace.answers:
        _trace.questions.append((source, target))
        raise _Undecided
    reachable, reason, waits_for = _trace.answers[source, target]
    _trace.reasons.append(reason)
    if reachable is None:
        _trace.waits_for.update(waits_for)
        if waits_for:
            raise _Undecided
        raise LookupError(reason)
    return bool(reachable)


def _resource(path: str) -> Any:
    for resource in _trace.stack["resources"]:
        if resource["path"] == path:
            return _read(resource)
    for scope in _trace.unexpanded:
        if path.startswith(f"{scope}/"):
            return _read(Unknown(scope))
    raise LookupError(f"the stack has no resource {path!r}")


def _guessing(predicate: Callable[[Any], Any]) -> Callable[[Any], Any]:
    def decide(item: Any) -> Any:
        try:
            return predicate(item)
        except _Undecided:
            return _trace.guess

    return decide


@cache
def _functions(interpreter: Interpreter) -> Any:
    """yaql's functions, with ours added. `where`, `all` and `any` continue past an unknown."""
    from yaql.language import specs, yaqltypes

    context = interpreter.context.create_child_context()
    context.register_function(_reach, name="reach")
    context.register_function(_resource, name="resource")

    def register(name: str, apply: Callable[[Callable[[Any], Any], Any], Any]) -> None:
        def method(collection: Any, predicate: Any) -> Any:
            return apply(_guessing(predicate), collection)

        specs.parameter("collection", yaqltypes.Iterable())(method)
        specs.parameter("predicate", yaqltypes.Lambda())(method)
        context.register_function(specs.method(method), name=name)

    register("where", filter)
    register("all", lambda predicate, items: all(map(predicate, items)))
    register("any", lambda predicate, items: any(map(predicate, items)))
    return context


class _Check:
    """One assertion, applied to one item."""

    def __init__(self, interpreter: Interpreter, request: dict[str, Any], item: Any) -> None:
        self._statement = interpreter.parse(request["expression"])
        self._where = request["where"] and interpreter.parse(request["where"])
        self._expected = request["expected"]
        self._context = _functions(interpreter).create_child_context()
        self._context["$"], self._context["$stack"] = _read(item), _read(_trace.stack)

    def result(self) -> dict[str, Any] | None:
        """None if the assertion holds. It is broken only if it fails whatever the unknowns are."""
        failure = self._attempt(guess=False)
        is_undecided = bool(_trace.waits_for or _trace.questions)
        if failure and not _trace.questions and (not is_undecided or self._is_certain(failure)):
            return failure
        if is_undecided:
            return {"waits_for": _trace.waits_for, "questions": _trace.questions}
        return None

    def _is_certain(self, failure: dict[str, Any]) -> bool:
        """A count that is too low for one guess and too high for the other may yet be right."""
        if (other := self._attempt(guess=True)) is None:
            return False
        counts: list[Any] = [failure.get("actual"), failure.get("expected"), other.get("actual")]
        is_count = not failure.get("relation") and all(type(count) is int for count in counts)
        return not (is_count and sorted(counts)[1] == failure["expected"])

    def _attempt(self, *, guess: bool) -> dict[str, Any] | None:
        from yaql.language import exceptions

        _trace.guess = guess
        try:
            if self._where and not self._where.evaluate(context=self._context):
                return None
            actual = self._statement.evaluate(context=self._context)
            if same(actual, self._expected):
                return None
            relation, expected = "", self._expected
            if actual is False and expected is True:
                relation, expected, actual = self._operands(self._statement.expression)
        except _Undecided:
            return None
        except (
            MemoryError,
            exceptions.CollectionTooLargeException,
            exceptions.MemoryQuotaExceededException,
        ):
            raise
        except Exception as error:  # An expression can raise any exception.
            return {"error": _explain(error)}
        if _trace.read_secret:
            expected, actual = self._expected if not relation else MASK, MASK
        reason = _trace.reasons[-1] if _trace.reasons and not _trace.read_secret else ""
        return {"relation": relation, "expected": expected, "actual": actual, "reason": reason}

    def _operands(self, node: Any) -> tuple[str, Any, Any]:
        """For a false expression: its comparison, with the expected and the actual value."""
        operator = getattr(node, "operator", None)
        if hasattr(node, "expr"):  # Parentheses.
            return self._operands(node.expr)
        if operator == "and":
            left, right = node.args
            return self._operands(right if self._value(left) else left)
        if operator in _COMPARISONS:
            left, right = map(self._value, node.args)
            return _COMPARISONS[operator], right, left
        return "", True, False

    def _value(self, node: Any) -> Any:
        return type(self._statement)(node, self._statement.engine).evaluate(context=self._context)


def _explain(error: Exception) -> str:
    if _trace.read_secret:
        return f"{type(error).__name__}, with a hidden value"
    if isinstance(error, KeyError):
        return f"there is no key {error}"[:200]
    return (str(error) or type(error).__name__)[:400]


def _answer(interpreter: Interpreter, text: str) -> list[dict[str, Any] | None]:
    """One result for each item. An empty item stands for the whole stack."""
    global _trace
    request = loads(text)
    for expression in filter(None, (request["expression"], request["where"])):
        interpreter.parse(expression)
    answers = {(source, target): answer for source, target, *answer in request["answers"]}
    results = []
    for item in request["items"]:
        interpreter.restart_timer()
        _trace = _Trace(request["stack"], answers, request["unexpanded"])
        results.append(_Check(interpreter, request, item or request["stack"]).result())
    return results


if __name__ == "__main__":
    serve(_answer, *map(int, sys.argv[1:]))
