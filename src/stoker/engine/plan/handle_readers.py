"""Finds the resources that receive a wait handle's values, so that its condition can check them."""

from collections.abc import Iterable, Iterator
from functools import partial

from stoker.engine.plan.dry_run import DryRun
from stoker.engine.plan.preflight import issues_as_diagnostics, planned_context
from stoker.engine.tree import END, START, Key, Node
from stoker.model.diagnostics import Diagnostic
from stoker.model.facts import Peer
from stoker.model.resource import Readers

_ROOT_OUTPUTS = "/"


def check_readers(dry_run: DryRun, changing: Iterable[Node]) -> Iterator[Diagnostic]:
    for node, readers in readers_of_handles(dry_run, changing):
        properties = dry_run.participants[node.path].peer.properties
        yield from issues_as_diagnostics(node, node.type.check_readers(properties, readers))


def readers_of_handles(dry_run: DryRun, changing: Iterable[Node]) -> Iterator[tuple[Node, Readers]]:
    """Each wait condition among the nodes, with the readers of its handle."""
    conditions = [node for node in changing if node.type.awaits_readers_of]
    if not conditions:
        return
    dependents = dry_run.graph.reversed().needs

    def reached(handle: Node, attributes: Iterable[str]) -> list[Peer]:
        """A value passes through scopes and configs, and stops at the first cloud object."""
        readers = {name for attribute in attributes for name in handle.read_by.get(attribute, ())}
        pending: list[Key] = [
            (END, name[:-1]) if name.endswith("/") else (START, name)
            for name in readers
            if name != _ROOT_OUTPUTS
        ]
        seen, peers = set(pending), []
        while pending:
            kind, path = key = pending.pop()
            participant = dry_run.participants.get(path) if kind == START else None
            if participant and participant.type.awaits_readers_of:
                continue
            if participant:
                peers.append(participant.peer)
            if not (participant and participant.type.service):
                following = set(dependents.get(key, ())) - seen
                seen |= following
                pending += following
        return peers

    for node in conditions:
        condition = dry_run.participants.get(node.path)
        named = condition and condition.peer.properties[node.type.awaits_readers_of or ""]
        peer = dry_run.peers.get(named)
        if condition is None or peer is None or peer.path not in dry_run.decisions:
            continue
        handle = dry_run.nodes[peer.path]
        readers = Readers(
            handle.type,
            planned_context(dry_run.session, handle, dry_run.decisions[peer.path]),
            partial(reached, handle),
            {name for name, readers in handle.read_by.items() if _ROOT_OUTPUTS in readers},
        )
        yield node, readers
