"""The top of the page: what happened, and why. It is readable without JavaScript."""

import time
from collections import Counter
from collections.abc import Iterator

from stoker.model.plan import Plan
from stoker.model.report_data import ReportData
from stoker.report.causes import cause_cards, causes_of
from stoker.report.markup import count, escape
from stoker.report.risks import risk_list


def summary(report: ReportData) -> str:
    causes = list(causes_of(report))
    has_errors = any(cause.diagnostic.severity == "error" for cause in causes)
    badges = [_badge("INTERRUPTED" if run.interrupted else run.state) for run in report.runs]
    if not badges and (has_errors or report.plan or report.sweep):
        badges = [_badge("FAILED" if has_errors else "PLAN")]
    facts = "".join(f"<li>{escape(fact)}</li>" for fact in _facts(report) if fact)
    about = " ".join(report.description.split())
    names = {resource.path: resource.name for resource in report.resources}
    return "".join(
        [
            f"<header><div class=title><h1>{escape(report.name)}</h1>{''.join(badges)}",
            "<button id=theme type=button>Light / dark</button></div>",
            f"<ul class=facts>{facts}</ul>",
            f'<p class=about title="{escape(about)}">{escape(about)}</p>' if about else "",
            risk_list(report),
            "</header><section id=causes aria-label=Problems>",
            cause_cards(causes, names),
            "</section>",
        ]
    )


def _facts(report: ReportData) -> Iterator[str]:
    yield report.place
    if report.resources and not report.sweep:
        yield count(sum(not resource.nested for resource in report.resources), "resource")
    if nested := sum(resource.nested for resource in report.resources):
        yield count(nested, "nested stack")
    if report.plan:
        planned = _planned(report.plan)
        yield f"the plan was {planned}" if report.runs else planned
        yield from _cloud_facts(report.plan)
    if report.sweep:
        words = {"planned": "to delete", "already_gone": "already gone"}
        fates = Counter(words.get(swept.fate, swept.fate) for swept in report.sweep.objects)
        yield ", ".join(f"{n:,} {fate}" for fate, n in fates.items()) or "nothing was selected"
    if report.runs and report.runs[0].started_at:
        yield time.strftime("%Y-%m-%d %H:%M:%S UTC", time.gmtime(report.runs[0].started_at))


def _planned(plan: Plan) -> str:
    actions = Counter(change.action for change in plan.changes)
    parts = [f"{n:,} to {action}" for action, n in actions.items()]
    if plan.outputs and not plan.new:
        parts.append(f"{count(len(plan.outputs), 'output')} to change")
    if plan.removals:
        parts.append(f"{count(len(plan.removals), 'blocker')} to remove")
    return ", ".join(parts) or "no changes"


def _cloud_facts(plan: Plan) -> Iterator[str]:
    if plan.drift:
        yield f"{len(plan.drift):,} changed outside Stoker"
    if plan.unread:
        yield f"{len(plan.unread):,} could not be read from the cloud"
    if plan.refresh_skipped:
        yield "the cloud was not read (--no-refresh)"


def _badge(state: str) -> str:
    is_bad = state.endswith(("FAILED", "INTERRUPTED"))
    css_class = "bad" if is_bad else "good" if state.endswith("COMPLETE") else "busy"
    return f'<span class="badge {css_class}">{escape(state)}</span>'
