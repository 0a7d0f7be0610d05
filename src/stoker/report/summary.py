"""The top of the page: what happened, and why. It reads even where scripts are forbidden."""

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


def summary(picture: ReportData) -> str:
    causes = list(_causes(picture))
    errors = [each for each in causes if each.diagnostic.severity == "error"]
    warnings = [each for each in causes if each.diagnostic.severity != "error"]
    is_planned = picture.plan or picture.sweep
    badges = [_badge(each.state) for each in picture.runs]
    badges = badges or [_badge("FAILED" if errors else "PLAN")] * bool(errors or is_planned)
    facts = "".join(f"<li>{escape(each)}</li>" for each in _facts(picture) if each)
    about = " ".join(picture.description.split())
    return "".join(
        [
            f"<header><div class=title><h1>{escape(picture.name)}</h1>{''.join(badges)}",
            "<button id=theme type=button>Light / dark</button></div>",
            f"<ul class=facts>{facts}</ul>",
            f'<p class=about title="{escape(about)}">{escape(about)}</p>' if about else "",
            "</header><section id=causes aria-label=Problems>",
            *map(_cause, errors[:_LEADING_CAUSES]),
            _folded(errors[_LEADING_CAUSES:], "more failure"),
            _folded(warnings, "warning"),
            "</section>",
        ]
    )


def _facts(picture: ReportData) -> Iterator[str]:
    yield picture.place
    if picture.resources and not picture.sweep:
        yield _count(sum(not each.nested for each in picture.resources), "resource")
    if nested := sum(each.nested for each in picture.resources):
        yield _count(nested, "nested stack")
    if picture.plan:
        actions = Counter(each.action for each in picture.plan.changes)
        planned = ", ".join(f"{n:,} to {action}" for action, n in actions.items()) or "no changes"
        yield f"the plan was {planned}" if picture.runs else planned
    if picture.sweep:
        words = {"planned": "to delete", "already_gone": "already gone"}
        fates = Counter(words.get(each.fate, each.fate) for each in picture.sweep.objects)
        yield ", ".join(f"{n:,} {fate}" for fate, n in fates.items()) or "nothing was selected"
    if picture.runs and picture.runs[0].started_at:
        yield time.strftime("%Y-%m-%d %H:%M:%S UTC", time.gmtime(picture.runs[0].started_at))


def _causes(picture: ReportData) -> Iterator[Cause]:
    plan, sweep = picture.plan, picture.sweep
    for run in picture.runs:
        yield from run.causes
        if run.state.endswith("FAILED") and run.reason and not run.causes:
            yield _error("", run.reason)
    if plan and not picture.runs:
        for path, blockers in plan.blockers.items():
            yield Cause(Diagnostic("error", "it is blocked", resource=path), tuple(blockers))
    if sweep:
        yield from (
            _error(kind, f"could not be listed: {why}") for kind, why in sweep.unread.items()
        )
        for each in sweep.having("failed", "blocked"):
            problem = _error(f"{each.kind} {each.name or each.id}", each.reason).diagnostic
            yield Cause(problem, tuple(each.blockers))
        yield from (Cause(Diagnostic("warning", note)) for note in sweep.notes)
    yield from map(
        Cause, dict.fromkeys([*picture.diagnostics, *(plan.diagnostics if plan else ())])
    )


def _error(subject: str, message: str) -> Cause:
    return Cause(Diagnostic("error", message, resource=subject))


def _cause(cause: Cause) -> str:
    found = cause.diagnostic
    label = "Root cause" if found.severity == "error" else "Warning"
    parts = [f'<article class="cause {found.severity}"><h2><span>{label}</span>']
    if found.resource:
        parts.append(
            f'<a href=# data-resource="{escape(found.resource)}">{escape(found.resource)}</a>'
        )
    # The message and hint of a blocked deletion only repeat the blockers.
    message = "It cannot be deleted." if cause.blockers else found.message
    parts.append(f"</h2><p class=message>{escape(message)}</p>")
    if found.position:
        where = short_path(f"{found.position.file}:{found.position.line}")
        line = f"<code>{escape(found.source_line.strip())}</code>" if found.source_line else ""
        parts.append(f"<p class=source><span>{escape(where)}</span>{line}</p>")
    for blocker in cause.blockers:
        command = f"<code>{escape(blocker.command)}</code>" if blocker.command else ""
        parts.append(f"<p class=source><span>Blocked by {escape(str(blocker))}</span>{command}</p>")
    if found.suggestion and not cause.blockers:
        parts.append(f"<p class=hint>{escape(found.suggestion)}</p>")
    return "".join([*parts, "</article>"])


def _folded(causes: list[Cause], noun: str) -> str:
    if not causes:
        return ""
    inside = "".join(map(_cause, causes))
    return f"<details><summary>{_count(len(causes), noun)}</summary>{inside}</details>"


def _badge(state: str) -> str:
    tone = "bad" if state.endswith("FAILED") else "good" if state.endswith("COMPLETE") else "busy"
    return f'<span class="badge {tone}">{escape(state)}</span>'


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
