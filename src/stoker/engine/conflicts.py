"""Resolves conflicts between a resource and an older instance, such as a shared IP address.

If it can, the older instance gives up the claim by an update in place. That is a hand-over.
Otherwise it is deleted first, along with any dependant that cannot be detached from it. This module
only decides. `apply/applier.py` makes the moves.
"""

from collections import defaultdict
from collections.abc import Container, Hashable, Iterable
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import cached_property
from ipaddress import IPv4Network, IPv6Network, ip_address
from typing import Generic, TypeVar

from stoker.engine.claims import ClaimReader
from stoker.engine.decide import Decision, changed_properties, may_exist
from stoker.engine.inventory import Inventory
from stoker.engine.ordering import is_identity
from stoker.engine.stored_order import StoredOrder
from stoker.model.facts import Claim, Peer
from stoker.model.instance import Instance, Status
from stoker.model.resource import Health
from stoker.model.values import Properties, Unknown, leaves, reveal

T = TypeVar("T")


def is_range(claim: Claim) -> bool:
    return isinstance(claim.value, IPv4Network | IPv6Network)


class ClaimIndex(Generic[T]):
    """Finds the holders of the claims that collide with a given claim."""

    def __init__(self) -> None:
        self._claims: dict[Hashable, list[tuple[Claim, T]]] = defaultdict(list)

    def __bool__(self) -> bool:
        return bool(self._claims)

    def add(self, claim: Claim, holder: T) -> None:
        if (key := self._key(claim)) is not None:
            self._claims[key].append((claim, holder))

    def colliding(self, claim: Claim) -> list[tuple[Claim, T]]:
        candidates = self._claims.get(self._key(claim), [])
        if not isinstance(wanted := claim.value, IPv4Network | IPv6Network):
            return list(candidates)
        return [
            (held, holder)
            for held, holder in candidates
            if isinstance(held.value, type(wanted)) and wanted.overlaps(held.value)
        ]

    @staticmethod
    def _key(claim: Claim) -> Hashable:
        parts = (claim.within, claim.value)
        if any(isinstance(part, Unknown) and not is_identity(part) for part in parts):
            return None
        return claim.kind, claim.within, "range" if is_range(claim) else claim.value


@dataclass(slots=True, eq=False)
class Move:
    """One update or deletion that resolves a conflict."""

    instance: Instance
    before: Properties
    properties: Properties | None
    """The properties to update the instance to. None means that it is deleted."""
    after: list["Move"] = field(default_factory=list)
    """The moves that must come first, such as those of the instance's dependants."""
    is_repair: bool = False
    """The instance has `before` only in the cloud, through a change made by hand."""

    @property
    def changed(self) -> set[str]:
        return changed_properties(self.before, self.properties or {})


class ClaimStrength(IntEnum):
    """How firmly an instance holds its claims."""

    LEAVING = 0
    """The instance gives up any claim, even a shared claim or one that the cloud assigned."""
    CHANGING = 1
    """The instance gives up the claims that its new properties no longer make."""
    FIRM = 2


@dataclass(slots=True)
class HandOverRules:
    """Which instances give up which claims. A plan decides this, and its run follows."""

    reader: ClaimReader = field(default_factory=ClaimReader)
    strengths: dict[str, ClaimStrength] = field(default_factory=dict)
    """By uid, for the instances that the plan keeps. All others are LEAVING."""
    dropped: set[tuple[str, Claim]] = field(default_factory=set)
    """The uid and claim, for each claim that a kept instance has now and will not have."""
    gives_place_to: dict[str, str] = field(default_factory=dict)
    """By uid, the path of the resource that takes an instance's pooled claim."""
    repairs: dict[str, list[Move]] = field(default_factory=dict)
    """By path, the hand-overs of claims that other resources took from it by hand."""

    def yields(self, holder: Instance, held: Claim, claimant: str, *, weak: bool) -> bool:
        """`weak` means that the claim is shared, or that the cloud assigned it."""
        if held.pooled:
            return self.gives_place_to.get(holder.uid) == claimant
        strength = self.strengths.get(holder.uid, ClaimStrength.LEAVING)
        if strength is ClaimStrength.CHANGING:
            return not weak or (holder.uid, held) in self.dropped
        return strength is ClaimStrength.LEAVING


class ConflictResolver:
    """Indexes the claims of the instances that exist when the resolver is created."""

    def __init__(self, inventory: Inventory, rules: HandOverRules) -> None:
        self._inventory = inventory
        self._rules = rules
        self.claims_of: dict[str, set[Claim]] = defaultdict(set)
        """By uid, the claims that an instance's properties make."""
        self._firm_claims: ClaimIndex[Instance] = ClaimIndex()
        self._weak_claims: ClaimIndex[Instance] = ClaimIndex()
        """Claims that are shared, or that the cloud assigned."""
        self.assigned: ClaimIndex[Instance] = ClaimIndex()
        """The claims that the cloud assigned."""
        self.taken_along: dict[str, Instance] = {}
        """By an object's ID, the instance whose deletion also deletes that object."""
        for instance in inventory:
            if instance.is_scope or instance.external or not may_exist(instance):
                continue
            if (type := inventory.type_of(instance)).is_self_contained:
                continue
            for properties in inventory.versions(instance):
                self.taken_along |= dict.fromkeys(type.takes_along(properties), instance)
                for claim in rules.reader.held(type, properties, instance, inventory):
                    self.claims_of[instance.uid].add(claim)
                    (self._weak_claims if claim.shared else self._firm_claims).add(claim, instance)
            for claim in type.assigned_claims(instance.data):
                self._weak_claims.add(claim, instance)
                self.assigned.add(claim, instance)

    def __bool__(self) -> bool:
        return bool(self._firm_claims or self._weak_claims)

    def moves(
        self, path: str, decision: Decision, claims: Iterable[Claim], keeping: Container[str] = ()
    ) -> list[Move]:
        """The moves that free these claims. The uids in `keeping` give up nothing."""
        search = _Search(self._inventory, self._rules.reader, self.taken_along)
        for move in self._rules.repairs.get(path, ()):
            holder = move.instance
            is_done = not changed_properties(reveal(holder.properties), move.properties or {})
            if holder in self._inventory and holder.uid not in keeping and not is_done:
                search.add(replace(move, after=[]))
        # A missing object has only its record left, which is deleted first in any case.
        missing = decision.replaces if decision.health is Health.MISSING else None
        # A pooled claim needs a deletion, after which the same instance needs no hand-over.
        active = (claim for claim in claims if not claim.passive)
        for claim in sorted(active, key=lambda claim: not claim.pooled):
            for index in (self._firm_claims, self._weak_claims):
                for held, holder in index.colliding(claim):
                    if (
                        holder in self._inventory
                        and holder is not decision.instance
                        and holder is not missing
                        and holder.uid not in keeping
                        and self._rules.yields(holder, held, path, weak=index is self._weak_claims)
                    ):
                        search.free(held, holder)
        return search.finish()


class _Search:
    """Collects the moves that free the claims of one resource."""

    def __init__(
        self, inventory: Inventory, reader: ClaimReader, taken_along: Container[str | None]
    ) -> None:
        self._reader = reader
        self.moves: list[Move] = []
        self._taken_along = taken_along
        self._inventory = inventory
        self._latest: dict[str, Move] = {}
        self._deleting: set[str] = set()

    @cached_property
    def _order(self) -> StoredOrder:
        return StoredOrder(self._inventory, list(self._inventory))

    def free(self, claim: Claim, holder: Instance) -> None:
        type = self._inventory.type_of(holder)
        assigned_claims = holder.uid not in self._latest and claim in type.assigned_claims(
            holder.data
        )
        for properties in self._versions(holder):
            if assigned_claims or claim in self._claims(holder, properties):
                in_place = type.can_give_up(holder.data, claim)
                after = type.give_up(properties, claim) if in_place else None
                self._reduce(holder, properties, after)
                return

    def finish(self) -> list[Move]:
        """Order each update after the moves of its dependants, and return all the moves.

        For example, a port is updated after its floating IP. Otherwise the port would bind that
        floating IP again later.
        """
        for move in self.moves if self._deleting else ():
            if move.properties is not None:
                uids = (dependant.uid for dependant in self._order.dependants_of(move.instance))
                move.after += [self._latest[uid] for uid in uids if uid in self._latest]
        return self.moves

    def _claims(self, instance: Instance, properties: Properties) -> list[Claim]:
        type = self._inventory.type_of(instance)
        return self._reader.held(type, properties, instance, self._inventory)

    def _reduce(self, instance: Instance, before: Properties, after: Properties | None) -> None:
        if after is None or not instance.was_created or instance.physical_id in self._taken_along:
            self._delete(instance, before)
        else:
            self.add(Move(instance, before, after))

    def _delete(self, instance: Instance, properties: Properties) -> None:
        self._deleting.add(instance.uid)
        peer, after = self._inventory.peer(instance), []
        ranges = [claim for claim in self._claims(instance, properties) if is_range(claim)]
        for dependant in self._order.dependants_of(instance):
            has_object = not dependant.external and may_exist(dependant)
            unaffected = not has_object or self._is_outside(dependant, ranges, peer)
            if dependant.uid not in self._deleting and not unaffected:
                self._let_go(dependant, peer)
            if move := self._latest.get(dependant.uid):
                after.append(move)
        self.add(Move(instance, properties, None, after))

    def _is_outside(self, dependant: Instance, ranges: list[Claim], other: Peer) -> bool:
        """Whether the dependant's assigned addresses are known to be outside these ranges."""
        held = list(self._inventory.type_of(dependant).assigned_claims(dependant.data))
        unsure = dependant.status is not Status.COMPLETE
        if unsure or not (ranges and held) or other.reference in leaves(dependant.properties):
            return False
        return not any(_lies_in(claim, cidr) for claim in held for cidr in ranges)

    def _let_go(self, dependant: Instance, other: Peer) -> None:
        for properties in self._versions(dependant):
            reduced = self._inventory.type_of(dependant).let_go(properties, other)
            if reduced is None or changed_properties(properties, reduced):
                self._reduce(dependant, properties, reduced)
                return

    def add(self, move: Move) -> None:
        if earlier := self._latest.get(move.instance.uid):
            move.after.append(earlier)
        self._latest[move.instance.uid] = move
        self.moves.append(move)

    def _versions(self, instance: Instance) -> list[Properties]:
        """The sets of properties that the instance may have after the moves so far."""
        if move := self._latest.get(instance.uid):
            return [] if move.properties is None else [move.properties]
        return self._inventory.versions(instance)


def _lies_in(address: Claim, range: Claim) -> bool:
    assert isinstance(range.value, IPv4Network | IPv6Network)
    try:
        return ip_address(str(address.value)) in range.value
    except ValueError:
        return True
