"""Decides which instances give up which claims, from the result of one dry run."""

from collections.abc import Iterator, Mapping, Sequence

from stoker.engine.conflicts import (
    ClaimIndex,
    ClaimStrength,
    ConflictResolver,
    HandOverRules,
    Move,
    is_range,
)
from stoker.engine.context import InstanceContext
from stoker.engine.decide import changed_properties
from stoker.engine.inventory import plain
from stoker.engine.plan.dry_run import DryRun
from stoker.engine.plan.preflight import planned_context
from stoker.engine.plan.taken_by_hand import TakenByHand
from stoker.engine.retained import retained_among
from stoker.engine.session import Session
from stoker.model.diagnostics import Diagnostic
from stoker.model.facts import Claim
from stoker.model.instance import Instance


class HandOverPlanner:
    """After `moves`, the attributes describe that dry run."""

    def __init__(self, session: Session) -> None:
        self.rules = HandOverRules()
        self.collisions: list[Diagnostic] = []
        """For each claim that two resources of the template both make."""
        self.repairs_first: list[tuple[str, str]] = []
        """Pairs of paths. The second resource has the first one's claim, until it is repaired."""
        self.resolver = ConflictResolver(session.inventory, self.rules)
        self._claims: dict[str, list[Claim]] = {}
        self._session = session
        self._inventory = session.inventory

    async def read_subjects(self, dry_run: DryRun) -> None:
        """Only an update that changes something can have conflicts, so no other plan reads."""
        session, decisions = self._session, dry_run.decisions
        stored = [instance for instance in self._inventory if not instance.is_scope]
        if not stored or not any(decision.verb for decision in decisions.values()):
            return
        wanted = [
            planned_context(session, dry_run.nodes[path], decision)
            for path, decision in decisions.items()
            if decision.verb and not dry_run.participants[path].external
        ]
        unchanged = {
            decision.instance.uid
            for decision in decisions.values()
            if decision.instance and not decision.verb
        }
        unchanged.update(dry_run.skipped)
        holders = [
            InstanceContext(session, instance)
            for instance in stored
            if instance.uid not in unchanged and not instance.external
        ]
        if await self.rules.reader.read_subjects([*wanted, *holders]):
            self.resolver = ConflictResolver(self._inventory, self.rules)

    def moves(self, dry_run: DryRun, removed: Sequence[Instance]) -> dict[str, list[Move]]:
        """By path, the moves that resolve each changing resource's conflicts."""
        decisions, reader = dry_run.decisions, self.rules.reader
        claims = self._claims = {
            path: reader.held(
                participant.type,
                participant.peer.properties,
                decisions[path].instance,
                dry_run.peers,
            )
            for path, participant in dry_run.participants.items()
            if path in decisions
            and not (participant.external or participant.type.is_self_contained)
        }
        self._set_strengths(dry_run, claims)
        self._assign_places(dry_run, claims, removed)
        taken = TakenByHand(dry_run, claims, self.resolver, reader)
        self.rules.repairs, self.repairs_first = taken.hand_overs, taken.order
        moves = {}
        for path, decision in decisions.items():
            if decision.verb and path in claims:
                participant = dry_run.participants[path]
                to_free = reader.to_free(
                    participant.type, participant.peer.properties, decision, dry_run.peers
                )
                moves[path] = self.resolver.moves(path, decision, [*claims[path], *to_free])
        return moves

    def kept_by_others(
        self, dry_run: DryRun, moves: Mapping[str, Sequence[Move]]
    ) -> Iterator[tuple[str, Claim, Instance]]:
        """Each new claim that the cloud assigned to an instance which does not give it up."""
        moving = {move.instance.uid for listed in moves.values() for move in listed}
        for path in moves:
            for claim in (claim for claim in self._claims[path] if not claim.shared):
                holders = self.resolver.assigned.colliding(claim)
                # A server also records its ports' addresses, so one holder may speak for another.
                if holders and not any(
                    holder.path == path
                    or holder.uid in moving
                    or held in self.resolver.claims_of[holder.uid]
                    or self.rules.yields(holder, held, path, weak=True)
                    for held, holder in holders
                ):
                    yield path, claim, holders[0][1]

    def _set_strengths(self, dry_run: DryRun, claims: dict[str, list[Claim]]) -> None:
        """A kept instance gives up nothing if it does not change, or if its claims collide."""
        decisions = dry_run.decisions
        wanted: ClaimIndex[str] = ClaimIndex()
        firm = {path for path, decision in decisions.items() if decision.verb is None}
        self.collisions = []
        for path, held in claims.items():
            for claim in (claim for claim in held if not claim.shared):
                for rivals_claim, rival in wanted.colliding(claim):
                    if rival != path and (decisions[path].verb or decisions[rival].verb):
                        firm |= {path, rival}
                        self.collisions.append(
                            _collision(dry_run, path, claim, rival, rivals_claim)
                        )
                        break
                wanted.add(claim, path)
        self.rules.strengths = {
            decision.instance.uid: ClaimStrength.FIRM if path in firm else ClaimStrength.CHANGING
            for path, decision in decisions.items()
            if decision.instance
        } | dict.fromkeys(dry_run.skipped, ClaimStrength.FIRM)
        self.rules.dropped = {
            (kept.uid, claim)
            for path, future in claims.items()
            if (kept := decisions[path].instance) and path not in firm
            for claim in self._at_stake(kept, decisions[path].changed).difference(future)
        }

    def _at_stake(self, kept: Instance, changed: set[str]) -> set[Claim]:
        """Its own claims, and the assigned claims that its changed properties govern."""
        type, claims = self._inventory.type_of(kept), set(self.resolver.claims_of[kept.uid])
        for claim in type.assigned_claims(kept.data):
            before = plain(type, kept.properties)
            after = type.give_up(before, claim)
            governing = {type.address_property, *changed_properties(before, after or before)}
            if after is not None and not changed.isdisjoint(governing):
                claims.add(claim)
        return claims

    def _assign_places(
        self, dry_run: DryRun, claims: dict[str, list[Claim]], removed: Sequence[Instance]
    ) -> None:
        """Give each new resource the pooled claim of its predecessor, or of a removed instance.

        A retained instance keeps its place, because the pool may have room after all.
        """
        places = self.rules.gives_place_to = {}
        wanted = [
            (path, claim)
            for path, held in claims.items()
            for claim in held
            if claim.pooled and dry_run.decisions[path].must_create
        ]
        if not wanted:
            return
        leaving = [each for each in self._inventory if each.uid not in self.rules.strengths]
        free = {instance.uid for instance in leaving} - retained_among(self._inventory, leaving)
        unreplaced = [instance for instance in removed if instance.path not in dry_run.decisions]
        for path, claim in wanted:
            candidates = [
                instance
                for instance in (*self._inventory.at(path), *unreplaced)
                if instance.uid in free
                and instance.uid not in places
                and claim in self.resolver.claims_of[instance.uid]
            ]
            resolved = dry_run.nodes[path].resolved
            assert resolved
            if predecessors := [instance for instance in candidates if instance.path == path]:
                if resolved.deletion_policy != "Retain":
                    places |= {instance.uid: path for instance in predecessors}
            elif candidates:
                places[candidates[0].uid] = path


def _collision(dry_run: DryRun, path: str, claim: Claim, rival: str, held: Claim) -> Diagnostic:
    position = dry_run.nodes[path].definition.position
    if is_range(claim):
        message = f"its {claim.kind} {claim.value} overlaps {held.value}, of {rival}"
        return Diagnostic("error", message, position, "give them separate ranges", path)
    what = f"the {claim.kind} {claim.value}" if claim.value else f"the same {claim.kind}"
    message = f"it takes {what}, as does {rival}, and only one can have it"
    return Diagnostic("warning", message, position, resource=path)
