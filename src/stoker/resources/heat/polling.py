"""How often a resource looks for a guest's answer."""

from collections.abc import Iterator

from stoker.model.clock import backoff


def pauses(*, in_swift: bool) -> Iterator[float]:
    """A look at the shelf is a local read. One at Swift takes requests, so it is rarer."""
    return backoff(0.25, 3.0) if in_swift else backoff(0.05, 1.0)
