"""Formats how a run ended: root causes first, then the resources that were not started."""

from collections.abc import Iterator
from dataclasses import asdict
from pathlib import PurePosixPath

from stoker.cli.terminal import Line
from stoker.cli.views.diagnostics import problem_lines
from stoker.cli.views.sweep import blocker_lines
from stoker.cli.views.text import count, duration, name_list
from stoker.model.progress import Failure, Outcome, ServerReport
from stoker.model.values import Value
from stoker.report.text import short_path

_MAX_FAILURES = 10


def outcome_json(outcome: Outcome) -> dict[str, Value]:
    return {
        "stack_name": outcome.stack,
        "stack_status": outcome.state,
        "stack_status_reason": outcome.reason,
        "cancelled": outcome.cancelled,
        "seconds": round(outcome.seconds, 3),
        "failures": [asdict(failure) for failure in outcome.failures],
        "skipped": outcome.skipped,
    }


def outcome_lines(outcome: Outcome) -> Iterator[Line]:
    # Each blocker needs a decision from the user, so none is left out.
    rest = [each for each in outcome.failures[_MAX_FAILURES:] if not each.blockers]
    for failure in (each for each in outcome.failures if each not in rest):
        yield from _failure_lines(failure)
        yield []
    if rest:
        yield [f"{count(len(rest), 'more failure')}: {name_list([each.resource for each in rest])}"]
    # A nested stack with a failure in it was started, although it is listed as skipped.
    begun = {
        str(parent) for each in outcome.failures for parent in PurePosixPath(each.resource).parents
    }
    if unstarted := [path for path in outcome.skipped if path not in begun]:
        yield [(f"Not started: {name_list(unstarted)}", "dim")]
    mark, style = ("✓", "success") if outcome.ok else ("✗", "error")
    why = f": {outcome.reason}" if outcome.reason and not (outcome.ok or outcome.failures) else ""
    took = f" in {duration(outcome.seconds)}"
    yield [(f"{mark} {outcome.stack} {outcome.state}", style), (took, "dim"), why]


def _failure_lines(failure: Failure) -> Iterator[Line]:
    where = f"{short_path(failure.position)}: " if failure.position else ""
    if failure.blockers:
        yield from problem_lines(f"{failure.resource} cannot be deleted", None, (where, "strong"))
        yield from blocker_lines(failure.blockers, "  ")
        return
    message = f"{failure.resource}: {failure.message}" if failure.resource else failure.message
    yield from problem_lines(message, failure.hint, (where, "strong"))
    for server in failure.servers:
        yield from _server_lines(server)


def _server_lines(server: ServerReport) -> Iterator[Line]:
    yield ["  ", (server.title, "strong")]
    yield from (["    ", finding] for finding in server.findings)
    if server.console:
        yield ["    The end of its console log:"]
        for line in server.console:
            yield [("    | ", "dim"), line]
