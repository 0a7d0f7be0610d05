"""The secrets of the stacks that this process is working on, for scrubbing logs and tracebacks."""

import threading
from weakref import WeakValueDictionary

from stoker.model.scrub import scrub

_tracked: WeakValueDictionary[int, set[str]] = WeakValueDictionary()
_lock = threading.Lock()


def track(secrets: set[str]) -> None:
    """Scrub these secrets, and any added to the set later, until the set is garbage collected."""
    with _lock:
        _tracked[id(secrets)] = secrets


def scrub_known(text: str) -> str:
    with _lock:
        tracked = list(_tracked.values())
    return scrub(text, set[str]().union(*tracked))
