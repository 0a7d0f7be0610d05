"""Builds a plan: runs the dry run until it is stable, then checks and describes the changes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from stoker.engine.conflicts import HandOverRules
from stoker.engine.data_loss import is_scaled_in
from stoker.engine.decide import Decision, DiffOptions
from stoker.engine.graph import Edge, Graph
from stoker.engine.guard import Guard, restricted
from stoker.engine.identity import ancestors, is_under
from stoker.engine.name_lookup import NameIndex
from stoker.engine.plan import changes, warnings
from stoker.engine.plan.cached_attributes import drop_stale_attributes
from stoker.engine.plan.claim_checks import contradictions, taken_claims
from stoker.engine.plan.collateral import collateral_losses
from stoker.engine.plan.deletion_checks import check_deletions
from stoker.engine.plan.dry_run import DryRun
from stoker.engine.plan.handle_readers import check_readers
from stoker.engine.plan.outputs import output_changes
from stoker.engine.plan.passes import PATH_HINT, DryRunPasses
from stoker.engine.plan.preflight import preflight
from stoker.engine.plan.refresh import add_drift
from stoker.engine.plan.renames import likely_renames
from stoker.engine.plan.retention import Retention, check_retained_dependencies
from stoker.engine.plan.settings import with_settings
from stoker.engine.plan.unaffected import Unaffected
from stoker.engine.readings import Reading, read_all
from stoker.engine.repairs import irreparable
from stoker.engine.run_checks import RunChecks
from stoker.engine.session import Session
from stoker.engine.skipping import Skippable
from stoker.engine.stored_order import StoredOrder
from stoker.engine.tree import START, Key, Node
from stoker.model.diagnostics import Diagnostic
from stoker.model.errors import NotFound, Refused, TemplateError
from stoker.model.instance import Instance
from stoker.model.masking import mask_diagnostic, masking_errors
from stoker.model.plan import Change, Plan
from stoker.model.stack import Source
from stoker.template import Frame


@dataclass(frozen=True, slots=True)
class PlanRequest:
    source: Source
    only: Sequence[str] = ()
    replace: Sequence[str] = ()
    repair: bool = False
    strict: bool = False
    rolling_back: bool = False
    reset_inputs: bool = False
    upholds_retention: bool = False
    """Refuse to delete an object that a retained object needs. Heat deletes it."""
    restores_defaults: bool = True
    """A property that is taken out returns to its default, even where Heat does otherwise."""
    refresh: bool = True
    """Read every object from the cloud. A repair always does."""
    checks_deletions: bool = True
    """Ask the cloud what blocks each deletion. A plan that is to be applied must do so."""


@dataclass(slots=True)
class PreparedPlan:
    """A plan, with the data that `Convergence` needs to apply it."""

    request: PlanRequest
    plan: Plan
    frame: Frame
    """The root template, bound to its parameters."""
    graph: Graph[Key]
    name_index: NameIndex
    tainted: set[str]
    """The uids that are replaced although their own definitions do not call for it."""
    hand_overs: HandOverRules
    backed_up: set[str]
    """The uids that are replaced by a resource whose deletion policy is Snapshot."""
    selected: set[Key] | None = None
    cloud_nodes: list[Node] = field(default_factory=list)
    """The resources that have an object of their own in the cloud."""
    readings: Mapping[str, Reading] = field(default_factory=dict)
    """By uid, the objects as the plan found them."""
    outdated_attributes: Mapping[Instance, set[str]] = field(default_factory=dict)
    """The cache keys of the attributes that change because another resource changes."""
    dry_run: DryRun | None = None
    leaving: Sequence[Instance] = ()
    """The deleted and replaced instances whose objects the plan deletes."""
    skippable: Skippable | None = None
    """None if the run has to visit every resource."""
    has_ties_across_scopes: bool = False
    """Only a walk of every scope finds some names or warnings, so no later plan may skip any."""
    run_checks: RunChecks = field(default_factory=RunChecks)


async def prepare_plan(session: Session, request: PlanRequest, *, new: bool) -> PreparedPlan:
    """Raises `TemplateError`, with every error found, unless the plan can be applied."""
    with masking_errors(session.secrets), session.sharing_reads():
        return await _Planner(session, request).prepared(new)


class _Planner:
    dry_run: DryRun

    def __init__(self, session: Session, request: PlanRequest) -> None:
        self.session = session
        self.inventory = session.inventory
        self.request = request
        self.passes = DryRunPasses(session, request.source, request.only)

    async def prepared(self, new: bool) -> PreparedPlan:
        self.session.reverting = self.request.source == self.session.detail.last_good
        self.session.restores_defaults = self.request.restores_defaults
        tainted = self._uids_to_replace()
        options = DiffOptions(self.request.repair, rolling_back=self.request.rolling_back)
        options.to_replace = dict.fromkeys(tainted, "--replace was given")
        if self.request.refresh or self.request.repair:
            options.readings = await read_all(self.session, self.inventory)
            await drop_stale_attributes(self.session, options.readings)
        skippable = self._skippable(options)
        await self.passes.run(options, skippable)
        tainted |= self.passes.taken_along
        dry_run = self.dry_run = self.passes.dry_run
        if self.session.detail.last_good:
            dry_run.root.frame.refuse_immutable_changes(self.session.detail.parameters)
        dropped = dry_run.infer_order(self._conflict_edges())
        # A stack that has such issues skips nothing, so here they would come from absent peers.
        dropped, issues = ([], []) if dry_run.skipped else (dropped, list(contradictions(dry_run)))
        has_ties = bool(dropped or issues or dry_run.name_index())
        selected = self.passes.selection()
        plan = Plan(self.session.stack.name, new)
        to_delete = self.passes.removed(selected) + self._reused_as_temporary(selected)
        dry_run.derived.note_deletions(to_delete)
        await dry_run.read_outputs(dry_run.root)
        retention = Retention(dry_run, to_delete, selected)
        refusals = self._describe(plan, selected, to_delete, retention)
        diagnostics = [
            *dry_run.errors,
            *dry_run.warnings,
            *self.passes.hand_overs.collisions,
            *await taken_claims(self.passes, selected),
            *issues,
            *refusals,
        ]
        diagnostics += add_drift(plan, dry_run, selected)
        diagnostics += retention.diagnostics(self._deleted_first(plan))
        leaving = [*to_delete, *retention.replaced]
        refuse = self.request.upholds_retention
        diagnostics += check_retained_dependencies(
            self.inventory, leaving, retention.kept, refuse=refuse
        )
        diagnostics += [warnings.dropped_edge(dry_run, edge) for edge in dropped]
        diagnostics += warnings.failing_outputs(dry_run)
        if not self.request.reset_inputs:
            diagnostics += warnings.defaulted_parameters(dry_run)
        if not any(diagnostic.severity == "error" for diagnostic in diagnostics):
            diagnostics += await self._preflight(plan)
            if self.request.checks_deletions:
                diagnostics += await self._check_deletions(plan, retention, leaving)
        plan.diagnostics = self._finish_diagnostics(diagnostics)
        plan.changes = with_settings(plan.changes, dry_run, selected)
        plan.outputs = list(output_changes(dry_run, selected))
        return PreparedPlan(
            self.request,
            plan,
            dry_run.root.frame,
            dry_run.graph,
            dry_run.names.name_index,
            tainted,
            self.passes.hand_overs.rules,
            retention.backed_up,
            selected,
            [node for node in dry_run.nodes.values() if _makes_object(node)],
            options.readings,
            dry_run.derived.outdated,
            dry_run=dry_run,
            leaving=retention.to_delete,
            skippable=None if has_ties else skippable,
            has_ties_across_scopes=has_ties,
        )

    def _skippable(self, options: DiffOptions) -> Skippable | None:
        request, session = self.request, self.session
        if (
            not session.skips_unchanged
            or request.only
            or request.repair
            or request.rolling_back
            or session.rules
            or session.detail.source != session.detail.last_good
        ):
            return None
        return Skippable(session, request.source, options)

    def _conflict_edges(self) -> list[Edge[Key]]:
        """A resource that gives up a claim is visited after the resource that takes the claim.

        A claim that was taken by hand is freed by the holder's own repair, so that comes first.
        """
        yields_to = self.passes.yields_to
        existing = [(node.path, node.instance) for node in self.dry_run.nodes.values()]
        existing += [(path, decision.replaces) for path, decision in self.dry_run.decisions.items()]
        return [
            Edge((START, path), (START, yields_to[instance.uid]), "it resolves a conflict first")
            for path, instance in existing
            if instance and instance.uid in yields_to
        ] + [
            Edge((START, path), (START, holder), "a repair frees its claim")
            for path, holder in self.passes.hand_overs.repairs_first
        ]

    def _describe(
        self, plan: Plan, selected: set[Key] | None, to_delete: list[Instance], retention: Retention
    ) -> list[Diagnostic]:
        """Fill in the plan's changes, and return a refusal for each change that is not allowed."""
        dry_run, guard = self.dry_run, Guard(self.session)
        refusals: list[Diagnostic] = []
        for kind, path in dry_run.graph.in_order():
            if kind != START or (selected is not None and (kind, path) not in selected):
                continue
            node, decision = dry_run.nodes[path], dry_run.decisions.get(path)
            change = None
            refusals += irreparable(node, decision) if decision else ()
            if node.is_scope:
                change = changes.describe_scope(node, self.inventory.current(path))
            elif decision and decision.verb:
                old = decision.replaces or decision.instance
                yields_to = self.passes.yields_to.get(old.uid) if old else None
                moves = self.passes.moves.get(path, [])
                change = changes.describe(
                    node, decision, moves, yields_to, self.inventory, retention
                )
                try:
                    guard.check_change(node, decision)
                except Refused as error:
                    refusals.append(self._refusal(error, path))
            plan.changes += [change] if change else []
        deletions = self._deletions(to_delete, retention.kept)
        for instance in to_delete:
            try:
                guard.check_deletion(instance)
            except Refused as error:
                refusals.append(self._refusal(error, instance.path))
        created = (
            dry_run.nodes[change.resource] for change in plan.changes if change.action == "create"
        )
        plan.renames = likely_renames(to_delete, created, self.inventory)
        plan.changes += deletions.values()
        if self.request.rolling_back:
            # A rollback may lower a size, but the user has not asked for that size.
            for change in plan.changes:
                change.scaled_in = False
        return refusals + self._restricted_scopes(plan)

    def _restricted_scopes(self, plan: Plan) -> list[Diagnostic]:
        """A change inside a nested stack or group counts as an update of that scope."""
        verbs = {scope: "update" for change in plan.changes for scope in ancestors(change.resource)}
        verbs |= {
            change.resource: change.action for change in plan.changes if change.action != "delete"
        }
        return [
            self._refusal(restricted(verbs[path]), path)
            for path, node in self.dry_run.nodes.items()
            if node.is_scope
            and verbs.get(path) in node.definition.restricted_actions
            and (current := self.inventory.current(path))
            and current.was_created
        ]

    def _reused_as_temporary(self, selected: set[Key] | None) -> list[Instance]:
        """Existing members that a rolling update keeps in service, and deletes at its end."""
        nodes = self.dry_run.nodes
        temporary = {
            path
            for path, node in nodes.items()
            if node.is_temporary_member
            and (selected is None or (START, node.scope.path) in selected)
        }
        return [
            node.instance
            for path, node in (nodes.items() if temporary else ())
            if node.instance and not temporary.isdisjoint([path, *ancestors(path)])
        ]

    def _deletions(self, to_delete: Sequence[Instance], retained: set[str]) -> dict[str, Change]:
        deletions = {}
        for instance in StoredOrder(self.inventory, to_delete).deletion_order():
            uid, scaled_in = instance.uid, is_scaled_in(instance.path, self.dry_run.nodes)
            deletions[uid] = changes.describe_deletion(
                self.inventory, instance, retained=uid in retained, scaled_in=scaled_in
            )
            if rival := self.passes.yields_to.get(uid):
                deletions[uid].note = f"it conflicts with {rival}, so it is deleted first"
        return deletions

    async def _preflight(self, plan: Plan) -> list[Diagnostic]:
        dry_run = self.dry_run
        paths = [change.resource for change in plan.changes if change.action != "delete"]
        changing = [
            (dry_run.nodes[p], dry_run.decisions[p]) for p in paths if p in dry_run.decisions
        ]
        early = {*self._deleted_first(plan), *self._deleted_between_batches(changing)}
        diagnostics = await preflight(self.session, changing, early, dry_run.peers)
        return [*diagnostics, *check_readers(dry_run, (node for node, _ in changing))]

    async def _check_deletions(
        self, plan: Plan, retention: Retention, leaving: list[Instance]
    ) -> list[Diagnostic]:
        session, to_delete = self.session, retention.to_delete
        unaffected, deleted_first = Unaffected(self.dry_run, leaving), self._deleted_first(plan)
        return [
            *await check_deletions(session, to_delete, retention.replaced, unaffected),
            *await collateral_losses(session, to_delete, retention.backed_up, deleted_first),
        ]

    def _deleted_first(self, plan: Plan) -> dict[Instance, str]:
        """The instances that conflicts delete early, each with the path that it conflicts with."""
        return {
            move.instance: change.resource
            for change in plan.changes
            for move in self.passes.moves.get(change.resource, ())
            if move.properties is None and change.action != "delete"
        }

    def _deleted_between_batches(self, changing: list[tuple[Node, Decision]]) -> list[Instance]:
        """The replaced instances that a rolling update deletes before its last batch."""
        scopes = (node.inner for node in self.dry_run.nodes.values() if node.inner)
        early = {
            scope.path_of(name)
            for scope in scopes
            for batch in (scope.group.batches[:-1] if scope.group else ())
            for name in batch
        }
        return [
            decision.replaces
            for node, decision in changing
            if decision.replaces and not early.isdisjoint([node.path, *ancestors(node.path)])
        ]

    def _finish_diagnostics(self, diagnostics: list[Diagnostic]) -> list[Diagnostic]:
        diagnostics = [
            mask_diagnostic(diagnostic, self.session.secrets)
            for diagnostic in dict.fromkeys(diagnostics)
        ]
        if self.request.strict:
            diagnostics = [replace(diagnostic, severity="error") for diagnostic in diagnostics]
        if any(diagnostic.severity == "error" for diagnostic in diagnostics):
            raise TemplateError(diagnostics)
        return diagnostics

    def _uids_to_replace(self) -> set[str]:
        uids = set()
        for path in self.request.replace:
            if not self.inventory.current(path):
                raise NotFound(f"the stack has no resource {path!r} to replace", hint=PATH_HINT)
            uids |= {
                instance.uid
                for instance in self.inventory
                if is_under(instance.path, path) and not instance.is_scope
            }
        return uids

    def _refusal(self, error: Refused, path: str) -> Diagnostic:
        node = self.dry_run.nodes.get(path)
        position = node.definition.position if node else None
        return Diagnostic("error", error.message, position, error.hint, path, refusal=True)


def _makes_object(node: Node) -> bool:
    is_external = node.resolved is not None and node.resolved.external_id is not None
    return node.type.service is not None and not is_external
