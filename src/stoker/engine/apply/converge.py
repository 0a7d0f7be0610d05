"""Makes the cloud match a template. Create, update, continue and rollback all run this code.

First every resource is applied. Old instances are deleted only if all of that succeeds, unless a
conflict forces an earlier deletion. So after a failure, a rollback finds the old instances.
"""

import asyncio
from collections.abc import Callable, Iterable
from functools import partial
from typing import TypeVar

from stoker.engine.apply.applier import Applier
from stoker.engine.apply.cleanup import delete_instances, unneeded
from stoker.engine.apply.digests import record_digests
from stoker.engine.apply.operation import FailureLog
from stoker.engine.apply.waits import note_waits
from stoker.engine.decide import Decision, DiffOptions
from stoker.engine.graph import Edge
from stoker.engine.guard import Guard
from stoker.engine.identity import ancestors, is_under
from stoker.engine.inventory import compact
from stoker.engine.ordering import add_late_scope
from stoker.engine.plan.cached_attributes import drop_attributes
from stoker.engine.plan.dry_run import DryRun
from stoker.engine.plan.planner import PreparedPlan
from stoker.engine.references import AttributeReader, ScopeView
from stoker.engine.retained import retained_among
from stoker.engine.session import Session
from stoker.engine.traversal import Traversal
from stoker.engine.tree import BATCH, END, FACT, START, Key, Node, Scope
from stoker.engine.walker import Visit
from stoker.engine.work import explain, pause_at
from stoker.model.clock import now
from stoker.model.diagnostics import Diagnostic
from stoker.model.errors import Refused, StokerError, TemplateError, TimedOut
from stoker.model.instance import Action, Instance, Phase, Status
from stoker.model.resource import Health
from stoker.model.values import is_known

T = TypeVar("T")


class Convergence(Traversal):
    """Applies a prepared plan. It decides each resource again, now that the values are known."""

    def __init__(self, session: Session, prepared: PreparedPlan, guard: Guard) -> None:
        self._prepared = prepared
        self._known_warnings = set(prepared.plan.diagnostics)
        self._new_warnings: list[Diagnostic] = []
        super().__init__(session, prepared.request.source, {}, prepared.dry_run)
        self._guard = guard
        self._applier = Applier(session, guard, prepared.hand_overs)
        self._diff_options = DiffOptions(
            prepared.request.repair,
            to_replace=dict.fromkeys(prepared.tainted, ""),
            rolling_back=prepared.request.rolling_back,
            readings=prepared.readings,
            to_read_again={
                uid
                for uid, reading in prepared.readings.items()
                if reading.health is not Health.HEALTHY
                or (prepared.request.repair and reading.differences)
            },
        )
        self._name_by_path = {path: name for name, (path, _) in prepared.name_index.items()}
        changed = [change.resource for change in prepared.plan.work]
        changed += prepared.request.source.nested_updates  # A client waits for their update.
        self._touched = {
            path for changed_path in changed for path in (changed_path, *ancestors(changed_path))
        }
        self._batches: dict[Key, tuple[Scope, list[str]]] = {}
        self._pauses: dict[Key, tuple[float, float]] = {}
        self._temporary: list[str] = []
        for key, needs in prepared.graph.needs.items():
            if self.includes(key):
                self.graph.needs[key] = dict(needs)
        frame, detail = self.root.frame, session.detail
        session.stack.description = frame.description
        detail.source, detail.resource_types = prepared.request.source, self.root.resource_types
        detail.parameters, detail.defaulted = frame.parameters, sorted(frame.defaulted)

    async def run(self, failure_log: FailureLog) -> None:
        session = self.session
        self._failure_log = failure_log
        for instance in session.inventory:
            if instance.uid in self._prepared.backed_up:
                # A conflict may delete the instance before the walk reaches its replacement.
                instance.deletion_policy = "Snapshot"
                session.journal.save(instance)
        for instance, keys in self._prepared.outdated_attributes.items():
            drop_attributes(session, instance, keys)
        self.open(self.root)
        await session.controls.walk(self.walker)
        failure_log.add_walk(self.walker, self._subject)
        workers = {node.first: path for path, node in self.nodes.items() if not node.is_scope}
        note_waits(session.timeline, self.walker, workers, lambda key: key[1], self._pauses)
        if failure_log.is_clean:
            await self._leave_partial_scopes()
            await self._clean_up()
        if failure_log.is_clean:
            edited = self._prepared.request.source != session.detail.last_good
            self.root.has_changes = edited or bool(session.timeline)
            await self.read_outputs(self.root)
            await self._prepared.run_checks.after_outputs(self.root)
            session.detail.outputs = _merge_outputs(self.root, session.detail.outputs)
            if self._prepared.selected is None:
                await record_digests(self, self._prepared)
                session.detail.last_good = self._prepared.request.source

    # One resource.

    async def apply(self, node: Node) -> None:
        was_created = await self._pause_before(node)
        try:
            async with asyncio.timeout_at(node.scope.deadline):
                await self.resolve(node)
                decision = await self._applier.apply(node, partial(self._decide_and_check, node))
        except TimeoutError:
            raise TimedOut(f"the nested stack {node.scope.path} timed out") from None
        except (TemplateError, Refused) as error:
            self._record_failure(node, error)
            raise
        assert node.instance
        node.scope.has_changes |= decision.must_create
        if node.path in self._name_by_path:
            self.names.name_index[self._name_by_path[node.path]] = (node.path, node.reference)
        await self._complete(node, node.instance, was_created, changed=decision.verb is not None)

    async def _decide_and_check(self, node: Node) -> Decision:
        decision = await self.decide(node, self._diff_options)
        await self._prepared.run_checks.before_write(node)
        return decision

    async def enter(self, node: Node) -> None:
        session, applier = self.session, self._applier
        await self._pause_before(node)
        try:
            await self.resolve(node)
            scope = node.inner = self.expand(node)
            await self._prepared.run_checks.before_write(node)
            current = session.inventory.current(node.path)
            if current and not current.is_scope:
                self._guard.check_change(node, Decision(replaces=current))
                applier.retire(current, node)
        except StokerError as error:
            self._record_failure(node, error)
            raise
        assert scope and node.resolved
        resource_types = {} if scope.skipped else scope.resource_types
        if any((START, scope.path_of(name)) not in self._prepared.graph for name in resource_types):
            await self._order_late_scope(scope)
        instance = node.instance = self.scope_instance(node.path) or applier.begin(node)
        applier.final.add(instance.uid)
        applier.refresh(
            instance,
            node,
            physical_id=scope.identity.id,
            label=scope.identity.name,
            properties=compact(node.resolved.properties),
            metadata=node.resolved.metadata or {},
            data=scope.group.data if scope.group else {},
            resource_types=instance.resource_types if scope.skipped else resource_types,
            region=scope.region,
            tainted=False,
        )
        if (
            not instance.was_created
            or instance.status is Status.FAILED
            or node.path in self._touched
        ):
            instance.updated_at = now() if instance.was_created else None
            action = Action.UPDATE if instance.was_created else Action.CREATE
            session.transition(instance, action, Status.IN_PROGRESS)
        keys = self.open(scope, node)
        self.walker.admit([*keys, *self._link_batches(scope)])

    async def leave(self, node: Node) -> None:
        assert node.inner and node.instance
        instance, was_created = node.instance, node.instance.was_created
        await self.read_outputs(node.inner)
        outputs = _merge_outputs(node.inner, instance.outputs or {})
        self._applier.refresh(instance, node, outputs=outputs, was_created=True)
        if changed := instance.status is Status.IN_PROGRESS:
            self.session.transition(instance, instance.action, Status.COMPLETE)
        await self._complete(node, instance, was_created, changed=changed)

    async def _pause_before(self, node: Node) -> bool:
        """Wait at a pre-create or pre-update hook. Returns whether the resource already existed."""
        self.session.observer.waiting(node.path, None)
        instance = self.session.inventory.current(node.path)
        was_created = instance is not None and instance.was_created
        hook = "pre-update" if was_created else "pre-create"
        if hook in node.definition.hooks:
            instance = instance or self._applier.begin(node)
            instance.hooks = sorted(node.definition.hooks)
            await pause_at(self.session, instance, hook)
        return was_created

    async def _complete(
        self, node: Node, instance: Instance, was_created: bool, *, changed: bool
    ) -> None:
        if group := node.scope.group:
            fingerprint = group.members[node.definition.name].fingerprint
            self._applier.refresh(instance, node, definition=fingerprint)
        if changed:
            await pause_at(self.session, instance, "post-update" if was_created else "post-create")

    def _record_failure(self, node: Node, error: StokerError) -> None:
        """Show an error that was raised before any work began in the resource's status."""
        instance = self.session.inventory.current(node.path) or self._applier.begin(node)
        action = Action.UPDATE if instance.was_created else Action.CREATE
        self.session.transition(instance, action, Status.FAILED, explain(self.session, error))

    # Warnings.

    def warn(self, diagnostic: Diagnostic) -> None:
        if diagnostic not in self._known_warnings:
            self._known_warnings.add(diagnostic)
            self._new_warnings.append(diagnostic)
            self.session.observer.warning(diagnostic)

    async def evaluate(
        self, reader: AttributeReader, scope: Scope, what: Callable[[ScopeView], T]
    ) -> T:
        def strictly(view: ScopeView) -> T:
            self._new_warnings = []
            result = what(view)
            if self._new_warnings and self._prepared.request.strict:
                raise TemplateError(self._new_warnings)
            return result

        return await reader.evaluate(scope, strictly)

    # Order.

    def includes(self, key: Key) -> bool:
        selected = self._prepared.selected
        if selected is None or key in selected:
            return True
        return key not in self._prepared.graph and any(
            (END, scope) in selected for scope in ancestors(key[1])
        )

    def is_up_to_date(self, member: Instance) -> bool:
        """A member's definition may be unchanged although a template inside it has changed."""
        if member.is_scope:
            return member.path not in self._touched
        return member.uid not in self._prepared.tainted

    def can_skip(self, scope: Scope, stored: Instance) -> bool:
        skippable, planned = self._prepared.skippable, self._earlier.get(scope.path)
        if not (skippable and planned and planned.inner):
            return False
        if planned.inner.skipped and planned.inner.frame is scope.frame:
            return True
        return scope.path not in self._touched and skippable.includes(scope, stored)

    def on_skipped(self, instances: list[Instance]) -> None:
        for instance in instances:
            self._applier.final.add(instance.uid)
            if name := self._name_by_path.get(instance.path):
                reference = self.session.inventory.type_of(instance).reference(instance)
                self.names.name_index[name] = (instance.path, reference)

    def on_waiting(self, key: Key, needed: Key) -> None:
        if key[0] != START or key[1] not in self.nodes:
            return
        reason = self.graph.needs[key][needed]
        if needed[0] == FACT:
            providers = self.graph.needs[needed]
            needed = next(
                (provider for provider in providers if provider not in self.walker.done), needed
            )
        what = "the batch before it" if needed[0] == BATCH else needed[1]
        if reason and key[1] in self._touched:
            self.session.observer.waiting(key[1], f"{what} ({reason})")

    async def _order_late_scope(self, scope: Scope) -> None:
        """The plan could not expand this scope, so repeat the dry run with the values known now."""
        dry_run = DryRun(
            self.session,
            self._prepared.request.source,
            self.names.name_index,
            DiffOptions(skip_cloud_checks=True),
        )
        await dry_run.run()
        dry_run.infer_order([])
        for key in add_late_scope(self.walker, dry_run.graph, scope.path, self.includes):
            self._prepared.graph.add(key)

    def _link_batches(self, scope: Scope) -> list[Key]:
        group = scope.group
        if not group:
            return []
        self._temporary += map(scope.path_of, group.temporary)
        edges: list[Edge[Key]] = []
        previous = (START, scope.path)
        for number in range(1, len(group.batches)):
            barrier = (BATCH, f"{scope.path} {number}")
            earlier, later = (
                [scope.nodes[name] for name in batch if self.includes(scope.nodes[name].last)]
                for batch in group.batches[number - 1 : number + 1]
            )
            self._batches[barrier] = (scope, [node.path for node in earlier])
            # With --only a batch may be empty, so each barrier also follows the one before.
            edges.append(Edge(barrier, previous, ""))
            previous = barrier
            edges += [Edge(barrier, node.last, "") for node in earlier]
            edges += [Edge(node.first, barrier, "the group's max_batch_size") for node in later]
        self.graph.link_where_possible(edges)
        return [edge.node for edge in edges]

    def _visit(self, key: Key) -> Visit:
        if key[0] == BATCH:
            return self._between_batches(key)
        return super()._visit(key)

    async def _between_batches(self, barrier: Key) -> None:
        """Delete the instances that the last batch replaced, so that little quota is needed."""
        scope, finished = self._batches[barrier]
        assert scope.group
        inventory = self.session.inventory
        replaced = [
            instance
            for instance in inventory
            if instance.phase is Phase.RETIRED
            and any(is_under(instance.path, path) for path in finished)
        ]
        await delete_instances(self.session, unneeded(inventory, replaced), self._failure_log)
        paused_at = now()
        await asyncio.sleep(scope.group.pause)
        if scope.group.pause:
            self._pauses[barrier] = (paused_at, now())

    # The end of the run.

    async def _leave_partial_scopes(self) -> None:
        """Finish the scopes that --only entered for some of their resources."""
        for node in reversed(self.nodes.values()):
            if node.inner and not self.walker.has_started(node.last):
                await self.leave(node)

    async def _clean_up(self) -> None:
        inventory, request = self.session.inventory, self._prepared.request
        to_delete = [instance for instance in inventory if instance.uid not in self._applier.final]
        if self._prepared.selected is not None:
            to_delete = unneeded(
                inventory,
                [
                    instance
                    for instance in to_delete
                    if (START, instance.path) in self.walker.done
                    or any(is_under(instance.path, target) for target in request.only)
                ],
            )
        retained = retained_among(inventory, to_delete)
        for instance in to_delete:
            try:
                self._guard.check_deletion(instance, retained=instance.uid in retained)
            except Refused as error:
                self._failure_log.add(instance.path, error, instance.position)
        if self._failure_log.is_clean:
            to_delete += self._beneath(self._temporary)
            await delete_instances(self.session, list(dict.fromkeys(to_delete)), self._failure_log)

    def _beneath(self, paths: Iterable[str]) -> list[Instance]:
        return [
            instance
            for path in paths
            for instance in self.session.inventory
            if is_under(instance.path, path)
        ]

    def _subject(self, key: Key) -> Instance | None:
        node = self.nodes.get(key[1])
        if node is None:
            return None
        position = str(node.definition.position)
        subject = Instance("", node.path, node.definition.type, node.type.name, position=position)
        stored = self.session.inventory.current(node.path)
        if stored:
            subject.reason = stored.reason if stored.status is Status.FAILED else ""
        return subject


def _merge_outputs(
    scope: Scope, earlier: dict[str, dict[str, object]]
) -> dict[str, dict[str, object]]:
    """An output that reads a resource which this run skipped keeps its earlier value."""
    not_yet = {"error": "it reads a resource that has not been made yet"}
    return {
        name: output if is_known(output) else earlier.get(name, {**not_yet, "description": ""})
        for name, output in scope.outputs.items()
    }
