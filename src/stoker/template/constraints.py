"""Parses and enforces the constraints on parameters and properties, in HOT's format."""

import contextlib
import functools
import json
import math
import re
import warnings
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TypeAlias

from stoker.model.values import Unknown, Value
from stoker.template import custom_constraints
from stoker.template.issues import OverLimit, TemplateIssue, no_such, quote, suggest
from stoker.template.limits import Limits
from stoker.template.subprocess_worker import SubprocessWorker

Constraint: TypeAlias = Mapping[str, Value]

APPLIES_TO = {
    "modulo": ("number",),
    "range": ("number",),
    "length": ("string", "comma_delimited_list", "json"),
    "allowed_values": ("string", "number", "boolean", "comma_delimited_list"),
    "allowed_pattern": ("string",),
    "custom_constraint": ("string", "number", "boolean", "comma_delimited_list"),
}
"""The parameter types for each constraint. If one item has several, the first listed here wins."""
_INFINITE_BOUNDS = (("min", -math.inf), ("max", math.inf))
_matcher = SubprocessWorker(
    Path(__file__).with_name("pattern_worker.py"), "matches patterns", "run the command again"
)


def as_number(value: Value) -> int | float:
    number = value
    if isinstance(value, str):
        with contextlib.suppress(ValueError):
            number = float(value)
            number = int(value)
    if isinstance(number, int) or (isinstance(number, float) and math.isfinite(number)):
        return number
    raise TemplateIssue("it is not a number", "give one such as 3 or 0.5", detail=quote(value))


def parse(kind: str, rule: Value) -> Value:
    """Return the rule with its numbers converted. Raises if the rule is invalid."""
    if kind == "allowed_values":
        return rule if isinstance(rule, list) else [rule]
    if kind in ("allowed_pattern", "custom_constraint"):
        if not isinstance(rule, str):
            raise TemplateIssue(f"{kind} must be a string", "put it in quotes")
        if kind == "allowed_pattern":
            _check_pattern(rule)
        elif "." not in rule and rule not in (*custom_constraints.NAMES, "test_constr"):
            raise no_such("custom constraint", rule, custom_constraints.NAMES)
        return rule
    keys = ("step", "offset") if kind == "modulo" else ("min", "max")
    if not isinstance(rule, dict):
        raise TemplateIssue(
            f"{kind} must be a map", f"write {{{keys[0]}: NUMBER, {keys[1]}: NUMBER}}"
        )
    for key in rule:
        if key not in keys:
            raise no_such(f"{kind} setting", key, keys)
    given = {key: value for key, value in rule.items() if value is not None}
    numbers = {k: as_number(v) for k, v in given.items() if (k, v) not in _INFINITE_BOUNDS}
    if kind == "modulo":
        step, offset = numbers.get("step"), numbers.get("offset")
        if not step or offset is None or step % 1 or offset % 1 or offset % step != offset:
            advice = "give whole numbers, with an offset from 0 up to but not including the step"
            raise TemplateIssue("no value fits this modulo", advice)
    elif not given:
        raise TemplateIssue(f"{kind} has no bounds", "give min, max or both")
    return numbers


def enforce(
    constraints: Sequence[Constraint],
    value: Value,
    convert: Callable[[Value], Value],
    limits: Limits,
) -> None:
    """`value` must not contain `Secret`. `convert` makes an allowed value comparable."""
    for constraint in constraints:
        try:
            _enforce(constraint, value, convert, limits)
        except OverLimit:
            raise
        except TemplateIssue as issue:
            if description := constraint.get("description"):
                issue.message += f" ({' '.join(str(description).split())})"
            raise


def _enforce(
    constraint: Constraint, value: Value, convert: Callable[[Value], Value], limits: Limits
) -> None:
    items = value if isinstance(value, list) else [value]
    items = [item for item in items if not isinstance(item, Unknown)]
    if (rule := constraint.get("range")) is not None:
        if not _within(value, rule):
            raise TemplateIssue("it is out of range", f"give {_bounds(rule)}", detail=quote(value))
    elif (rule := constraint.get("length")) is not None:
        if not isinstance(value, str | list | dict) or not _within(len(value), rule):
            raise TemplateIssue("it is too short or too long", f"give a length of {_bounds(rule)}")
    elif (rule := constraint.get("modulo")) is not None:
        if value % rule["step"] != rule["offset"]:
            advice = f"give a multiple of {rule['step']}, plus {rule['offset']}"
            raise TemplateIssue("it is not an allowed number", advice, detail=quote(value))
    elif (rule := constraint.get("allowed_values")) is not None:
        for item in items:
            if item not in rule and not any(_matches(item, choice, convert) for choice in rule):
                raise TemplateIssue(
                    "it is not an allowed value", suggest(item, rule), detail=quote(item)
                )
    elif (rule := constraint.get("allowed_pattern")) is not None:
        if not _matches_pattern(rule, value, limits):
            message = f"it does not match {quote(rule)}"
            raise TemplateIssue(
                message, "give a value that matches as a whole", detail=quote(value)
            )
    elif (rule := constraint.get("custom_constraint")) is not None:
        for item in items:
            if expected := custom_constraints.expected_instead(rule, str(item)):
                message = f"it does not pass {rule}"
                raise TemplateIssue(message, f"give {expected}", detail=quote(item))


def _within(number: float, rule: Mapping[str, float]) -> bool:
    return rule.get("min", -math.inf) <= number <= rule.get("max", math.inf)


def _bounds(rule: Mapping[str, float]) -> str:
    if len(rule) == 2:
        return f"{rule['min']} to {rule['max']}"
    return f"at least {rule['min']}" if "min" in rule else f"at most {rule['max']}"


def _matches(value: Value, choice: Value, convert: Callable[[Value], Value]) -> bool:
    try:
        return bool(value == convert(choice))
    except TemplateIssue:
        return False


@functools.lru_cache(maxsize=512)
def _check_pattern(pattern: str) -> None:
    try:
        with warnings.catch_warnings(action="ignore"):
            re.compile(pattern)
    except (re.error, OverflowError, RecursionError, ValueError) as error:
        raise TemplateIssue(
            f"the pattern is not a regular expression: {error}", "use Python's syntax"
        ) from None


def _matches_pattern(pattern: str, text: str, limits: Limits) -> bool:
    """As in Heat, the first match must cover the whole text: `a|ab` does not match "ab"."""
    reply = _matcher.ask(json.dumps([pattern, text]), (limits.pattern_seconds,))
    if not reply:
        message = "matching it against allowed_pattern took more than {} s"
        raise limits.exceeded("pattern_seconds", message)
    return bool(json.loads(reply))
