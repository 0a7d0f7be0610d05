"""Small pieces of wording and layout that every view shares."""

import time
from collections.abc import Iterator, Sequence
from datetime import datetime

from stoker.cli.terminal import Line, Span, text_of, width
from stoker.model.values import Value
from stoker.report.values import literal

_WIDEST_COLUMN = 60


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def name_list(names: Sequence[str], limit: int = 8) -> str:
    rest = f" and {len(names) - limit:,} more" if len(names) > limit else ""
    return ", ".join(names[:limit]) + rest


def duration(seconds: float) -> str:
    if seconds < 60:
        return f"{seconds:.1f}s" if seconds < 10 else f"{seconds:.0f}s"
    minutes, rest = divmod(int(seconds), 60)
    return f"{minutes}m {rest:02}s" if minutes < 60 else f"{minutes // 60}h {minutes % 60:02}m"


def local_time(iso: str | None) -> str:
    return f"{datetime.fromisoformat(iso).astimezone():%Y-%m-%d %H:%M:%S}" if iso else ""


def iso_time(moment: float | None) -> str | None:
    return None if moment is None else time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(moment))


def bare(value: Value) -> str:
    """A string as itself, and anything else as JSON."""
    return value if isinstance(value, str) else literal(value)


def one_line(text: str) -> str:
    return " ".join(text.split())


def state_span(state: str) -> Span:
    style = "good" if state.endswith("COMPLETE") else "bad" if "FAILED" in state else "active"
    return state, style


def padded(span: Span, columns: int) -> list[Span]:
    return [span, " " * (max(columns - width(text_of(span)), 0) + 2)]


def column_width(texts: Sequence[str]) -> int:
    """Very long cells are ignored, so that they widen only their own row."""
    return max((each for each in map(width, texts) if each <= _WIDEST_COLUMN), default=0)


def table(headings: Sequence[str], rows: Sequence[Line]) -> Iterator[Line]:
    """Aligned and never cut, so that IDs can be copied. A column with no content is left out."""
    used = [i for i in range(len(headings)) if any(text_of(row[i]) for row in rows)]
    rows = [[(heading, "dim") for heading in headings], *rows]
    widths = {i: column_width([text_of(row[i]) for row in rows]) for i in used}
    for row in rows:
        last = max((i for i in used if text_of(row[i])), default=0)
        yield [span for i in used if i < last for span in padded(row[i], widths[i])] + [row[last]]


def pairs(items: Sequence[tuple[str, Span]], indent: str = "") -> Iterator[Line]:
    """Labels and their values, which may run over several lines."""
    columns = column_width([label for label, _ in items])
    for label, value in items:
        style = "" if isinstance(value, str) else value[1]
        for number, line in enumerate(text_of(value).splitlines() or [""]):
            yield [indent, *padded(("" if number else label, "dim"), columns), (line, style)]
