"""The cards for a report's failures and warnings. Causes that are alike share one card."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping

from stoker.model.diagnostics import Diagnostic
from stoker.model.report_data import Cause, ReportData
from stoker.report.markup import count, escape, resource_link
from stoker.report.text import short_path

_LEADING_CARDS = 3
_ID_OR_NUMBER = re.compile(r"[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}|\d+")
_INTERRUPTED = Diagnostic(
    "error",
    "The run was interrupted: it has not ended, and no process is running it.",
    suggestion="Everything so far is recorded. Run the same command again to continue.",
)


def causes_of(report: ReportData) -> Iterator[Cause]:
    plan, sweep = report.plan, report.sweep
    for run in report.runs:
        yield from run.causes
        if run.interrupted:
            yield Cause(_INTERRUPTED)
        elif run.state.endswith("FAILED") and run.reason and not run.causes:
            yield Cause(Diagnostic("error", run.reason))
    if plan and not report.runs:
        for path, blockers in plan.blockers.items():
            yield Cause(Diagnostic("error", "it is blocked", resource=path), tuple(blockers))
    if sweep:
        for kind, why in sweep.unread.items():
            yield Cause(Diagnostic("error", f"could not be listed: {why}", resource=kind))
        for swept in sweep.having("failed", "blocked"):
            subject = f"{swept.kind} {swept.name or swept.id}"
            yield Cause(Diagnostic("error", swept.reason, resource=subject), tuple(swept.blockers))
        yield from (Cause(Diagnostic("warning", note)) for note in sweep.notes)
    yield from map(Cause, dict.fromkeys([*report.diagnostics, *(plan.diagnostics if plan else ())]))


def cause_cards(causes: list[Cause], names: Mapping[str, str]) -> str:
    """`names` has each resource's name in the cloud, by path."""
    groups = _groups(causes, names)
    errors = [group for group in groups if group[0].diagnostic.severity == "error"]
    warnings = [group for group in groups if group[0].diagnostic.severity != "error"]
    return "".join(
        [
            *map(_card, errors[:_LEADING_CARDS]),
            _collapsed(errors[_LEADING_CARDS:], "more failure"),
            _collapsed(warnings, "warning"),
        ]
    )


def _groups(causes: list[Cause], names: Mapping[str, str]) -> list[list[Cause]]:
    """Causes are alike if they differ only in IDs, numbers and their resources' own names."""
    groups: dict[object, list[Cause]] = defaultdict(list)
    patterns: dict[str, str] = {}
    for cause in causes:
        diagnostic = cause.diagnostic
        if not (path := diagnostic.resource):
            groups[cause].append(cause)
            continue
        own = [names.get(path), path, path.rpartition("/")[2]]
        words = "|".join(re.escape(name) for name in own if name)
        nameless = re.sub(rf"(?<![\w-])({words})(?![\w-])", "0", diagnostic.message)
        # A name may also be a word of the message, which must not separate equal messages.
        pattern = patterns.setdefault(
            _ID_OR_NUMBER.sub("0", diagnostic.message), _ID_OR_NUMBER.sub("0", nameless)
        )
        groups[diagnostic.severity, pattern, cause.blockers].append(cause)
    return list(groups.values())


def _collapsed(groups: list[list[Cause]], noun: str) -> str:
    if not groups:
        return ""
    total, cards = sum(map(len, groups)), "".join(map(_card, groups))
    return f"<details><summary>{count(total, noun)}</summary>{cards}</details>"


def _card(group: list[Cause]) -> str:
    cause, *others = group
    diagnostic = cause.diagnostic
    label = "Root cause" if diagnostic.severity == "error" else "Warning"
    parts = [f'<article class="cause {diagnostic.severity}"><h2><span>{label}</span>']
    if diagnostic.resource:
        parts.append(resource_link(diagnostic.resource))
        parts += [f" and {len(others):,} more"] if others else []
    # The message and hint of a blocked deletion only repeat the blockers.
    message = "It cannot be deleted." if cause.blockers else diagnostic.message
    parts.append(f"</h2><p class=message>{escape(message)}</p>")
    if diagnostic.position:
        line = (diagnostic.source_line or "").strip()
        parts.append(_source(_where(diagnostic), line))
    parts += [_source(f"Blocked by {blocker}", blocker.command) for blocker in cause.blockers]
    if diagnostic.suggestion and not cause.blockers:
        parts.append(f"<p class=hint>{escape(diagnostic.suggestion)}</p>")
    if others and diagnostic.resource:
        items = "".join(_other(other.diagnostic, diagnostic) for other in others)
        title = count(len(others), "other resource")
        parts.append(f"<details><summary>{title}</summary><ul>{items}</ul></details>")
    return "".join([*parts, "</article>"])


def _other(diagnostic: Diagnostic, first: Diagnostic) -> str:
    """Only the parts that differ from the card's first cause are repeated."""
    pairs = [
        (_where(diagnostic), _where(first)),
        (diagnostic.message, first.message),
        (diagnostic.suggestion, first.suggestion),
    ]
    differences = " · ".join(own for own, shown in pairs if own and own != shown)
    link = resource_link(diagnostic.resource or "")
    return f"<li>{link} <span class=quiet>{escape(differences)}</span></li>"


def _where(diagnostic: Diagnostic) -> str:
    position = diagnostic.position
    return short_path(f"{position.file}:{position.line}") if position else ""


def _source(label: str, code: str) -> str:
    quoted = f"<code>{escape(code)}</code>" if code else ""
    return f"<p class=source><span>{escape(label)}</span>{quoted}</p>"
