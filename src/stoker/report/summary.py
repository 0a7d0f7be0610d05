"""The top of the page: what happened, and why. It is readable without JavaScript."""

import html
import time
from collections import Counter
from collections.abc import Iterator

from stoker.model.diagnostics import Diagnostic
from stoker.model.report_data import Cause, ReportData
from stoker.report.text import short_path, visible

_LEADING_CAUSES = 3


def escape(text: str) -> str:
    return html.escape(visible(text))


def summary(report: ReportData) -> str:
    causes = list(_causes(report))
    errors = [cause for cause in causes if cause.diagnostic.severity == "error"]
    warnings = [cause for cause in causes if cause.diagnostic.severity != "error"]
    is_planned = report.plan or report.sweep
    badges = [_badge(run.state) for run in report.runs]
    badges = badges or [_badge("FAILED" if errors else "PLAN")] * bool(errors or is_planned)
    facts = "".join(f"<li>{escape(fact)}</li>" for fact in _facts(report) if fact)
    about = " ".join(report.description.split())
    return "".join(
        [
            f"<header><div class=title><h1>{escape(report.name)}</h1>{''.join(badges)}",
            "<button id=theme type=button>Light / dark</button></div>",
            f"<ul class=facts>{facts}</ul>",
            f'<p class=about title="{escape(about)}">{escape(about)}</p>' if about else "",
            "</header><section id=causes aria-label=Problems>",
            *map(_cause, errors[:_LEADING_CAUSES]),
            _collapsed(errors[_LEADING_CAUSES:], "more failure"),
            _collapsed(warnings, "warning"),
            "</section>",
        ]
    )


def _facts(report: ReportData) -> Iterator[str]:
    yield report.place
    if report.resources and not report.sweep:
        yield _count(sum(not resource.nested for resource in report.resources), "resource")
    if nested := sum(resource.nested for resource in report.resources):
        yield _count(nested, "nested stack")
    if report.plan:
        actions = Counter(change.action for change in report.plan.changes)
        parts = [f"{n:,} to {action}" for action, n in actions.items()]
        if report.plan.outputs and not report.plan.new:
            parts.append(f"{_count(len(report.plan.outputs), 'output')} to change")
        planned = ", ".join(parts) or "no changes"
        yield f"the plan was {planned}" if report.runs else planned
    if report.sweep:
        words = {"planned": "to delete", "already_gone": "already gone"}
        fates = Counter(words.get(swept.fate, swept.fate) for swept in report.sweep.objects)
        yield ", ".join(f"{n:,} {fate}" for fate, n in fates.items()) or "nothing was selected"
    if report.runs and report.runs[0].started_at:
        yield time.strftime("%Y-%m-%d %H:%M:%S UTC", time.gmtime(report.runs[0].started_at))


def _causes(report: ReportData) -> Iterator[Cause]:
    plan, sweep = report.plan, report.sweep
    for run in report.runs:
        yield from run.causes
        if run.state.endswith("FAILED") and run.reason and not run.causes:
            yield _error("", run.reason)
    if plan and not report.runs:
        for path, blockers in plan.blockers.items():
            yield Cause(Diagnostic("error", "it is blocked", resource=path), tuple(blockers))
    if sweep:
        yield from (
            _error(kind, f"could not be listed: {why}") for kind, why in sweep.unread.items()
        )
        for swept in sweep.having("failed", "blocked"):
            problem = _error(f"{swept.kind} {swept.name or swept.id}", swept.reason).diagnostic
            yield Cause(problem, tuple(swept.blockers))
        yield from (Cause(Diagnostic("warning", note)) for note in sweep.notes)
    yield from map(Cause, dict.fromkeys([*report.diagnostics, *(plan.diagnostics if plan else ())]))


def _error(subject: str, message: str) -> Cause:
    return Cause(Diagnostic("error", message, resource=subject))


def _cause(cause: Cause) -> str:
    diagnostic = cause.diagnostic
    label = "Root cause" if diagnostic.severity == "error" else "Warning"
    parts = [f'<article class="cause {diagnostic.severity}"><h2><span>{label}</span>']
    if diagnostic.resource:
        resource = escape(diagnostic.resource)
        parts.append(f'<a href=# data-resource="{resource}">{resource}</a>')
    # The message and hint of a blocked deletion only repeat the blockers.
    message = "It cannot be deleted." if cause.blockers else diagnostic.message
    parts.append(f"</h2><p class=message>{escape(message)}</p>")
    if diagnostic.position:
        where = short_path(f"{diagnostic.position.file}:{diagnostic.position.line}")
        line = (
            f"<code>{escape(diagnostic.source_line.strip())}</code>"
            if diagnostic.source_line
            else ""
        )
        parts.append(f"<p class=source><span>{escape(where)}</span>{line}</p>")
    for blocker in cause.blockers:
        command = f"<code>{escape(blocker.command)}</code>" if blocker.command else ""
        parts.append(f"<p class=source><span>Blocked by {escape(str(blocker))}</span>{command}</p>")
    if diagnostic.suggestion and not cause.blockers:
        parts.append(f"<p class=hint>{escape(diagnostic.suggestion)}</p>")
    return "".join([*parts, "</article>"])


def _collapsed(causes: list[Cause], noun: str) -> str:
    if not causes:
        return ""
    inside = "".join(map(_cause, causes))
    return f"<details><summary>{_count(len(causes), noun)}</summary>{inside}</details>"


def _badge(state: str) -> str:
    css_class = (
        "bad" if state.endswith("FAILED") else "good" if state.endswith("COMPLETE") else "busy"
    )
    return f'<span class="badge {css_class}">{escape(state)}</span>'


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
