"""Waits for the service's jobs to end, or keeps them from starting."""

import threading
from contextlib import contextmanager

from stoker.service import runner
from tests.api.service import eventually


def trustors(service):
    """The users who have a trust, once the service is idle."""
    eventually(lambda: not service.app.jobs.unfinished() and not service.app.trust_intents.of())
    return [each["trustor_user_id"] for each in service.objects("trust")]


@contextmanager
def jobs_held(service, monkeypatch):
    """Jobs that are accepted in the block start after it, or once the event is set."""
    trustors(service)
    released, run = threading.Event(), runner._JobAttempt.run

    async def run_later(attempt, jobs):
        released.wait()
        await run(attempt, jobs)

    monkeypatch.setattr(runner._JobAttempt, "run", run_later)
    try:
        yield released
    finally:
        released.set()
