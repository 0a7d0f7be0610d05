"""Walks a template with no writes, to find each resource's change and the order of the changes."""

from collections.abc import Coroutine
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

from stoker.engine.decide import Decision, DiffOptions, altered_attributes
from stoker.engine.graph import Edge
from stoker.engine.inventory import plain
from stoker.engine.name_lookup import NameIndex, declared_name
from stoker.engine.ordering import FactIndex, Participant
from stoker.engine.peers import PeerIndex
from stoker.engine.plan.derived import DerivedAttributes
from stoker.engine.references import WillChange
from stoker.engine.session import Session
from stoker.engine.skipping import Skippable
from stoker.engine.traversal import Traversal
from stoker.engine.tree import END, START, Key, Node, Scope
from stoker.engine.walker import Visit
from stoker.model.diagnostics import Diagnostic
from stoker.model.errors import (
    CloudError,
    Refused,
    ServiceAbsent,
    StateError,
    StokerError,
    TemplateError,
)
from stoker.model.facts import Peer
from stoker.model.instance import Instance
from stoker.model.stack import Source
from stoker.model.values import Value, is_known, reveal
from stoker.template import refuse_if_too_large

_LARGE_NODE_COUNT, _LARGE_DEPTH = 2000, 2


class DryRun(Traversal):
    """Errors are collected, not raised. A value that cannot be evaluated stays Unknown."""

    def __init__(
        self,
        session: Session,
        source: Source,
        name_index: NameIndex,
        diff_options: DiffOptions,
        skippable: Skippable | None = None,
    ) -> None:
        super().__init__(session, source, name_index)
        self.source = source
        self.diff_options = diff_options
        self.decisions: dict[str, Decision] = {}
        self.derived = DerivedAttributes(self.graph)
        self.errors: list[Diagnostic] = []
        self.skippable = skippable
        """Becomes None at the first change that could affect the resources in any other scope."""
        self._unsized: Source | None = source

    async def run(self) -> None:
        self.open(self.root)
        await self.session.controls.walk(self.walker)
        for error in self.walker.errors.values():
            raise error

    def report(self, problems: list[Diagnostic]) -> None:
        self.errors += problems

    def can_skip(self, scope: Scope, stored: Instance) -> bool:
        return self.skippable is not None and self.skippable.includes(scope, stored)

    def stop_skipping(self) -> None:
        """If a scope has been skipped, the walk ends, and the caller has to repeat it."""
        self.skippable = None
        self.walker.halted |= bool(self.skipped)

    def will_change(self, reader: Key | None) -> WillChange:
        return partial(self.derived.will_change, reader=reader)

    def is_up_to_date(self, member: Instance) -> bool:
        diff_options = self.diff_options
        return (
            member.path not in diff_options.stale_members
            and member.uid not in diff_options.to_replace
        )

    async def apply(self, node: Node) -> None:
        await self._gathering_errors(node, self._apply(node))

    async def enter(self, node: Node) -> None:
        if (
            self._unsized
            and len(self.nodes) > _LARGE_NODE_COUNT
            and node.path.count("/") >= _LARGE_DEPTH
        ):
            # The walk is breadth first, so groups of groups would fill memory before any limit.
            source, self._unsized = self._unsized, None
            try:
                refuse_if_too_large(source, self.session.catalogue)
            except TemplateError:
                self.walker.halted = True
                raise
        await self._gathering_errors(node, self._enter(node))

    async def leave(self, node: Node) -> None:
        if node.inner:
            await self.read_outputs(node.inner)

    def _visit(self, key: Key) -> Visit:
        is_skipped = key[0] == END and (inner := self.nodes[key[1]].inner) and inner.skipped
        return None if is_skipped else super()._visit(key)

    async def _apply(self, node: Node) -> None:
        await self.resolve(node)
        assert node.resolved
        decision = self.decisions[node.path] = await self.decide(node, self.diff_options)
        assert node.properties is not None
        instance = decision.instance
        if self.skippable and self._affects_others(node, decision):
            self.stop_skipping()
        if instance and instance.was_created:
            node.instance = instance
            if decision.changed:
                node.is_altered = altered_attributes(node.type, decision.changed, decision.impact)
        if decision.verb and self.session.stack.revision:
            self.derived.note_change(node, decision)
        predicted = node.resolved.external_id
        if predicted is None:
            predicted = node.type.predict_reference(node.plain_properties)
            if instance and decision.verb and self._changes_reference(instance, predicted):
                instance = None
        if instance and instance.physical_id and (instance.was_created or node.type.service):
            node.reference = node.type.reference(instance)
        elif predicted is not None and is_known(predicted):
            node.reference = predicted

    def _changes_reference(self, instance: Instance, predicted: Value) -> bool:
        """An attachment that is moved in place takes its new volume's ID."""
        inventory = self.session.inventory
        predict = inventory.type_of(instance).predict_reference
        return predicted is not None and any(
            predict(properties) != predicted for properties in inventory.versions(instance)
        )

    async def _enter(self, node: Node) -> None:
        await self.resolve(node)
        node.instance = self.scope_instance(node.path)
        node.inner = self.expand(node)
        if self.skippable and (not node.inner or self._has_new_dependencies(node, node.instance)):
            self.stop_skipping()
        if node.inner:
            self.walker.admit(self.open(node.inner, node))

    def _affects_others(self, node: Node, decision: Decision) -> bool:
        """Order, claims, names and exposure all relate a resource to every other resource."""
        if decision.verb and not node.type.is_self_contained:
            return True
        if (old := decision.replaces) and not self.session.inventory.type_of(old).is_self_contained:
            return True
        return self._has_new_dependencies(node, decision.replaces or decision.instance)

    def _has_new_dependencies(self, node: Node, stored: Instance | None) -> bool:
        """A new dependency may close a cycle with the order that is inferred."""
        if stored is None:
            return False
        paths = map(node.scope.path_of, node.definition.dependencies)
        needed = map(self.session.inventory.current, paths)
        return not all(instance and instance.uid in stored.edges for instance in needed)

    async def _gathering_errors(self, node: Node, work: Coroutine[Any, Any, None]) -> None:
        try:
            await work
        except TemplateError as error:
            self.errors += error.diagnostics
        except StokerError as error:
            if isinstance(error, CloudError | StateError) and not isinstance(error, ServiceAbsent):
                raise
            position = node.definition.position
            diagnostic = Diagnostic(
                "error", error.message, position, error.hint, node.path, code=error.diagnostic_code
            )
            self.errors.append(replace(diagnostic, refusal=isinstance(error, Refused)))

    @cached_property
    def participants(self) -> dict[str, Participant]:
        return {
            path: Participant(
                node.first,
                node.type,
                Peer(path, node.type.name, reveal(node.reference), plain(node.type, properties)),
                external=node.resolved.external_id is not None
                or bool(node.instance and node.instance.is_no_op),
            )
            for path, node in self.nodes.items()
            if not node.is_scope and node.resolved and (properties := node.properties) is not None
        }

    @cached_property
    def peers(self) -> PeerIndex:
        return PeerIndex(participant.peer for participant in self.participants.values())

    def name_index(self) -> NameIndex:
        """The names that properties use, and that exactly one of the stack's resources has."""
        name_index: dict[Any, list[Node]] = {name: [] for name in self.names.users}
        for path, participant in self.participants.items() if name_index else ():
            node = self.nodes[path]
            name = declared_name(node.type, participant.peer.properties, node.scope.region)
            if name in name_index:
                name_index[name].append(node)
        return {name: (n[0].path, n[0].reference) for name, n in name_index.items() if len(n) == 1}

    def infer_order(self, conflict_edges: list[Edge[Key]]) -> list[Edge[Key]]:
        """Add the inferred edges, and return those that were dropped because they close a cycle."""
        graph = self.graph
        by_name = [
            Edge((START, user), (START, path), f"it names the {kind} {name!r}")
            for (region, kind, name), (path, _) in self.names.name_index.items()
            for user in self.names.users.get((region, kind, name), ())
        ]
        facts = FactIndex(list(self.participants.values()), self.peers)
        dropped = graph.link_where_possible(sorted(by_name))
        dropped += facts.order(graph, enforced=True)
        graph.link_where_possible(conflict_edges)
        # An advisory edge must not make a guest wait for the condition that awaits its signal.
        signals = [edge for edge in self._signals() if edge.needs not in graph.needs[edge.node]]
        graph.link_where_possible(signals)
        dropped += facts.order(graph, enforced=False)
        for edge in signals:
            graph.unlink(edge.node, edge.needs)
        return dropped

    def _signals(self) -> list[Edge[Key]]:
        """Edges from each wait condition to every resource that receives its handle's URL."""
        conditions = [
            participant
            for participant in self.participants.values()
            if participant.type.awaits_readers_of
        ]
        readers = self.graph.reversed().needs if conditions else {}
        edges = []
        for condition in conditions:
            assert condition.type.awaits_readers_of
            handle = self.peers.get(condition.peer.properties[condition.type.awaits_readers_of])
            pending = [(START, handle.path)] if handle else []
            seen = {condition.key}
            while pending:
                for key in [reader for reader in readers[pending.pop()] if reader not in seen]:
                    seen.add(key)
                    node = self.nodes.get(key[1]) if key[0] in (START, END) else None
                    if node and node.type.service:
                        edges.append(Edge(condition.key, key, "it awaits that guest's signal"))
                    elif node and not node.type.awaits_readers_of:
                        pending.append(key)
        return edges
