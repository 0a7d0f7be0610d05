"""Errors and warnings, in the form that editors know: `file:line:column: error: message`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from stoker.cli.terminal import Line, Span, width
from stoker.cli.views.text import count, some
from stoker.model.diagnostics import Diagnostic, Position
from stoker.model.values import Value
from stoker.report.text import short_path

_CONTEXT = 60
_MOST_SHARERS = 3


def problem_lines(message: str, hint: str | None, *where: Span) -> Iterator[Line]:
    first, *rest = message.splitlines() or [""]
    yield [*where, ("error: ", "error"), first]
    yield from (["  ", line] for line in rest)
    yield from _hint_lines(hint)


def diagnostic_lines(diagnostics: Sequence[Diagnostic]) -> Iterator[Line]:
    """A mistake in a nested template is told once, with the resources that share it."""
    alike: dict[Diagnostic, list[str]] = {}
    for each in diagnostics:
        sharers = alike.setdefault(replace(each, resource=None), [])
        sharers += [each.resource] if each.resource else []
    for each, resources in alike.items():
        where = f"{short_path(str(each.position))}: " if each.position else ""
        first, *rest = each.message.splitlines() or [""]
        subject = f"{some(resources, _MOST_SHARERS)}: " if resources else ""
        yield [(where, "strong"), (f"{each.severity}: ", each.severity), subject, first]
        yield from (["  ", line] for line in rest)
        if each.position and each.source_line:
            yield from _excerpt(each.position, each.source_line, each.severity)
        yield from _hint_lines(each.suggestion)
        yield []


def tally(diagnostics: Sequence[Diagnostic]) -> str:
    errors = sum(each.severity == "error" for each in diagnostics)
    counts = {"error": errors, "warning": len(diagnostics) - errors}
    return " and ".join(count(number, noun) for noun, number in counts.items() if number) + "."


def diagnostic_json(each: Diagnostic) -> dict[str, Value]:
    position = each.position
    return {
        "severity": each.severity,
        "message": each.message,
        "file": position and short_path(position.file),
        "line": position and position.line,
        "column": position and position.column,
        "resource": each.resource,
        "suggestion": each.suggestion,
        "source_line": each.source_line,
    }


def _hint_lines(hint: str | None) -> Iterator[Line]:
    for number, line in enumerate((hint or "").splitlines()):
        yield ["  ", ("      " if number else "hint: ", "active"), line]


def _excerpt(position: Position, source: str, style: str) -> Iterator[Line]:
    """A whole JSON template can be one line, so only the part near the column is shown."""
    before, after = source[: position.column - 1], source[position.column - 1 :].rstrip()
    before = before if len(before) <= _CONTEXT else "…" + before[-_CONTEXT:]
    after = after if len(after) <= 2 * _CONTEXT else after[: 2 * _CONTEXT] + "…"
    number = str(position.line)
    yield [(f"  {number} | ", "dim"), before, after]
    yield [(f"  {' ' * len(number)} | ", "dim"), " " * width(before), ("^", style)]
