"""All output goes through here, so that users' text cannot send escape codes to the terminal.

A line is a sequence of spans. A span is a string, or a string and the name of a style.
"""

import json
import os
import sys
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any, TextIO, TypeAlias

from stoker.report.text import visible

Span: TypeAlias = str | tuple[str, str]
Line: TypeAlias = Sequence[Span]

_STYLES = {
    "strong": "1",
    "dim": "2",
    "good": "32",
    "bad": "31",
    "warn": "33",
    "active": "36",
    "special": "35",
    "error": "1;31",
    "warning": "1;33",
    "success": "1;32",
    "alarm": "1;97;41",
}


def safe(text: str) -> str:
    if text.isprintable():
        return text
    return visible(text.expandtabs(4)).replace("\n", "\\n")


def width(text: str) -> int:
    """The number of columns that the text takes after `safe`."""
    text = safe(text)
    if text.isascii():
        return len(text)
    spacing = [char for char in text if not unicodedata.combining(char)]
    return len(spacing) + sum(unicodedata.east_asian_width(char) in "WF" for char in spacing)


class Stream:
    """Stdout or stderr. If the reader closes it, output is dropped and the exit status is kept."""

    def __init__(self, name: str) -> None:
        self._name = name
        self.abandoned = False

    @property
    def _file(self) -> TextIO | None:
        file: TextIO | None = getattr(sys, self._name)
        return file

    @property
    def is_terminal(self) -> bool:
        return self._file is not None and self._file.isatty()

    @property
    def takes_escapes(self) -> bool:
        return self.is_terminal and os.environ.get("TERM") != "dumb"

    def size(self) -> os.terminal_size:
        """A pipe has no size limit."""
        if not (self._file and self.is_terminal):
            return os.terminal_size((sys.maxsize, sys.maxsize))
        columns, rows = os.get_terminal_size(self._file.fileno())
        return os.terminal_size((columns or 80, rows or 24))

    def line(self, *spans: Span) -> None:
        self.lines([spans])

    def lines(self, lines: Iterable[Line]) -> None:
        self.write(self.render(lines))

    def json(self, data: Any) -> None:
        self.write(json.dumps(data, indent=2, default=str) + "\n")

    def verbatim(self, text: str) -> None:
        """Write the text unchanged to a pipe or file, and escaped to a terminal."""
        if self.is_terminal:
            self.lines([line] for line in text.splitlines())
        else:
            self.write(text)

    def render(self, lines: Iterable[Line]) -> str:
        wanted = self.takes_escapes or os.environ.get("FORCE_COLOR")
        paint = _coloured if wanted and not os.environ.get("NO_COLOR") else _plain
        return "".join("".join(map(paint, line)) + "\n" for line in lines)

    def write(self, rendered: str) -> None:
        file = self._file
        if file is None or not rendered:
            return
        encoding = file.encoding or "utf-8"
        try:
            file.write(rendered.encode(encoding, "backslashreplace").decode(encoding))
            file.flush()
        except OSError as error:
            self.abandoned = True
            # Python flushes again on exit, which would fail again.
            os.dup2(os.open(os.devnull, os.O_WRONLY), file.fileno())
            # Data that was lost is a failure. Progress that was lost must not stop a run.
            if self._name == "stdout" and not isinstance(error, BrokenPipeError):
                raise


def text_of(span: Span) -> str:
    return span if isinstance(span, str) else span[0]


def _plain(span: Span) -> str:
    return safe(text_of(span))


def _coloured(span: Span) -> str:
    if isinstance(span, str) or not all(span):
        return _plain(span)
    return f"\x1b[{_STYLES[span[1]]}m{safe(span[0])}\x1b[0m"


out = Stream("stdout")
err = Stream("stderr")
