"""Formats a stack's revisions, and the differences between two of them."""

from collections.abc import Iterator, Sequence

from stoker.cli.terminal import Line
from stoker.cli.views.text import local_time, one_line, state_span, table
from stoker.cli.views.values import change_lines
from stoker.stacks import RevisionDiff, RevisionInfo

_HEADINGS = ["REVISION", "TIME", "OPERATION", "RESULT", "CHANGES", "USER", "COMMIT", "NOTE"]
_SIGNS = {"create": "+", "update": "~", "replace": "±", "delete": "-", "move": "→"}
_DIFF_STYLES = {"+": "good", "-": "bad", "@": "dim", " ": ""}


def history_lines(revisions: Sequence[RevisionInfo]) -> Iterator[Line]:
    rows: list[Line] = [
        [
            (str(revision.revision), "strong"),
            local_time(revision.time),
            revision.operation,
            state_span(revision.result),
            " ".join(f"{s}{n}" for v, s in _SIGNS.items() if (n := revision.changes.get(v))),
            revision.user or (revision.local_user and f"({revision.local_user})"),
            (revision.commit or "")[:10] + (" (dirty)" if revision.dirty else ""),
            _note(revision),
        ]
        for revision in revisions
    ]
    return table(_HEADINGS, rows)


def _note(revision: RevisionInfo) -> str:
    reason = revision.reason if revision.result == "FAILED" else ""
    return one_line(": ".join(filter(None, [revision.note, reason])))


def diff_lines(diff: RevisionDiff) -> Iterator[Line]:
    yield from history_lines([diff.before, diff.after])
    if not diff.has_changes:
        yield from [[], ["Their inputs are the same."]]
    for title, values in (("Parameters:", diff.parameters), ("Settings:", diff.settings)):
        yield from [[], [(title, "strong")]] if values else []
        for value in values:
            yield from change_lines([f"  {value.name}"], value.before, value.after)
    for file in diff.files:
        yield []
        yield [(file.name, "strong"), f" ({file.change}):"]
        yield from ([(line, _DIFF_STYLES[line[0]])] for line in file.lines)
        if not file.lines and file.change == "changed":
            yield [("  (only line endings differ)", "dim")]
