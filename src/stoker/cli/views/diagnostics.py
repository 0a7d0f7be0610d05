"""Errors and warnings, in the form that editors know: `file:line:column: error: message`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from stoker.cli.terminal import Line, Span, width
from stoker.cli.views.text import count, name_list
from stoker.model.diagnostics import Diagnostic, Position
from stoker.model.values import Value
from stoker.report.text import short_path

_CONTEXT = 60
_MAX_RESOURCES = 3


def problem_lines(message: str, hint: str | None, *where: Span) -> Iterator[Line]:
    first, *rest = message.splitlines() or [""]
    yield [*where, ("error: ", "error"), first]
    yield from (["  ", line] for line in rest)
    yield from _hint_lines(hint)


def diagnostic_lines(diagnostics: Sequence[Diagnostic]) -> Iterator[Line]:
    """An error in a nested template is shown once, with all the resources that have it."""
    alike: dict[Diagnostic, list[str]] = {}
    for diagnostic in diagnostics:
        paths = alike.setdefault(replace(diagnostic, resource=None), [])
        paths += [diagnostic.resource] if diagnostic.resource else []
    for diagnostic, resources in alike.items():
        where = f"{short_path(str(diagnostic.position))}: " if diagnostic.position else ""
        first, *rest = diagnostic.message.splitlines() or [""]
        subject = f"{name_list(resources, _MAX_RESOURCES)}: " if resources else ""
        yield [(where, "strong"), (f"{diagnostic.severity}: ", diagnostic.severity), subject, first]
        yield from (["  ", line] for line in rest)
        if diagnostic.position and diagnostic.source_line:
            yield from _excerpt(diagnostic.position, diagnostic.source_line, diagnostic.severity)
        yield from _hint_lines(diagnostic.suggestion)
        yield []


def severity_counts(diagnostics: Sequence[Diagnostic]) -> str:
    errors = sum(diagnostic.severity == "error" for diagnostic in diagnostics)
    counts = {"error": errors, "warning": len(diagnostics) - errors}
    return " and ".join(count(number, noun) for noun, number in counts.items() if number) + "."


def diagnostic_json(diagnostic: Diagnostic) -> dict[str, Value]:
    position = diagnostic.position
    return {
        "severity": diagnostic.severity,
        "message": diagnostic.message,
        "file": position and short_path(position.file),
        "line": position and position.line,
        "column": position and position.column,
        "resource": diagnostic.resource,
        "suggestion": diagnostic.suggestion,
        "source_line": diagnostic.source_line,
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
