"""Orders the repair of resources that took each other's claims through changes made by hand."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from stoker.engine.claims import ClaimReader
from stoker.engine.conflicts import ClaimIndex, ConflictResolver, Move
from stoker.engine.decide import Decision, changed_properties
from stoker.engine.inventory import plain
from stoker.engine.plan.dry_run import DryRun
from stoker.model.facts import Claim
from stoker.model.values import Properties


class TakenByHand:
    """The holder of a claim is repaired first, which frees the claim.

    No order helps if the holder needs a claim back too, as after a swap. It then hands over.
    `wanted` has the claims that the template makes, by path.
    """

    def __init__(
        self,
        dry_run: DryRun,
        wanted: Mapping[str, Sequence[Claim]],
        resolver: ConflictResolver,
        reader: ClaimReader,
    ) -> None:
        self._decisions = dry_run.decisions
        self._inventory = dry_run.session.inventory
        self.order: list[tuple[str, str]] = []
        """Pairs of a claimant's path and a holder's path."""
        self.hand_overs: dict[str, list[Move]] = defaultdict(list)
        """By the claimant's path."""
        taken = self._taken(resolver, reader)
        disputes: dict[str, dict[Claim, str]] = defaultdict(dict)
        for path, claims in wanted.items() if taken else ():
            for claim in (claim for claim in claims if not (claim.passive or claim.pooled)):
                for held, holder in taken.colliding(claim):
                    if holder != path:
                        disputes[holder][held] = path
        claimants = {path for disputed in disputes.values() for path in disputed.values()}
        for holder, disputed in disputes.items():
            move = self._hand_over(holder, list(disputed)) if holder in claimants else None
            for path in dict.fromkeys(disputed.values()):
                if move:
                    self.hand_overs[path].append(move)
                else:
                    self.order.append((path, holder))

    def _taken(self, resolver: ConflictResolver, reader: ClaimReader) -> ClaimIndex[str]:
        """The path of each resource, by the claims that only its object makes."""
        taken: ClaimIndex[str] = ClaimIndex()
        for path, decision in self._decisions.items():
            if (kept := decision.instance) and (live := _live_values(decision)):
                type = self._inventory.type_of(kept)
                properties = plain(type, kept.properties | live)
                for claim in reader.held(type, properties, kept, self._inventory):
                    if claim not in resolver.claims_of[kept.uid]:
                        taken.add(claim, path)
        return taken

    def _hand_over(self, path: str, claims: Sequence[Claim]) -> Move | None:
        """The update that frees the claims, and that leaves the other properties as stored."""
        decision = self._decisions[path]
        assert decision.instance
        type = self._inventory.type_of(decision.instance)
        stored = plain(type, decision.instance.properties)
        reduced = live = stored | _live_values(decision)
        for claim in claims:
            if (further := type.give_up(reduced, claim)) is None:
                return None
            reduced = further
        names = changed_properties(live, reduced)
        before, after = (stored | {n: side[n] for n in names} for side in (live, reduced))
        return Move(decision.instance, before, after, is_repair=True)


def _live_values(decision: Decision) -> Properties:
    return {
        difference.property: difference.actual
        for difference in decision.differences
        if not (difference.partial or difference.missing) and difference.actual is not None
    }
