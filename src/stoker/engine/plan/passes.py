"""Repeats the dry run until its result is stable.

One pass is not always enough. A resource may use the name of a resource that is visited later, or
need an address held by a resource that an earlier visit decided to keep.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from stoker.engine.conflicts import ClaimIndex, ClaimStrength, ConflictResolver, Move, is_range
from stoker.engine.decide import Decision, DiffOptions
from stoker.engine.identity import ancestors, is_under
from stoker.engine.name_lookup import NameIndex, declared_name
from stoker.engine.plan.dry_run import DryRun
from stoker.engine.retained import is_retained
from stoker.engine.session import Session
from stoker.engine.tree import START, Key
from stoker.model.diagnostics import Diagnostic
from stoker.model.errors import NotFound, Refused
from stoker.model.facts import Claim
from stoker.model.instance import Instance
from stoker.model.stack import Source

_MAX_PASSES = 20
PATH_HINT = "`stoker resources` lists them. One in a nested stack is written like web/2/port."


class DryRunPasses:
    """After `run`, the attributes describe the last pass. `only` holds the paths of `--only`."""

    dry_run: DryRun

    def __init__(self, session: Session, source: Source, only: Sequence[str]) -> None:
        self.moves: dict[str, list[Move]] = {}
        """By path, the moves that resolve each resource's conflicts."""
        self.disturbers: dict[str, str] = {}
        """By uid, the path of the resource for which an instance is updated or deleted early."""
        self.claim_strengths: dict[str, ClaimStrength] = {}
        self.collisions: list[Diagnostic] = []
        self.taken_along: set[str] = set()
        """The uids that are replaced because the cloud deletes their objects with other objects."""
        self._session = session
        self._inventory = session.inventory
        self._source = source
        self._only = only
        self._resolver = ConflictResolver(session.inventory)

    async def run(self, options: DiffOptions) -> None:
        """Raises `Refused` if the result never becomes stable."""
        diff_options, to_replace = replace(options), dict(options.to_replace)
        name_index = self._stored_bearers()
        disturbed: dict[str, set[str]] = defaultdict(set)
        diff_options.to_replace, diff_options.disturbed = to_replace, disturbed
        for _ in range(_MAX_PASSES):
            self.dry_run = dry_run = DryRun(self._session, self._source, name_index, diff_options)
            await dry_run.run()
            used = {name: each for name, each in name_index.items() if name in dry_run.names.users}
            name_index = dry_run.name_index()
            if (
                name_index != used
                or self._take_along(to_replace)
                or self._make_room(to_replace, disturbed)
            ):
                continue
            if not (stale := self._stale_members() - diff_options.stale_members):
                return
            diff_options.stale_members |= stale
        raise Refused(
            f"The plan was still changing after {_MAX_PASSES} passes, so nothing was done.",
            hint="Apply the change in smaller steps, such as with --only.",
        )

    def selection(self) -> set[Key] | None:
        if not self._only:
            return None
        nodes, graph = self.dry_run.nodes, self.dry_run.graph
        for path in self._only:
            if path not in nodes and not self._inventory.at(path):
                raise NotFound(f"there is no resource {path!r}", hint=PATH_HINT)
        selected = graph.closure(nodes[path].last for path in self._only if path in nodes)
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

    def removed(self, selected: set[Key] | None) -> list[Instance]:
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
        only = self._only
        return [
            each
            for each in self._inventory
            if each.uid not in spoken_for
            and undecided.isdisjoint([each.path, *ancestors(each.path)])
            and (
                not only
                or each.uid in self.disturbers
                or (START, each.path) in (selected or ())
                or any(is_under(each.path, target) for target in only)
            )
        ]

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
        changed += [each.path for each in self.removed(None)]
        return seemingly_unchanged & {scope for path in changed for scope in ancestors(path)}

    def _take_along(self, to_replace: dict[str, str]) -> bool:
        """Returns whether the sketch keeps an instance that goes with one which it does not."""
        if not self._resolver.taken_along:
            return False
        selected, decisions = self.selection(), self.dry_run.decisions
        leaving = self.removed(selected) + [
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
            and (taker := self._resolver.taken_along.get(kept.physical_id or ""))
            and taker.uid in uids
        }
        to_replace |= news
        self.taken_along |= news.keys()
        return bool(news)

    def _make_room(self, to_replace: dict[str, str], disturbed: dict[str, set[str]]) -> bool:
        """Returns whether that disturbs an instance which the sketch took to be safe."""
        decisions = self.dry_run.decisions
        kept = {each.instance.uid for each in decisions.values() if each.instance}
        claims = self._claims()
        self.moves, news = {}, False
        for path, decision in decisions.items():
            if not (decision.verb and path in claims):
                continue
            self.moves[path] = self._resolver.moves(claims[path], partial(self._tenure, decision))
            for move in self.moves[path]:
                uid = move.instance.uid
                if move.properties is None or uid in kept:
                    self.disturbers.setdefault(uid, path)
                if uid in kept and move.properties is None:
                    to_replace[uid], news = f"it is in the way of {path}, and is made again", True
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

    def _stored_bearers(self) -> NameIndex:
        """A first guess, which is right whenever the names have not changed."""
        name_index = {}
        for instance in self._inventory:
            type = self._inventory.type_of(instance)
            name = declared_name(type, instance.properties, instance.region)
            if name and instance.physical_id:
                name_index[name] = (instance.path, type.reference(instance))
        return name_index

    def _collision(self, path: str, claim: Claim, rival: str, held: Claim) -> Diagnostic:
        position = self.dry_run.nodes[path].definition.position
        if is_range(claim):
            message = f"its {claim.kind} {claim.value} overlaps {held.value}, of {rival}"
            return Diagnostic("error", message, position, "give them separate ranges", path)
        what = f"the {claim.kind} {claim.value}" if claim.value else f"the same {claim.kind}"
        message = f"it takes {what}, as does {rival}, and only one can have it"
        return Diagnostic("warning", message, position, resource=path)
