"""How often a resource polls for a guest's answer."""

from collections.abc import Iterator

from stoker.model.clock import backoff


def pauses(*, in_swift: bool) -> Iterator[float]:
    """Polling the document store is a local read. Polling Swift takes requests, so it is slower."""
    return backoff(0.25, 3.0) if in_swift else backoff(0.05, 1.0)
