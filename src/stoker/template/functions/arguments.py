"""Argument helpers that handle Unknown and Secret on behalf of the intrinsic functions.

A function asks for each argument as the type that it needs. If that argument is Unknown, so is the
result. Values that the function never asks for pass through, so a list keeps its length.
"""

import zlib
from collections.abc import Callable, Collection
from typing import NamedTuple, TypeAlias

from stoker.model.values import Secret, Unknown, Value, display, first_unknown, leaves, reveal
from stoker.template.document import Mark
from stoker.template.evaluation import FAILED, Evaluation
from stoker.template.issues import TemplateIssue, kind_of, no_such
from stoker.template.limits import Limits

Function: TypeAlias = Callable[[Value, Evaluation, Mark], Value]


class Undecided(Exception):
    """The result depends on a value that is not known yet."""

    def __init__(self, unknown: Unknown, start: str = "") -> None:
        self.unknown = unknown
        self.start = start

    def result(self, function: str, arguments: Value) -> Unknown:
        """Two results are equal only if they come from the same function and arguments."""
        if self.unknown is FAILED:
            return FAILED
        sources = [leaf.source for leaf in leaves(arguments) if isinstance(leaf, Unknown)]
        call = zlib.crc32(ascii([display(arguments), sources]).encode())
        source = f"{self.unknown.source.partition(' via ')[0]} via {function} {call:08x}"
        return Unknown(source, start=self.start)


class ValueSize(NamedTuple):
    values: int
    text: int
    secret: bool


def measure(value: Value, limits: Limits) -> ValueSize:
    """Measure a value. Shared parts can make it huge, so this raises at the limits."""
    values, text, secret = 1, 0, False
    pending = [value]
    while pending:
        item = pending.pop()
        kind = type(item)
        if kind is str:
            text += len(item)
        elif kind is dict or kind is list:
            values += len(item)
            if values > limits.values:
                break
            if kind is dict:
                text += sum(len(key) for key in item if type(key) is str)
            pending.extend(item.values() if kind is dict else item)
        elif kind is Secret:
            secret = True
            pending.append(item.value)
    limits.allow(values, text)
    return ValueSize(values, text, secret)


def conceal(value: Value) -> Value:
    return value if isinstance(value, Secret | Unknown) else Secret(value)


def pure(function: Callable[[Value, Limits], Value]) -> Function:
    """Wrap a function that needs only its arguments. A secret argument makes the result secret."""

    def call(arguments: Value, evaluation: Evaluation, mark: Mark) -> Value:
        limits = evaluation.bindings.limits
        if not measure(arguments, limits).secret:
            return function(arguments, limits)
        try:
            return conceal(function(reveal(arguments), limits))
        except TemplateIssue as issue:
            issue.conceal()
            raise

    return call


def known(value: Value) -> Value:
    if isinstance(value, Unknown):
        raise Undecided(value)
    return value


def wholly_known(value: Value) -> Value:
    known(first_unknown(value))
    return value


def wrong_kind(subject: str, wanted: str, value: Value) -> TemplateIssue:
    advice = f"give {wanted}"
    if "string" in wanted and isinstance(value, int | float):
        advice = "put it in quotes, or pass it through str_replace"
    return TemplateIssue(f"{subject} must be {wanted}, not {kind_of(value)}", advice)


def text(value: Value, subject: str) -> str:
    if isinstance(value, str):
        return value
    raise wrong_kind(subject, "a string", known(value))


def items(value: Value, subject: str) -> list[Value]:
    if isinstance(value, list):
        return value
    raise wrong_kind(subject, "a list", known(value))


def mapping(value: Value, subject: str) -> dict[str, Value]:
    if isinstance(value, dict):
        return value
    raise wrong_kind(subject, "a map", known(value))


def integer(value: Value, subject: str) -> int:
    try:
        return int(known(value))
    except (TypeError, ValueError, OverflowError):
        raise wrong_kind(subject, "a whole number", value) from None


def misuse(form: str) -> TemplateIssue:
    return TemplateIssue("the arguments have the wrong form", f"write {form}", certain=True)


def positional(arguments: Value, form: str, least: int, most: float | None = None) -> list[Value]:
    if isinstance(arguments, list) and least <= len(arguments) <= (most or least):
        return arguments
    known(arguments)
    raise misuse(form)


def named(
    arguments: Value, form: str, required: Collection[str], allowed: Collection[str] | None = None
) -> dict[str, Value]:
    """With no `allowed`, other keys are ignored."""
    if not isinstance(arguments, dict):
        known(arguments)
        raise misuse(form)
    for key in arguments:
        if allowed is not None and key not in allowed:
            raise no_such("argument", key, allowed)
    if any(key not in arguments for key in required):
        raise misuse(form)
    return arguments
