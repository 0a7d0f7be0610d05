"""Evaluates an assertion against a stack, in the worker process."""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path

from stoker.model.assertion import Assertion, Mismatch
from stoker.model.values import Value, dumps
from stoker.preview.assertions import worker
from stoker.preview.assertions.stack_view import Record, StackView
from stoker.template.functions.yaql_function import ask_within_limits
from stoker.template.functions.yaql_worker import encode
from stoker.template.issues import TemplateIssue
from stoker.template.limits import Limits
from stoker.template.subprocess_worker import SubprocessWorker

_READS_STACK = re.compile(r"\$stack\b|\bresource\s*\(")
_ASKS_REACH = re.compile(r"\breach\s*\(")
_LISTS = ("resources", "changes", "openings")
_MOST_SUSPECTS = 1000

_worker = SubprocessWorker(
    Path(worker.__file__),
    "evaluates assertions",
    "check that the yaql package is installed, and STOKER_MAX_YAQL_BYTES",
)


@dataclass(slots=True)
class Verdict:
    mismatches: list[Mismatch] = field(default_factory=list)
    waits_for: set[str] = field(default_factory=set)
    """The paths whose unknown values leave some items undecided."""


def asks_reach(assertion: Assertion) -> bool:
    return bool(_ASKS_REACH.search(_text(assertion)))


def reads_openings(assertion: Assertion) -> bool:
    return assertion.each == "opening" or "openings" in _text(assertion)


def reads_one_item(assertion: Assertion) -> bool:
    """Whether each result depends on nothing but one resource."""
    others = _READS_STACK.search(_text(assertion)) or asks_reach(assertion)
    return assertion.each in ("resource", "change") and not others


async def evaluate(assertion: Assertion, view: StackView, only: str | None = None) -> Verdict:
    """`only` limits an assertion with `each` to the items of one resource."""
    stack = None
    try:
        if assertion.each is None or _READS_STACK.search(_text(assertion)):
            stack = await view.whole(with_openings=reads_openings(assertion))
        items = await view.items(assertion.each, only) if assertion.each else [{}]
        results = await _results(assertion, view, stack, items)
    except TemplateIssue as issue:
        return Verdict([Mismatch(assertion, error=str(issue.at(None)))])
    verdict = Verdict()
    for item, result in zip(items, results, strict=True):
        if result and "waits_for" in result:
            verdict.waits_for.update(result["waits_for"])
        elif result:
            path = item.get("opened_by") or item.get("path")
            mismatch = Mismatch(assertion, path, **result)
            verdict.mismatches += [mismatch] if verdict.mismatches[-1:] != [mismatch] else []
    return verdict


async def evaluate_placed(assertion: Assertion, view: StackView) -> Verdict:
    """As `evaluate`, but names the resources that break an assertion about the whole stack."""
    verdict = await evaluate(assertion, view)
    verdict.waits_for |= view.unexpanded
    if assertion.each is None and verdict.mismatches and not verdict.mismatches[0].error:
        (mismatch,) = verdict.mismatches
        if (paths := await _culprits(assertion, view)) or view.unexpanded:
            verdict.mismatches = [replace(mismatch, resource=path) for path in paths]
    return verdict


async def _culprits(assertion: Assertion, view: StackView) -> list[str]:
    """For a broken assertion about the whole stack, the resources that break it on their own.

    There are none if even an empty stack breaks it, as with "there is a load balancer".
    """
    stack = await view.whole(with_openings=reads_openings(assertion))
    empty = {**stack, **{name: [] for name in _LISTS}}
    alone: dict[str, Record] = {}
    for name in _LISTS:
        for item in stack.get(name, ()):
            path = item.get("opened_by") or item["path"]
            alone.setdefault(path, {name: [] for name in _LISTS})[name].append(item)
    paths = list(alone)[:_MOST_SUSPECTS]
    try:
        stacks = [empty, *({**empty, **alone[path]} for path in paths)]
        of_empty, *results = await _results(assertion, view, stack, stacks)
    except TemplateIssue:
        return []
    broken = [
        path for path, result in zip(paths, results, strict=True) if "actual" in (result or ())
    ]
    return [] if of_empty else broken


async def _results(
    assertion: Assertion, view: StackView, stack: Record | None, items: list[Record]
) -> list[Record | None]:
    """Repeats the items that ask `reach`, with the answers, until none has a question left."""
    results: list[Record | None] = [None] * len(items)
    answers: dict[tuple[str, str], Value] = {}
    pending = list(range(len(items)))
    while pending:
        request = {
            "expression": assertion.expression,
            "where": assertion.where,
            "expected": assertion.expected,
            "stack": stack,
            "unexpanded": sorted(view.unexpanded) if stack else [],
            "items": [items[index] for index in pending],
            "answers": [[*question, *answer] for question, answer in answers.items()],
        }
        replies = ask_within_limits(_worker.ask, encode([dumps(request)]), Limits.current())
        for index, reply in zip(pending, replies, strict=True):
            results[index] = reply
            for source, target in (reply or {}).get("questions", ()):
                if (source, target) not in answers:
                    answers[source, target] = await view.reach(source, target)
        pending = [index for index in pending if (results[index] or {}).get("questions")]
    return results


def _text(assertion: Assertion) -> str:
    return f"{assertion.where or ''} {assertion.expression}"
