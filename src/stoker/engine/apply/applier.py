"""Carries out the decision for one resource, first making room for it if need be."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, nullcontext

from stoker.engine.apply import steps
from stoker.engine.conflicts import ClaimStrength, ConflictResolver, Move
from stoker.engine.context import InstanceContext
from stoker.engine.decide import Decision
from stoker.engine.graph import Edge, Graph
from stoker.engine.guard import Guard
from stoker.engine.identity import generated_name, instance_mark, new_id
from stoker.engine.inventory import compact, plain
from stoker.engine.session import Session
from stoker.engine.tree import Node
from stoker.engine.walker import Walker
from stoker.model.clock import now
from stoker.model.errors import Refused
from stoker.model.instance import Instance, Phase
from stoker.model.resource import Health
from stoker.model.values import Properties, Secret, has_secret, reveal, same

_MOST_ROUNDS = 4


class Applier:
    def __init__(
        self, session: Session, guard: Guard, claim_strengths: Mapping[str, ClaimStrength]
    ) -> None:
        self.final: set[str] = set()
        """The uids that this run has finished with, and wants as they are."""
        self._session = session
        self._guard = guard
        self._tenures = claim_strengths
        self._room = ConflictResolver(session.inventory)

    async def apply(self, node: Node, decide: Callable[[], Awaitable[Decision]]) -> Decision:
        """Making room may alter the resource's own instance, so it is then decided again."""
        rounds = 0
        while True:
            async with self._holding(node.path):
                decision = await decide()
                self._guard.check_change(node, decision)
                rounds += 1
                if rounds > _MOST_ROUNDS or not self._moves(node, decision):
                    node.instance = await self._carry_out(node, decision)
                    node.reference = node.type.reference(node.instance)
                    self.final.add(node.instance.uid)
                    return decision
            async with self._session.locks["room"]:
                await self._make_room(self._moves(node, decision))

    def begin(self, node: Node) -> Instance:
        """A new instance, of which nothing exists yet."""
        uid = new_id()
        instance = Instance(uid, node.path, node.definition.type, node.type.name, created_at=now())
        instance.mark = instance_mark(uid, self._session.stack)
        instance.label = generated_name(node.scope.identity.name, instance.name, instance.mark)
        instance.region = node.scope.region
        instance.outputs = {} if node.is_scope else None
        self._session.journal.save(instance)
        return instance

    def retire(self, instance: Instance, successor: Node) -> None:
        assert successor.resolved
        instance.phase = Phase.RETIRED
        policy, is_alike = successor.resolved.deletion_policy, instance.kind == successor.type.name
        if policy != "Delete" and is_alike and instance.deletion_policy != "Retain":
            instance.deletion_policy = policy
        self._session.journal.save(instance)

    def refresh(self, instance: Instance, node: Node, **fields: object) -> None:
        """Bring what the template says about an instance up to date. Saves only a change."""
        assert node.resolved
        definition = node.definition
        siblings = {name: node.scope.nodes[name].instance for name in definition.dependencies}
        wanted = {
            "phase": Phase.CURRENT,
            "type": definition.type,
            "kind": node.type.name,
            "edges": {e.uid: definition.dependencies[name] for name, e in siblings.items() if e},
            "deletion_policy": node.resolved.deletion_policy,
            "hooks": sorted(definition.hooks),
            "position": str(definition.position),
            "secret_external_id": has_secret(node.resolved.external_id),
            **fields,
        }
        stale = {name: new for name, new in wanted.items() if getattr(instance, name) != new}
        for name, value in stale.items():
            setattr(instance, name, value)
        if stale:
            self._session.journal.save(instance)

    async def _carry_out(self, node: Node, decision: Decision) -> Instance:
        assert node.resolved and node.properties is not None
        session = self._session
        if old := decision.replaces:
            old.tainted |= decision.health is not Health.HEALTHY
            if decision.health is Health.MISSING:
                # Its successor may have the same natural key, which a later delete would hit.
                old.deletion_policy = "Delete"
                await steps.delete(session, old)
            else:
                self.retire(old, node)
        instance = decision.instance or self.begin(node)
        if instance.is_no_op:
            self.refresh(
                instance,
                node,
                properties=compact(node.properties),
                resolved_names=node.resolved_names,
            )
            return instance
        external_id = reveal(node.resolved.external_id)
        metadata = node.resolved.metadata or {}
        settled = {
            "properties": compact(node.properties),
            "metadata": metadata,
            "resolved_names": node.resolved_names,
        }
        if decision.must_create:
            physical_id = instance.physical_id if external_id is None else external_id
            if instance.external and external_id is None:
                physical_id = None
            if decision.instance and decision.changed:
                instance.attempted.append(instance.properties)
            external = external_id is not None
            self.refresh(instance, node, **settled, physical_id=physical_id, external=external)
            await steps.create(session, instance, decision.changed if decision.instance else set())
            return instance
        if decision.verb:
            # Until the update is through, it may lean on its old needs or its new ones.
            edges = dict(instance.edges)
            self.refresh(instance, node, external=external_id is not None)
            instance.edges = {**edges, **instance.edges}
            repairs = {each.property for each in decision.differences}
            await steps.update(
                session,
                instance,
                node.properties,
                metadata,
                decision.changed,
                repairs,
                confirm=decision.must_repair,
            )
        self.refresh(instance, node, **settled, external=external_id is not None)
        return instance

    def _holding(self, path: str) -> AbstractAsyncContextManager[None]:
        return self._session.locks[f"path {path}"] if self._room else nullcontext()

    def _moves(self, node: Node, decision: Decision) -> list[Move]:
        assert node.resolved and node.properties is not None
        if not (self._room and decision.verb) or node.resolved.external_id is not None:
            return []

        def tenure(holder: Instance) -> ClaimStrength:
            # Of one that is missing only the record is left, and that goes first in any case.
            missing = holder is decision.replaces and decision.health is Health.MISSING
            if missing or holder is decision.instance or holder.uid in self.final:
                return ClaimStrength.FIRM
            return self._tenures.get(holder.uid, ClaimStrength.LEAVING)

        properties = plain(node.type, node.properties)
        claims = node.type.claims(properties, self._session.inventory)
        return self._room.moves(claims, tenure)

    async def _make_room(self, moves: Sequence[Move]) -> None:
        graph: Graph[Move] = Graph()
        for move in moves:
            if move.instance.uid in self.final:
                raise Refused(
                    f"{move.instance.path} is in the way, which the plan did not show",
                    hint="Run `stoker up` again to see a plan that does.",
                )
            if move.properties is None:
                await self._check_early_deletion(move.instance)
            graph.add(move)
        deletions_first = sorted(moves, key=lambda move: move.properties is not None)
        graph.link_where_possible(Edge(m, each, "") for m in deletions_first for each in m.after)
        walker = Walker(graph, self._move)
        await self._session.controls.walk(walker)
        self._session.controls.check()
        for error in walker.errors.values():
            raise error

    async def _check_early_deletion(self, instance: Instance) -> None:
        """One that is gone already was planned as a creation, and there is nothing to guard."""
        try:
            self._guard.check_deletion(instance)
        except Refused as refusal:
            if await self._health(instance) is not Health.MISSING:
                message = f"{instance.path} is in its way: {refusal.message}"
                raise Refused(message, hint=refusal.hint) from None

    async def _health(self, instance: Instance) -> Health:
        ctx = InstanceContext(self._session, instance)
        ctx.clear_last_read()
        return await ctx.type.health(ctx)

    async def _move(self, move: Move) -> None:
        session, instance = self._session, move.instance
        async with self._holding(instance.path):
            if instance not in session.inventory or instance.uid in self.final:
                return
            if move.properties is None or await self._is_beyond_updating(instance):
                await steps.delete(session, instance, resolving_conflict=True)
            else:
                properties = _with_marks(move.properties, instance.properties)
                await steps.update(session, instance, properties, instance.metadata, move.changed)

    async def _is_beyond_updating(self, instance: Instance) -> bool:
        """One that has gone or broken cannot hand anything over, so it is deleted instead."""
        health = await self._health(instance)
        if health is Health.BROKEN:
            self._guard.check_deletion(instance)
        return health is not Health.HEALTHY


def _with_marks(properties: Properties, marked: Properties) -> Properties:
    """Put back the secret marks that were taken off for the type."""

    def remarked(value: object, original: object) -> object:
        if same(value, reveal(original)):
            return original
        return Secret(value) if has_secret(original) and value is not None else value

    return {name: remarked(value, marked.get(name)) for name, value in properties.items()}
