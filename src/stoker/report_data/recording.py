"""A timeline from events, where none was stored: for a sweep, and for a run that has not ended."""

import asyncio
from dataclasses import replace

from stoker.model.clock import now
from stoker.model.diagnostics import Diagnostic
from stoker.model.instance import Action, Status
from stoker.model.progress import Observer
from stoker.model.report_data import RunTimeline, Span
from stoker.model.stack import Event
from stoker.model.sweep import Sweep
from stoker.operations.pending import DEFAULT_TIMEOUT, PendingSweep


class Recorder(Observer):
    """It passes everything on to `inner`."""

    def __init__(self, inner: Observer, began: float) -> None:
        self._inner = inner
        self._began = began
        self._latest = 0.0
        self._running: dict[str, Span] = {}
        self._ended: list[Span] = []
        self._awaited: dict[str, str] = {}

    def run(self, state: str, reason: str) -> RunTimeline:
        unfinished = [replace(each, end=self._latest) for each in self._running.values()]
        return RunTimeline(state, reason, self._began, self._latest, self._ended + unfinished)

    def event(self, event: Event) -> None:
        self._inner.event(event)
        self._latest = time = event.time - self._began
        if event.about_stack or event.action is Action.SIGNAL:
            return
        if event.status is Status.IN_PROGRESS:
            after = self._awaited.pop(event.path, "").removesuffix(" to be deleted")
            self._running.setdefault(event.path, Span(event.path, event.state, time, time, after))
        elif span := self._running.pop(event.path, None):
            self._ended.append(replace(span, state=event.state, end=time))

    def waiting(self, path: str, what: str | None) -> None:
        self._inner.waiting(path, what)
        span = self._running.get(path)
        if what and span is None:
            self._awaited[path] = what
        elif what and span and what not in (each for _, each in span.waits):
            span.waits.append((now() - self._began, what))

    def retrying(self, path: str, why: str) -> None:
        self._inner.retrying(path, why)
        if span := self._running.get(path):
            span.retries.append((now() - self._began, why))

    def warning(self, diagnostic: Diagnostic) -> None:
        self._inner.warning(diagnostic)


class RecordedSweep(PendingSweep):
    def __init__(self, inner: PendingSweep) -> None:
        self.plan, self.target = inner.plan, inner.target
        self.runs: list[RunTimeline] = []
        self.inner = inner

    async def apply(
        self,
        *,
        timeout: float | None = DEFAULT_TIMEOUT,
        observer: Observer | None = None,
        stop: asyncio.Event | None = None,
    ) -> Sweep:
        recorder = Recorder(observer or Observer(), now())
        sweep = await self.inner.apply(timeout=timeout, observer=recorder, stop=stop)
        self.runs.append(
            recorder.run(f"DELETE_{'COMPLETE' if sweep.ok else 'FAILED'}", sweep.stopped)
        )
        return sweep
