"""Applies the decision for one resource, after resolving any conflicts with older instances."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import AbstractAsyncContextManager, nullcontext

from stoker.engine.apply import steps
from stoker.engine.conflicts import ConflictResolver, HandOverRules, Move
from stoker.engine.context import InstanceContext
from stoker.engine.decide import Decision
from stoker.engine.graph import Edge, Graph
from stoker.engine.guard import Guard
from stoker.engine.identity import generated_name, instance_mark, new_id
from stoker.engine.inventory import compact
from stoker.engine.session import Session
from stoker.engine.tree import Node
from stoker.engine.walker import Walker
from stoker.model.clock import now
from stoker.model.errors import Refused
from stoker.model.instance import Instance, Phase
from stoker.model.resource import Health
from stoker.model.values import Properties, Secret, has_secret, identical, reveal, same

_MAX_ROUNDS = 4
_TEMPLATE_VALUES = frozenset({"properties", "metadata", "outputs", "resource_types"})
"""The fields for which `==` is not enough, because it ignores order, and takes true for 1."""


class Applier:
    def __init__(self, session: Session, guard: Guard, hand_overs: HandOverRules) -> None:
        self.final: set[str] = set()
        """The uids of the instances that this run has finished with, and keeps."""
        self._session = session
        self._guard = guard
        self._claims = hand_overs.reader
        self._resolver = ConflictResolver(session.inventory, hand_overs)

    async def apply(self, node: Node, decide: Callable[[], Awaitable[Decision]]) -> Decision:
        """Resolving a conflict may change the resource's own instance, so it is decided again."""
        rounds = 0
        while True:
            async with self._path_lock(node.path):
                decision = await decide()
                self._guard.check_change(node, decision)
                rounds += 1
                if rounds > _MAX_ROUNDS or not self._moves(node, decision):
                    node.instance = await self._execute(node, decision)
                    node.reference = node.type.reference(node.instance)
                    self.final.add(node.instance.uid)
                    return decision
            async with self._session.locks["conflicts"]:
                await self._resolve_conflicts(self._moves(node, decision))

    def begin(self, node: Node) -> Instance:
        """Record a new instance, which has no cloud object yet."""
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
        """Copy the template's settings, and `fields`, to the instance. Saves only on a change."""
        assert node.resolved
        definition = node.definition
        siblings = {name: node.scope.nodes[name].instance for name in definition.dependencies}
        wanted = {
            "phase": Phase.CURRENT,
            "type": definition.type,
            "kind": node.type.name,
            "edges": {
                other.uid: definition.dependencies[name]
                for name, other in siblings.items()
                if other
            },
            "deletion_policy": node.resolved.deletion_policy,
            "update_policy": node.update_policy,
            "hooks": sorted(definition.hooks),
            "position": str(definition.position),
            "secret_external_id": has_secret(node.resolved.external_id),
            **fields,
        }
        stale = {
            name: new
            for name, new in wanted.items()
            if (old := getattr(instance, name)) != new
            or (name in _TEMPLATE_VALUES and new and not identical(old, new))
        }
        for name, value in stale.items():
            setattr(instance, name, value)
        if stale:
            self._session.journal.save(instance)

    async def _execute(self, node: Node, decision: Decision) -> Instance:
        assert node.resolved and node.properties is not None
        session = self._session
        if old := decision.replaces:
            old.tainted |= decision.health is not Health.HEALTHY
            if decision.health is Health.MISSING:
                # The replacement may have the same natural key, and a later delete would remove it.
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
        template_fields: dict[str, object] = {
            "properties": compact(node.properties),
            "metadata": metadata,
            "resolved_names": node.resolved_names,
            "unmatched": [],
        }
        if decision.must_create:
            physical_id = instance.physical_id if external_id is None else external_id
            if instance.external and external_id is None:
                physical_id = None
            if decision.instance and decision.changed:
                instance.attempted.append(instance.properties)
            external = external_id is not None
            self.refresh(
                instance, node, **template_fields, physical_id=physical_id, external=external
            )
            await steps.create(session, instance, decision.changed if decision.instance else set())
            return instance
        if decision.verb:
            # Until the update completes, the instance has both its old and its new dependencies.
            edges = dict(instance.edges)
            self.refresh(instance, node, external=external_id is not None)
            instance.edges = {**edges, **instance.edges}
            left_out = decision.restated - instance.properties.keys()
            instance.restated = sorted({*instance.restated, *left_out})
            repairs = {difference.property for difference in decision.differences}
            await steps.update(
                session,
                instance,
                node.properties,
                metadata,
                decision.changed,
                repairs,
                confirm=decision.must_repair,
            )
        self.refresh(instance, node, **template_fields, external=external_id is not None)
        return instance

    def _path_lock(self, path: str) -> AbstractAsyncContextManager[None]:
        return self._session.locks[f"path {path}"] if self._resolver else nullcontext()

    def _moves(self, node: Node, decision: Decision) -> list[Move]:
        assert node.resolved and node.properties is not None
        if not (self._resolver and decision.verb) or node.resolved.external_id is not None:
            return []
        properties, peers = node.plain_properties, self._session.inventory
        claims = self._claims.held(node.type, properties, decision.instance, peers)
        claims += self._claims.to_free(node.type, properties, decision, peers)
        return self._resolver.moves(node.path, decision, claims, self.final)

    async def _resolve_conflicts(self, moves: Sequence[Move]) -> None:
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
        graph.link_where_possible(
            Edge(m, earlier, "") for m in deletions_first for earlier in m.after
        )
        walker = Walker(graph, self._move)
        await self._session.controls.walk(walker)
        self._session.controls.check()
        for error in walker.errors.values():
            raise error

    async def _check_early_deletion(self, instance: Instance) -> None:
        """A missing object was planned as a creation, so its deletion needs no approval."""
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
        async with self._path_lock(instance.path):
            if instance not in session.inventory or instance.uid in self.final:
                return
            if move.properties is None or await self._cannot_be_updated(instance):
                await steps.delete(session, instance, resolving_conflict=True)
            else:
                properties = _with_marks(move.properties, instance.properties)
                repairs = move.changed if move.is_repair else frozenset[str]()
                await steps.update(
                    session, instance, properties, instance.metadata, move.changed, repairs
                )

    async def _cannot_be_updated(self, instance: Instance) -> bool:
        """A missing or broken object cannot be updated for a hand-over, so it is deleted."""
        health = await self._health(instance)
        if health is Health.BROKEN:
            self._guard.check_deletion(instance)
        return health is not Health.HEALTHY


def _with_marks(properties: Properties, marked: Properties) -> Properties:
    """Restore the secret marks that were removed before the type was called."""

    def remarked(value: object, original: object) -> object:
        if same(value, reveal(original)):
            return original
        return Secret(value) if has_secret(original) and value is not None else value

    return {name: remarked(value, marked.get(name)) for name, value in properties.items()}
