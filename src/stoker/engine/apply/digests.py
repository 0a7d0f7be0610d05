"""At the end of a successful run, stores a digest on each scope that later plans may skip.

A scope qualifies if evaluating it again, with the same inputs, would give no change and no warning.
"""

from stoker.engine.decide import DiffOptions, decide
from stoker.engine.inventory import plain
from stoker.engine.plan.planner import PreparedPlan
from stoker.engine.reads import Reads
from stoker.engine.references import AttributeReader, ScopeView
from stoker.engine.session import Session
from stoker.engine.skipping import ScopeHasher
from stoker.engine.traversal import Traversal
from stoker.engine.tree import Node, Scope
from stoker.model.instance import Instance, ScopeDigest
from stoker.model.masking import stored_secrets
from stoker.model.resource import ResourceType
from stoker.model.scope import Group
from stoker.model.scrub import secret_texts

_FROM_STATE = DiffOptions(skip_cloud_checks=True)


async def record_digests(run: Traversal, prepared: PreparedPlan) -> None:
    holders = [node for node in run.root.nodes.values() if node.inner]
    if holders:
        allowed = not (prepared.has_ties_across_scopes or _has_contradiction(run.session))
        recorder = _Recorder(run, ScopeHasher(run.session, prepared.request.source), allowed)
        for node in holders:
            await recorder.record(node)


class _Recorder:
    def __init__(self, run: Traversal, hasher: ScopeHasher, allowed: bool) -> None:
        self._run = run
        self._session = run.session
        self._hasher = hasher
        self._allowed = allowed

    async def record(self, holder: Node) -> ScopeDigest | None:
        scope, stored = holder.inner, holder.instance
        assert scope and stored
        if stored not in self._session.inventory:
            return None  # A temporary member of a group.
        if not scope.skipped:
            self._store(stored, await self._digest(holder))
        elif not self._allowed:
            for instance in (stored, *self._session.inventory.beneath(stored.path)):
                self._store(instance, None)
        return stored.digest

    async def _digest(self, holder: Node) -> ScopeDigest | None:
        scope, stored = holder.inner, holder.instance
        assert scope and stored
        frames = {node: node.inner.frame for node in scope.nodes.values() if node.inner}
        inner = [digest for node in frames if (digest := await self.record(node))]
        if not (self._allowed and len(inner) == len(frames) and await self._is_stable(holder)):
            return None
        files = scope.frame.used.files.union(*(digest.files for digest in inner))
        size = sum(len(frame.bindings.declared) for frame in frames.values())
        size += sum(digest.inner_size for digest in inner)
        return self._hasher.digest(scope, stored, sorted(files), size)

    def _store(self, instance: Instance, digest: ScopeDigest | None) -> None:
        if instance.digest != digest:
            instance.digest = digest
            self._session.journal.save(instance)

    async def _is_stable(self, holder: Node) -> bool:
        scope = holder.inner
        assert scope
        if not scope.frame.used.is_complete or scope.has_secret_template:
            return False
        # An output that failed is tried again by every run.
        if any("error" in output for output in scope.outputs.values()):
            return False
        if scope.group and not self._expands_again(holder, scope):
            return False
        for node in scope.nodes.values():
            if not await self._needs_no_change(node):
                return False
        return self._still_hold(scope.output_reads, scope, f"{scope.path}/")

    def _expands_again(self, holder: Node, scope: Scope) -> bool:
        """Whether a group keeps its members and data, now that its batches are done."""
        again = self._run.expansion(holder, holder.instance, scope.identity)
        assert scope.group and isinstance(again, Group)
        return again.has_members_of(scope.group) and again.data == scope.group.data

    async def _needs_no_change(self, node: Node) -> bool:
        # A hook pauses even an unchanged resource, and a plug-in's code is in no digest.
        if node.definition.hooks or not type(node.type).__module__.startswith("stoker."):
            return False
        if not self._still_hold(node.reads, node.scope, node.path):
            return False
        if node.is_scope:
            return self._has_its_secrets_stored(node)
        decision = await decide(self._session, node, _FROM_STATE)
        return not (decision.verb or decision.irreparable)

    def _has_its_secrets_stored(self, holder: Node) -> bool:
        """A walk that skips the enclosing scope can mask only the secrets that the state has."""
        assert holder.inner and holder.instance
        if not (secrets := secret_texts([holder.inner.frame.parameters])):
            return True
        instances = [holder.instance, *self._session.inventory.inside(holder.path)]
        return secrets <= stored_secrets(self._session.detail, instances)

    def _still_hold(self, reads: Reads | None, scope: Scope, reader: str) -> bool:
        """A later step of the run may have changed an attribute after it was read."""
        assert reads
        return not reads.calls or reads.still_hold(
            ScopeView(AttributeReader(self._session, reader), scope)
        )


def _has_contradiction(session: Session) -> bool:
    """The plan may have missed it, because it did not know every value."""
    inventory = session.inventory
    return any(
        any(True for _ in kind.peer_issues(plain(kind, instance.properties), inventory))
        for instance in inventory
        if type(kind := inventory.type_of(instance)).peer_issues is not ResourceType.peer_issues
    )
