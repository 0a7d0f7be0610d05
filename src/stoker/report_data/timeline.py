"""Builds timelines and root causes from the records of operations and sweeps."""

from collections.abc import Iterable
from dataclasses import replace

from stoker.model.diagnostics import Diagnostic, Position
from stoker.model.errors import Blocker
from stoker.model.instance import Action, Status
from stoker.model.progress import ServerReport
from stoker.model.report_data import Cause, RunTimeline, Span
from stoker.model.scrub import scrub
from stoker.model.stack import Event, Operation, Source, Stack
from stoker.model.sweep import Sweep
from stoker.model.values import Value
from stoker.store import Store
from stoker.template.source_files import SourceFiles

# A longer line holds more than one definition, and perhaps a secret that is not yet marked.
_MAX_QUOTE_LENGTH = 160


def of_stack(
    store: Store, stack: Stack, source: Source | None, secrets: set[str], since: float | None
) -> list[RunTimeline]:
    """Without `since`, the last operation. For a rollback, also the failed operation before it."""
    recent = store.operations(stack.id, limit=2)
    if since is not None:
        recent = [operation for operation in recent if operation.started_at >= since]
    elif recent[1:] and (recent[0].action, recent[1].status) != (Action.ROLLBACK, Status.FAILED):
        recent = recent[:1]
    runs = [_run(store, operation, secrets) for operation in reversed(recent)]
    if runs and recent[0].ended_at is None:
        runs[-1].interrupted = not store.runner(stack.project_id, stack.region, stack.name)
    # The release stored failures without their lines. The stack still has its last run's template.
    if runs and source:
        files = SourceFiles(source)
        runs[-1].causes = [_quoted(cause, files, secrets) for cause in runs[-1].causes]
    return runs


def of_sweep(
    sweep: Sweep, began: float, entries: Iterable[dict[str, Value]], secrets: set[str]
) -> RunTimeline:
    spans = [_span(entry, began) for entry in entries]
    for span in spans:
        span.resource, span.after = scrub(span.resource, secrets), scrub(span.after, secrets)
        span.why, span.via = scrub(span.why, secrets), scrub(span.via, secrets)
        span.waits = [(time, scrub(text, secrets)) for time, text in span.waits]
        span.retries = [(time, scrub(text, secrets)) for time, text in span.retries]
    state = f"{Action.DELETE}_{Status.COMPLETE if sweep.ok else Status.FAILED}"
    return RunTimeline(state, sweep.stopped, began, sweep.seconds, spans)


def _run(store: Store, operation: Operation, secrets: set[str]) -> RunTimeline:
    state, began = f"{operation.action}_{operation.status}", operation.started_at
    if operation.ended_at is None:
        # The operation is still running or was killed, so it has stored no timeline.
        events = [event for event in store.events(operation.stack_id) if event.time >= began]
        seconds = events[-1].time - began if events else 0.0
        spans = _spans_from_events(events, began, seconds)
        return RunTimeline(state, operation.reason, began, seconds, spans)
    spans = [_span(entry, began) for entry in operation.record.get("timeline", ())]
    reasons = {reason: scrub(reason, secrets) for reason in {span.why for span in spans}}
    for span in spans:
        span.why = reasons[span.why]
    causes = [_cause(failure, secrets) for failure in operation.record.get("failures", ())]
    return RunTimeline(state, operation.reason, began, operation.ended_at - began, spans, causes)


def _spans_from_events(events: Iterable[Event], began: float, seconds: float) -> list[Span]:
    """Unfinished spans come last, and end at `seconds`."""
    running: dict[str, Span] = {}
    ended = []
    for event in events:
        if event.about_stack or event.action is Action.SIGNAL:
            continue
        time = event.time - began
        if event.status is Status.IN_PROGRESS:
            running.setdefault(event.path, Span(event.path, event.state, time, seconds))
        elif span := running.pop(event.path, None):
            ended.append(replace(span, state=event.state, end=time))
    return [*ended, *running.values()]


def _span(entry: dict[str, Value], began: float) -> Span:
    return Span(
        entry["resource"],
        entry["state"],
        entry["start"] - began,
        entry["end"] - began,
        entry.get("after", ""),
        entry.get("why", ""),
        [(time - began, what) for time, what in entry.get("waits", ())],
        [(time - began, why) for time, why in entry.get("retries", ())],
        entry.get("whole", ""),
        entry.get("via", ""),
        [(start - began, end - began) for start, end in entry.get("pauses", ())],
    )


def _cause(entry: dict[str, Value], secrets: set[str]) -> Cause:
    position = Position.parse(entry["position"])
    line = _safe_line(entry.get("source_line", ""), secrets)
    # A report is passed around, so it has no console logs.
    servers = [ServerReport(**server).summary for server in entry.get("servers", ())]
    hint = " ".join(filter(None, [entry.get("hint"), *servers])) or None
    diagnostic = Diagnostic("error", entry["message"], position, hint, entry["resource"], line)
    return Cause(diagnostic, tuple(Blocker(**blocker) for blocker in entry.get("blockers", ())))


def _quoted(cause: Cause, files: SourceFiles, secrets: set[str]) -> Cause:
    if cause.diagnostic.source_line or not cause.diagnostic.position:
        return cause
    line = _safe_line(files.line_at(cause.diagnostic.position), secrets)
    return replace(cause, diagnostic=replace(cause.diagnostic, source_line=line))


def _safe_line(line: str, secrets: set[str]) -> str | None:
    return scrub(line, secrets) if 0 < len(line) <= _MAX_QUOTE_LENGTH else None
