"""Makes a plan: sketches the stack until the sketch is stable, then checks and describes it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from stoker.engine.conflicts import ClaimIndex, ClaimStrength, ConflictResolver, Move, is_range
from stoker.engine.data_loss import is_scaled_in
from stoker.engine.decide import Decision, DiffOptions
from stoker.engine.graph import Edge, Graph
from stoker.engine.guard import Guard, restricted
from stoker.engine.identity import ancestors, is_under
from stoker.engine.name_lookup import NameIndex, declared_name
from stoker.engine.plan import changes
from stoker.engine.plan.collateral import collateral_losses
from stoker.engine.plan.deletion_checks import check_deletions
from stoker.engine.plan.dry_run import DryRun
from stoker.engine.plan.handle_readers import check_readers
from stoker.engine.plan.preflight import preflight
from stoker.engine.plan.retention import Retention, undermined
from stoker.engine.repairs import irreparable
from stoker.engine.retained import is_retained
from stoker.engine.session import Session
from stoker.engine.stored_order import StoredOrder
from stoker.engine.tree import START, Key, Node
from stoker.model.diagnostics import Diagnostic
from stoker.model.errors import NotFound, Refused, TemplateError
from stoker.model.facts import Claim
from stoker.model.instance import Instance
from stoker.model.masking import mask_diagnostic, masking_errors
from stoker.model.plan import Change, Plan
from stoker.model.stack import Source
from stoker.model.values import Secret, has_secret, reveal, same
from stoker.template import Frame

_MOST_SKETCHES = 20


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


@dataclass(slots=True)
class PreparedPlan:
    """A plan, and what running it needs besides."""

    request: PlanRequest
    plan: Plan
    frame: Frame
    """The root template, bound to its parameters."""
    graph: Graph[Key]
    name_index: NameIndex
    tainted: set[str]
    """The uids that are replaced although their own definitions do not call for it."""
    claim_strengths: dict[str, ClaimStrength]
    """By uid, for the instances that the plan keeps."""
    backed_up: set[str]
    """The uids that are replaced by a resource whose deletion policy is Snapshot."""
    selected: set[Key] | None = None
    cloud_nodes: list[Node] = field(default_factory=list)
    """The resources that have an object of their own in the cloud."""


async def prepare_plan(session: Session, request: PlanRequest, *, new: bool) -> PreparedPlan:
    """Raises TemplateError, with every mistake found, unless the plan can be run."""
    with masking_errors(session.secrets):
        return await _Planner(session, request).prepared(new)


class _Planner:
    dry_run: DryRun

    def __init__(self, session: Session, request: PlanRequest) -> None:
        self.session = session
        self.inventory = session.inventory
        self.request = request
        self.room = ConflictResolver(session.inventory)
        self.moves: dict[str, list[Move]] = {}
        """By path, what makes room for each resource."""
        self.disturbers: dict[str, str] = {}
        """By uid, the path that each instance makes room for."""
        self.claim_strengths: dict[str, ClaimStrength] = {}
        self.collisions: list[Diagnostic] = []
        self.taken_along: set[str] = set()
        """The uids that are replaced because the cloud deletes them with another."""

    async def prepared(self, new: bool) -> PreparedPlan:
        self.session.reverting = self.request.source == self.session.detail.last_good
        tainted = self._condemned()
        await self._settle(dict.fromkeys(tainted, "--replace was given"))
        tainted |= self.taken_along
        dry_run = self.dry_run
        if self.session.detail.last_good:
            dry_run.root.frame.refuse_immutable_changes(self.session.detail.parameters)
        disturbed = [(node.path, node.instance) for node in dry_run.nodes.values()]
        disturbed += [(path, each.replaces) for path, each in dry_run.decisions.items()]
        dropped = dry_run.infer_order(
            [
                Edge((START, path), (START, self.disturbers[instance.uid]), "it makes way first")
                for path, instance in disturbed
                if instance and instance.uid in self.disturbers
            ]
        )
        await dry_run.read_outputs(dry_run.root)
        selected = self._selection()
        plan = Plan(self.session.stack.name, new)
        doomed = self._doomed(selected) + self._reused_as_spares(selected)
        retention = Retention(dry_run, doomed, selected)
        refusals = self._describe(plan, selected, doomed, retention)
        found = [*dry_run.errors, *dry_run.warnings, *self.collisions, *refusals]
        found += retention.diagnostics(self._deleted_first(plan))
        leaving = [*doomed, *retention.replaced]
        refuse = self.request.upholds_retention
        found += undermined(self.inventory, leaving, retention.kept, refuse=refuse)
        found += [*map(self._dropped, dropped), *self._failing_outputs(), *self._lapsed_values()]
        if not any(each.severity == "error" for each in found):
            found += await self._preflight(plan)
            found += await check_deletions(self.session, retention.to_delete, retention.replaced)
            found += await collateral_losses(
                self.session, retention.to_delete, retention.backed_up, self._deleted_first(plan)
            )
        plan.diagnostics = self._verdict(found)
        return PreparedPlan(
            self.request, plan, dry_run.root.frame, dry_run.graph, dry_run.names.name_index,
            tainted, self.claim_strengths, retention.backed_up, selected,
            [node for node in dry_run.nodes.values() if _makes_object(node)],
        )  # fmt: skip

    async def _settle(self, doomed: dict[str, str]) -> None:
        """Names and claims reach across the order of the walk, so it may take several."""
        name_index = self._stored_bearers()
        disturbed: dict[str, set[str]] = defaultdict(set)
        diff_options = DiffOptions(self.request.repair, to_replace=doomed, disturbed=disturbed)
        diff_options.rolling_back = self.request.rolling_back
        for _ in range(_MOST_SKETCHES):
            self.dry_run = dry_run = DryRun(
                self.session, self.request.source, name_index, diff_options
            )
            await dry_run.run()
            used = {name: each for name, each in name_index.items() if name in dry_run.names.users}
            name_index = dry_run.name_index()
            if name_index != used or self._take_along(doomed) or self._make_room(doomed, disturbed):
                continue
            if not (stale := self._stale_members() - diff_options.stale_members):
                return
            diff_options.stale_members |= stale
        raise Refused(
            f"The plan was still changing after {_MOST_SKETCHES} passes, so nothing was done.",
            hint="Apply the change in smaller steps, such as with --only.",
        )

    def _stale_members(self) -> set[str]:
        """The members of groups that change only by way of a template beneath them."""
        dry_run = self.dry_run
        seemingly_unchanged = {
            path
            for path, node in dry_run.nodes.items()
            if node.is_scope
            and node.instance
            and (group := node.scope.group)
            and node.instance.definition == group.members[node.definition.name].fingerprint
        }
        if not seemingly_unchanged:
            return set()
        changed = [path for path, decision in dry_run.decisions.items() if decision.verb]
        changed += [each.path for each in self._doomed(None)]
        return seemingly_unchanged & {scope for path in changed for scope in ancestors(path)}

    def _take_along(self, doomed: dict[str, str]) -> bool:
        """Returns whether the sketch keeps an instance that goes with one which it does not."""
        if not self.room.taken_along:
            return False
        selected, decisions = self._selection(), self.dry_run.decisions
        leaving = self._doomed(selected) + [
            each.replaces
            for path, each in decisions.items()
            if each.replaces and (selected is None or (START, path) in selected)
        ]
        uids = {each.uid for each in leaving if not is_retained(each)}
        news = {
            kept.uid: f"the cloud deletes it with {taker.path}, so it is made again"
            for decision in decisions.values()
            if (kept := decision.instance)
            and not kept.external
            and (taker := self.room.taken_along.get(kept.physical_id or ""))
            and taker.uid in uids
        }
        doomed |= news
        self.taken_along |= news.keys()
        return bool(news)

    def _make_room(self, doomed: dict[str, str], disturbed: dict[str, set[str]]) -> bool:
        """Returns whether that disturbs an instance which the sketch took to be safe."""
        decisions = self.dry_run.decisions
        kept = {each.instance.uid for each in decisions.values() if each.instance}
        claims = self._claims()
        self.moves, news = {}, False
        for path, decision in decisions.items():
            if not (decision.verb and path in claims):
                continue
            self.moves[path] = self.room.moves(claims[path], partial(self._tenure, decision))
            for move in self.moves[path]:
                uid = move.instance.uid
                if move.properties is None or uid in kept:
                    self.disturbers.setdefault(uid, path)
                if uid in kept and move.properties is None:
                    doomed[uid], news = f"it is in the way of {path}, and is made again", True
                elif uid in kept and not move.changed <= disturbed[uid]:
                    disturbed[uid] |= move.changed
                    news = True
        return news

    def _tenure(self, claimant: Decision, holder: Instance) -> ClaimStrength:
        if holder is claimant.instance:
            return ClaimStrength.FIRM
        return self.claim_strengths.get(holder.uid, ClaimStrength.LEAVING)

    def _claims(self) -> dict[str, list[Claim]]:
        """Also finds the claims that two resources of the template both make."""
        dry_run, decisions = self.dry_run, self.dry_run.decisions
        wanted: ClaimIndex[str] = ClaimIndex()
        claims: dict[str, list[Claim]] = {}
        firm = {path for path, decision in decisions.items() if decision.verb is None}
        self.collisions = []
        for path, party in dry_run.parties.items():
            if party.external or path not in decisions:
                continue
            for claim in party.type.claims(party.peer.properties, dry_run.peers):
                claims.setdefault(path, []).append(claim)
                if claim.shared:
                    continue
                for held, rival in wanted.colliding(claim):
                    if rival != path and (decisions[path].verb or decisions[rival].verb):
                        firm |= {path, rival}
                        self.collisions.append(self._collision(path, claim, rival, held))
                        break
                wanted.add(claim, path)
        self.claim_strengths = {
            each.instance.uid: ClaimStrength.FIRM if path in firm else ClaimStrength.CHANGING
            for path, each in decisions.items()
            if each.instance
        }
        return claims

    def _describe(
        self, plan: Plan, selected: set[Key] | None, doomed: list[Instance], retention: Retention
    ) -> list[Diagnostic]:
        """Fill in the changes, and return the refusals of those that are not allowed."""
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
                disturber = self.disturbers.get(old.uid) if old else None
                moves = self.moves.get(path, [])
                change = changes.describe(
                    node, decision, moves, disturber, self.inventory, retention
                )
                try:
                    guard.check_change(node, decision)
                except Refused as error:
                    refusals.append(self._refusal(error, path))
            plan.changes += [change] if change else []
        deletions = self._deletions(doomed, retention.kept)
        for instance in doomed:
            try:
                guard.check_deletion(instance)
            except Refused as error:
                refusals.append(self._refusal(error, instance.path))
        created = (dry_run.nodes[each.resource] for each in plan.changes if each.action == "create")
        for instance, node in changes.likely_renames(doomed, created, self.inventory):
            plan.renames.append((instance.path, node.path))
        plan.changes += deletions.values()
        if self.request.rolling_back:
            # A rollback may lower a size, but the user has not asked for that size.
            for change in plan.changes:
                change.scaled_in = False
        return refusals + self._restricted_scopes(plan)

    def _restricted_scopes(self, plan: Plan) -> list[Diagnostic]:
        """Any change inside a nested stack or a group is an update of it."""
        verbs = {scope: "update" for each in plan.changes for scope in ancestors(each.resource)}
        verbs |= {each.resource: each.action for each in plan.changes if each.action != "delete"}
        return [
            self._refusal(restricted(verbs[path]), path)
            for path, node in self.dry_run.nodes.items()
            if node.is_scope
            and verbs.get(path) in node.definition.restricted_actions
            and (current := self.inventory.current(path))
            and current.was_created
        ]

    def _doomed(self, selected: set[Key] | None) -> list[Instance]:
        """What the template no longer has, besides what it replaces."""
        dry_run = self.dry_run
        spoken_for = {node.instance.uid for node in dry_run.nodes.values() if node.instance}
        for decision in dry_run.decisions.values():
            spoken_for |= {each.uid for each in (decision.instance, decision.replaces) if each}
        undecided = {
            path
            for path, node in dry_run.nodes.items()
            if (node.inner is None if node.is_scope else path not in dry_run.decisions)
        }
        only = self.request.only
        return [
            each
            for each in self.inventory
            if each.uid not in spoken_for
            and undecided.isdisjoint([each.path, *ancestors(each.path)])
            and (
                not only
                or each.uid in self.disturbers
                or (START, each.path) in (selected or ())
                or any(is_under(each.path, target) for target in only)
            )
        ]

    def _reused_as_spares(self, selected: set[Key] | None) -> list[Instance]:
        """Existing members that a rolling update keeps in service, and deletes at its end."""
        nodes = self.dry_run.nodes
        spares = {
            path
            for path, node in nodes.items()
            if node.scope.group
            and node.definition.name in node.scope.group.temporary
            and (selected is None or (START, node.scope.path) in selected)
        }
        return [
            node.instance
            for path, node in (nodes.items() if spares else ())
            if node.instance and not spares.isdisjoint([path, *ancestors(path)])
        ]

    def _deletions(self, doomed: Sequence[Instance], retained: set[str]) -> dict[str, Change]:
        found = {}
        for instance in StoredOrder(self.inventory, doomed).deletion_order():
            uid, scaled_in = instance.uid, is_scaled_in(instance.path, self.dry_run.nodes)
            found[uid] = changes.describe_deletion(
                self.inventory, instance, retained=uid in retained, scaled_in=scaled_in
            )
            if uid in self.disturbers:
                found[uid].note = f"it goes first, to make way for {self.disturbers[uid]}"
        return found

    def _selection(self) -> set[Key] | None:
        if not self.request.only:
            return None
        nodes, graph = self.dry_run.nodes, self.dry_run.graph
        for path in self.request.only:
            if path not in nodes and not self.inventory.at(path):
                raise NotFound(f"there is no resource {path!r}", hint=_PATH_HINT)
        selected = graph.closure(nodes[path].last for path in self.request.only if path in nodes)
        # What is disturbed along the way has to be put back.
        while (
            more := {
                (START, move.instance.path)
                for path, moves in self.moves.items()
                for move in moves
                if (START, path) in selected and move.instance.path in nodes
            }
            - selected
        ):
            selected |= graph.closure(more)
        return selected

    async def _preflight(self, plan: Plan) -> list[Diagnostic]:
        dry_run = self.dry_run
        paths = [each.resource for each in plan.changes if each.action != "delete"]
        changing = [
            (dry_run.nodes[p], dry_run.decisions[p]) for p in paths if p in dry_run.decisions
        ]
        early = {*self._deleted_first(plan), *self._deleted_between_batches(changing)}
        found = await preflight(self.session, changing, early)
        return [*found, *check_readers(dry_run, (node for node, _ in changing))]

    def _deleted_first(self, plan: Plan) -> dict[Instance, str]:
        """Each with the path that it makes room for."""
        return {
            move.instance: change.resource
            for change in plan.changes
            for move in self.moves.get(change.resource, ())
            if move.properties is None and change.action != "delete"
        }

    def _deleted_between_batches(self, changing: list[tuple[Node, Decision]]) -> list[Instance]:
        """What a rolling update has replaced is gone before its last batch starts."""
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

    def _verdict(self, found: list[Diagnostic]) -> list[Diagnostic]:
        found = [mask_diagnostic(each, self.session.secrets) for each in dict.fromkeys(found)]
        if self.request.strict:
            found = [replace(each, severity="error") for each in found]
        if any(each.severity == "error" for each in found):
            raise TemplateError(found)
        return found

    def _condemned(self) -> set[str]:
        uids = set()
        for path in self.request.replace:
            if not self.inventory.current(path):
                raise NotFound(f"the stack has no resource {path!r} to replace", hint=_PATH_HINT)
            uids |= {e.uid for e in self.inventory if is_under(e.path, path) and not e.is_scope}
        return uids

    def _stored_bearers(self) -> NameIndex:
        """A first guess, which is right whenever the names have not changed."""
        name_index = {}
        for instance in self.inventory:
            type = self.inventory.type_of(instance)
            name = declared_name(type, instance.properties, instance.region)
            if name and instance.physical_id:
                name_index[name] = (instance.path, type.reference(instance))
        return name_index

    def _failing_outputs(self) -> Iterator[Diagnostic]:
        for name, output in self.dry_run.root.outputs.items():
            if "error" in output:
                yield Diagnostic("warning", f"the output {name!r} fails: {output['error']}")

    def _lapsed_values(self) -> Iterator[Diagnostic]:
        if self.request.reset_inputs:
            return
        frame, detail = self.dry_run.root.frame, self.session.detail
        for name in sorted(frame.defaulted - set(detail.defaulted)):
            before, after = detail.parameters.get(name), frame.parameters.get(name)
            if name in detail.parameters and not same(reveal(before), reveal(after)):
                before = Secret(before) if has_secret(after) else before
                yield Diagnostic(
                    "warning",
                    f"the parameter {name} falls back from {before!r} to its default, {after!r}",
                    suggestion="give it again, or accept the default with --reset-inputs",
                )

    def _collision(self, path: str, claim: Claim, rival: str, held: Claim) -> Diagnostic:
        position = self.dry_run.nodes[path].definition.position
        if is_range(claim):
            message = f"its {claim.kind} {claim.value} overlaps {held.value}, of {rival}"
            return Diagnostic("error", message, position, "give them separate ranges", path)
        what = f"the {claim.kind} {claim.value}" if claim.value else f"the same {claim.kind}"
        message = f"it takes {what}, as does {rival}, and only one can have it"
        return Diagnostic("warning", message, position, resource=path)

    def _dropped(self, edge: Edge[Key]) -> Diagnostic:
        path, needed = edge.node[1], edge.needs[1]
        message = f"it does not wait for {needed}, which comes after it, although {edge.reason}"
        position = self.dry_run.nodes[path].definition.position
        return Diagnostic("warning", message, position, resource=path)

    def _refusal(self, error: Refused, path: str) -> Diagnostic:
        node = self.dry_run.nodes.get(path)
        position = node.definition.position if node else None
        return Diagnostic("error", error.message, position, error.hint, path, refusal=True)


_PATH_HINT = "`stoker resources` lists them. One in a nested stack is written like web/2/port."


def _makes_object(node: Node) -> bool:
    is_external = node.resolved is not None and node.resolved.external_id is not None
    return node.type.service is not None and not is_external
