"""Works out how to free what a resource needs when an older one still has it.

The holder gives it up by an update in place, which is a hand-over. If it cannot, it is deleted
first, and so is any dependant that cannot let go of it. This module only decides.
"""

from collections import defaultdict
from collections.abc import Callable, Container, Hashable, Iterable
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from ipaddress import IPv4Network, IPv6Network, ip_address
from typing import Generic, TypeVar

from stoker.engine.decide import changed_properties
from stoker.engine.inventory import Inventory
from stoker.engine.ordering import is_identity
from stoker.engine.stored_order import StoredOrder
from stoker.model.facts import Claim, Peer
from stoker.model.instance import Instance, Status
from stoker.model.values import Properties, Unknown, leaves

T = TypeVar("T")


def is_range(claim: Claim) -> bool:
    return isinstance(claim.value, IPv4Network | IPv6Network)


class ClaimIndex(Generic[T]):
    def __init__(self) -> None:
        self._claims: dict[Hashable, list[tuple[Claim, T]]] = defaultdict(list)

    def __bool__(self) -> bool:
        return bool(self._claims)

    def add(self, claim: Claim, holder: T) -> None:
        if (key := self._key(claim)) is not None:
            self._claims[key].append((claim, holder))

    def colliding(self, claim: Claim) -> list[tuple[Claim, T]]:
        found = self._claims.get(self._key(claim), [])
        if not isinstance(wanted := claim.value, IPv4Network | IPv6Network):
            return list(found)
        return [
            (held, holder)
            for held, holder in found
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
    instance: Instance
    before: Properties
    properties: Properties | None
    """What to update it to. None means delete it."""
    after: list["Move"] = field(default_factory=list)
    """The moves of what leans on it."""

    @property
    def changed(self) -> set[str]:
        return changed_properties(self.before, self.properties or {})


class ClaimStrength(IntEnum):
    """How firmly an instance holds what it has."""

    LEAVING = 0
    """It gives up anything, even what it was given by chance."""
    CHANGING = 1
    """It gives up what it no longer asks for."""
    FIRM = 2


class ConflictResolver:
    """Knows the claims of the instances that existed when it was made."""

    def __init__(self, inventory: Inventory) -> None:
        self._inventory = inventory
        self._held: ClaimIndex[Instance] = ClaimIndex()
        self._loose: ClaimIndex[Instance] = ClaimIndex()
        """What is shared, or was acquired by chance. Only one that is leaving gives that up."""
        self.taken_along: dict[str, Instance] = {}
        """By physical ID, the instance that each object would be deleted with."""
        for instance in inventory:
            if instance.is_scope or instance.external or not _may_exist(instance):
                continue
            type = inventory.type_of(instance)
            for properties in inventory.versions(instance):
                self.taken_along |= dict.fromkeys(type.takes_along(properties), instance)
                for claim in type.claims(properties, inventory):
                    (self._loose if claim.shared else self._held).add(claim, instance)
            for claim in type.assigned_claims(instance.data):
                self._loose.add(claim, instance)

    def __bool__(self) -> bool:
        return bool(self._held or self._loose)

    def moves(
        self, claims: Iterable[Claim], tenure: Callable[[Instance], ClaimStrength]
    ) -> list[Move]:
        """What frees these claims."""
        search = _Search(self._inventory, self.taken_along)
        for claim in claims:
            for index, weakest in (
                (self._held, ClaimStrength.CHANGING),
                (self._loose, ClaimStrength.LEAVING),
            ):
                for held, holder in index.colliding(claim):
                    if holder in self._inventory and tenure(holder) <= weakest:
                        search.free(held, holder)
        return search.finish()


class _Search:
    def __init__(self, inventory: Inventory, taken_along: Container[str | None]) -> None:
        self.moves: list[Move] = []
        self._taken_along = taken_along
        self._inventory = inventory
        self._latest: dict[str, Move] = {}
        self._clearing: set[str] = set()

    @cached_property
    def _dependants(self) -> dict[str, dict[str, Instance]]:
        return StoredOrder(self._inventory, list(self._inventory)).dependants()

    def free(self, claim: Claim, holder: Instance) -> None:
        type = self._inventory.type_of(holder)
        assigned_claims = holder.uid not in self._latest and claim in type.assigned_claims(
            holder.data
        )
        for properties in self._versions(holder):
            if assigned_claims or claim in type.claims(properties, self._inventory):
                self._reduce(holder, properties, type.give_up(properties, claim))
                return

    def finish(self) -> list[Move]:
        """A port lets go only after its floating IP has, or it would bind that one again later."""
        for move in self.moves if self._clearing else ():
            if move.properties is not None:
                leaning = self._dependants.get(move.instance.uid, {})
                move.after += [self._latest[uid] for uid in leaning if uid in self._latest]
        return self.moves

    def _reduce(self, instance: Instance, before: Properties, after: Properties | None) -> None:
        if after is None or not instance.was_created or instance.physical_id in self._taken_along:
            self._delete(instance, before)
        else:
            self._add(Move(instance, before, after))

    def _delete(self, instance: Instance, properties: Properties) -> None:
        self._clearing.add(instance.uid)
        peer, after = self._inventory.peer(instance), []
        claims = self._inventory.type_of(instance).claims(properties, self._inventory)
        ranges = [claim for claim in claims if is_range(claim)]
        for dependant in self._dependants.get(instance.uid, {}).values():
            spared = dependant.external or self._is_outside(dependant, ranges, peer)
            if dependant.uid not in self._clearing and not spared:
                self._let_go(dependant, peer)
            if move := self._latest.get(dependant.uid):
                after.append(move)
        self._add(Move(instance, properties, None, after))

    def _is_outside(self, dependant: Instance, ranges: list[Claim], other: Peer) -> bool:
        """Whether it might have had an address in these ranges, but is known not to."""
        held = list(self._inventory.type_of(dependant).assigned_claims(dependant.data))
        unsure = dependant.status is not Status.COMPLETE
        if unsure or not (ranges and held) or other.reference in leaves(dependant.properties):
            return False
        return not any(_lies_in(claim, each) for claim in held for each in ranges)

    def _let_go(self, dependant: Instance, other: Peer) -> None:
        for properties in self._versions(dependant):
            reduced = self._inventory.type_of(dependant).let_go(properties, other)
            if reduced is None or changed_properties(properties, reduced):
                self._reduce(dependant, properties, reduced)
                return

    def _add(self, move: Move) -> None:
        if earlier := self._latest.get(move.instance.uid):
            move.after.append(earlier)
        self._latest[move.instance.uid] = move
        self.moves.append(move)

    def _versions(self, instance: Instance) -> list[Properties]:
        """The properties that it may have, after the moves so far."""
        if move := self._latest.get(instance.uid):
            return [] if move.properties is None else [move.properties]
        return self._inventory.versions(instance)


def _lies_in(address: Claim, range: Claim) -> bool:
    assert isinstance(range.value, IPv4Network | IPv6Network)
    try:
        return ip_address(str(address.value)) in range.value
    except ValueError:
        return True


def _may_exist(instance: Instance) -> bool:
    return bool(instance.physical_id) or any(
        each.id or each.unanswered for each in instance.intents.values()
    )
