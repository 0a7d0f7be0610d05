"""Progress on stderr: live on a terminal, and plain lines elsewhere.

The engine's calls only record what happened. A thread prints ten times a second, so a slow terminal
never delays a run, and a frame has no more lines for 20,000 resources than for 20.
"""

import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from typing import Self

from stoker.cli.terminal import Line, Span, err
from stoker.cli.views.diagnostics import diagnostic_lines
from stoker.cli.views.stacks import is_informative
from stoker.cli.views.text import column_width, count, duration, one_line, padded, state_span
from stoker.model.diagnostics import Diagnostic
from stoker.model.instance import Status
from stoker.model.progress import Observer
from stoker.model.prompting import pause_display
from stoker.model.stack import Event

_FRAME_SECONDS = 0.1
_SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"
_MAX_ROWS = 16
_MAX_FINISHED_PER_FRAME = 40
_MAX_FAILED = 20
_QUIET_SECONDS = 5
_NO_WRAP, _WRAP, _ERASE_BELOW = "\x1b[?7l", "\x1b[?7h", "\x1b[J"


def progress(title: str, paths: Sequence[str] = ()) -> "Progress":
    """An observer to use in a `with`. `paths` are the resources that are expected to change."""
    return (_Live if err.takes_escapes else _Plain)(title, paths)


class Progress(Observer):
    def __init__(self, title: str, paths: Sequence[str]) -> None:
        self.title = title
        self.warned: set[Diagnostic] = set()
        self._expected = frozenset(paths)
        self._scopes = {path.rpartition("/")[0] for path in paths}
        self._columns = min(column_width(paths), 40)
        self._began = time.monotonic()
        self._running: dict[str, Event] = {}
        self._waits: dict[str, str] = {}
        self._retries: dict[str, str] = {}
        self._unprinted: list[Line] = []
        self._lock = threading.Lock()
        self._printing = threading.Lock()
        self._finished = threading.Event()
        self._printer = threading.Thread(target=self._keep_printing, daemon=True)

    def __enter__(self) -> Self:
        self._printer.start()
        self._outer_pause = pause_display.get()
        pause_display.set(self._paused)
        return self

    def __exit__(self, *_: object) -> None:
        pause_display.set(self._outer_pause)
        self._finished.set()
        self._printer.join()

    def event(self, event: Event) -> None:
        if event.about_stack or not event.path:
            return
        with self._lock:
            started = self._running.get(event.path)
            if event.status is Status.IN_PROGRESS:
                self._running[event.path] = started or event
            else:
                for notes in (self._running, self._waits, self._retries):
                    notes.pop(event.path, None)
            self._add_event(event, started)

    def waiting(self, path: str, what: str | None) -> None:
        with self._lock:
            if what is None:
                self._waits.pop(path, None)
            else:
                self._waits[path] = what

    def retrying(self, path: str, why: str) -> None:
        if self._retries.get(path) != why:
            self._retries[path] = why
            subject = padded(path, self._columns) if path else []
            self.say(self._prefix(), *subject, ("retrying: ", "warn"), one_line(why))

    def warning(self, diagnostic: Diagnostic) -> None:
        if diagnostic not in self.warned:
            self.warned.add(diagnostic)
            for line in diagnostic_lines([diagnostic]):
                self.say(*line)

    def expect(self, paths: Sequence[str]) -> None:
        """Add resources that are expected to change."""
        with self._lock:
            self._expected |= frozenset(paths)
            self._scopes |= {path.rpartition("/")[0] for path in paths}
            self._columns = max(self._columns, min(column_width(paths), 40))

    def say(self, *spans: Span) -> None:
        with self._lock:
            self._unprinted.append(spans)

    def _keep_printing(self) -> None:
        last = False
        while not last:
            last = self._finished.wait(_FRAME_SECONDS)
            with self._lock:
                lines, self._unprinted = self._unprinted, []
                status = [] if last else list(self._status())
            with self._printing:
                self._print(lines, status)

    @contextmanager
    def _paused(self) -> Iterator[None]:
        """Erase the live panel. Its next frame would otherwise erase a prompt."""
        with self._printing:
            self._print([], [])
            yield

    def _prefix(self) -> Span:
        raise NotImplementedError

    def _add_event(self, event: Event, started: Event | None) -> None:
        raise NotImplementedError

    def _status(self) -> Iterator[Line]:
        raise NotImplementedError

    def _print(self, lines: list[Line], status: list[Line]) -> None:
        raise NotImplementedError

    def _not_started(self) -> Iterator[str]:
        return (path for path in self._waits if path not in self._running)


class _Plain(Progress):
    """Prints a line for each event and, after a quiet period, what each resource waits for."""

    def __init__(self, title: str, paths: Sequence[str]) -> None:
        super().__init__(title, paths)
        self._printed_at = self._began
        self._printed_waits: set[tuple[str, str]] = set()

    def _prefix(self) -> Span:
        return time.strftime("%H:%M:%S  "), "dim"

    def _add_event(self, event: Event, started: Event | None) -> None:
        reason = f"  {one_line(event.reason)}" if is_informative(event.reason) else ""
        name = padded(event.path, self._columns)
        self._unprinted.append([self._prefix(), *name, state_span(event.state), reason])

    def _status(self) -> Iterator[Line]:
        if time.monotonic() - self._printed_at < _QUIET_SECONDS:
            return
        self._printed_at = time.monotonic()
        paths = chain(filter(self._waits.__contains__, self._running), self._not_started())
        for path in islice(paths, _MAX_ROWS):
            if (wait := (path, self._waits[path])) not in self._printed_waits:
                self._printed_waits.add(wait)
                yield [self._prefix(), *padded(path, self._columns), f"waiting for {wait[1]}"]

    def _print(self, lines: list[Line], status: list[Line]) -> None:
        if lines:
            self._printed_at = time.monotonic()
        err.lines(lines + status)


class _Live(Progress):
    """Prints finished resources above a panel that shows the running and waiting ones."""

    def __init__(self, title: str, paths: Sequence[str]) -> None:
        super().__init__(title, paths)
        self._done: set[str] = set()
        self._failed: set[str] = set()
        self._unlisted = 0
        self._height = 0

    def _prefix(self) -> Span:
        return "  ↻ ", "warn"

    def _add_event(self, event: Event, started: Event | None) -> None:
        if event.status is Status.IN_PROGRESS:
            return
        name = padded(event.path, self._columns)
        if event.status is Status.FAILED:
            self._failed.add(event.path)
            # The rest are counted in the panel, and the report that follows has the root causes.
            if len(self._failed) <= _MAX_FAILED:
                self._unprinted.append([("  ✗ ", "error"), *name, (_verb(event, " failed"), "bad")])
            return
        if event.path in self._expected:
            self._done.add(event.path)
        if len(self._unprinted) >= _MAX_FINISHED_PER_FRAME:
            self._unlisted += 1
            return
        took = f" in {duration(event.time - started.time)}" if started else ""
        self._unprinted.append([("  ✓ ", "good"), *name, (_verb(event, "ed") + took, "dim")])

    def _status(self) -> Iterator[Line]:
        elapsed = time.monotonic() - self._began
        spinner = (_SPINNER[int(elapsed / _FRAME_SECONDS) % len(_SPINNER)], "active")
        max_rows = max(min(_MAX_ROWS, err.size().lines - 4), 0)
        idle = len(self._waits) - len(self._waits.keys() & self._running.keys())
        # A nested stack only waits for its resources, so it is shown only if rows remain.
        resources = (each for each in self._running.values() if each.path not in self._scopes)
        nested_stacks = (each for each in self._running.values() if each.path in self._scopes)
        running = list(islice(chain(resources, nested_stacks), max_rows - min(idle, max_rows // 3)))
        for event in running:
            wait = f"  waiting for {what}" if (what := self._waits.get(event.path)) else ""
            doing = f"{_verb(event, 'ing')} {duration(max(time.time() - event.time, 0))}"
            name = padded(event.path, self._columns)
            yield ["  ", spinner, " ", *name, (doing, "active"), (wait, "dim")]
        waiting = list(islice(self._not_started(), max_rows - len(running)))
        for path in waiting:
            name = padded((path, "dim"), self._columns)
            yield [("  · ", "dim"), *name, (f"waiting for {self._waits[path]}", "dim")]
        if hidden := len(self._running) + idle - len(running) - len(waiting):
            yield [(f"    … and {hidden:,} more", "dim")]
        yield [
            spinner,
            " ",
            (self.title, "strong"),
            *self._totals(),
            (f"  {duration(elapsed)}", "dim"),
        ]

    def _totals(self) -> Iterator[Span]:
        if total := len(self._expected):
            filled = 20 * len(self._done) // total
            yield "  " + "━" * filled, "good"
            yield "─" * (20 - filled), "dim"
            yield f"  {len(self._done):,}/{total:,}"
        if self._failed:
            yield f"  {len(self._failed):,} failed", "bad"

    def _print(self, lines: list[Line], status: list[Line]) -> None:
        with self._lock:
            unlisted, self._unlisted = self._unlisted, 0
        if unlisted:
            lines.append([("  ✓ ", "good"), (count(unlisted, "more resource"), "dim")])
        back = f"\r\x1b[{self._height}A{_ERASE_BELOW}" if self._height else ""
        # With wrapping off, each line of the panel takes one row, however narrow the window is.
        panel = _NO_WRAP + err.render(status) + _WRAP if status else ""
        err.write(back + err.render(lines) + panel)
        self._height = len(status)


def _verb(event: Event, ending: str) -> str:
    verb = event.action.lower()
    if ending[0] in "ei":
        verb = {"rollback": "revert", "snapshot": "save"}.get(verb, verb).removesuffix("e")
    return verb + ending
