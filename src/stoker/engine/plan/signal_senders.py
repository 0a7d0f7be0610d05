"""Finds the resources whose signals a plan's run will wait for, and the URL that each must call."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from stoker.engine.plan.dry_run import DryRun
from stoker.engine.plan.handle_readers import readers_of_handles
from stoker.engine.plan.planner import PreparedPlan
from stoker.engine.plan.preflight import planned_context
from stoker.engine.tree import Node
from stoker.model.errors import Refused
from stoker.model.facts import Peer


@dataclass(frozen=True, slots=True)
class SignalSender:
    path: str
    """A resource that is given the URL, such as a server."""
    url: str
    waiter: Node


async def signal_senders(prepared: PreparedPlan) -> list[SignalSender]:
    dry_run = prepared.dry_run
    assert dry_run
    paths = [change.resource for change in prepared.plan.work if change.action != "delete"]
    changing = [dry_run.nodes[path] for path in paths if path in dry_run.decisions]
    waits = [
        (node, readers.type, readers.ctx, readers.reached(["", *readers.type.schema.attributes]))
        for node, readers in readers_of_handles(dry_run, changing)
    ]
    for node in changing:
        if node.type.awaits_guest_in and node.path in dry_run.participants:
            planned = planned_context(dry_run.session, node, dry_run.decisions[node.path])
            waits.append((node, node.type, planned, [dry_run.participants[node.path].peer]))
    senders = []
    for waiter, type, ctx, peers in waits:
        with suppress(Refused):  # The plan already says that guests get no URL.
            if url := await type.signal_url(ctx):
                senders += [SignalSender(path, url, waiter) for path in _guests(dry_run, peers)]
    return senders


def _guests(dry_run: DryRun, peers: list[Peer]) -> Iterator[str]:
    for peer in peers:
        type = dry_run.nodes[peer.path].type
        if type.service:
            yield peer.path
        elif type.awaits_guest_in:
            guest = dry_run.peers.get(peer.properties[type.awaits_guest_in])
            yield from [guest.path] if guest else ()
