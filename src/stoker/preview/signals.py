"""Warns about guests that must signal, and have no way to their URL."""

from collections.abc import Iterator, Sequence
from urllib.parse import urlsplit

from stoker.engine.plan.signal_senders import SignalSender
from stoker.model.diagnostics import Diagnostic
from stoker.preview.reach import Reachability
from stoker.preview.reach.addresses import parse_range

_HINT = (
    "give its subnet a router with an external gateway, and let its security groups out; "
    "or name an address that it can reach with --guest-url"
)


def hosts_in_urls(senders: Sequence[SignalSender]) -> list[str]:
    return sorted({urlsplit(sender.url).hostname or "" for sender in senders})


def signal_warnings(planned: Reachability, senders: Sequence[SignalSender]) -> Iterator[Diagnostic]:
    """One warning for each URL, however many guests it concerns. An unknown answer gives none."""
    stopped: dict[str, dict[str, tuple[SignalSender, str]]] = {}
    for sender in senders:
        url = urlsplit(sender.url)
        is_server = planned.stack.ends.get(sender.path, [""])[0] == "server"
        if is_server and not _is_loopback(url.hostname or ""):
            answer = planned.to_url(sender.path, sender.url)
            if answer.reachable is False:
                origin = f"{url.scheme}://{url.netloc.rpartition('@')[2]}"
                stopped.setdefault(origin, {}).setdefault(sender.path, (sender, answer.reason))
    for origin, by_path in stopped.items():
        (first, reason), *others = by_path.values()
        message = f"{first.path} must signal to {origin}, and has no way there: {reason}"
        if others:
            message += f" (the same goes for {len(others)} more)"
        waiter = first.waiter
        yield Diagnostic("warning", message, waiter.definition.position, _HINT, waiter.path)


def _is_loopback(host: str) -> bool:
    """The plan has a warning of its own for such a URL."""
    address = parse_range(host)
    return address.is_loopback or address.is_unspecified if address else host.endswith("localhost")
