"""Works out how to free what a resource needs when an older one still has it.

The holder gives it up by an update in place, which is a hand-over. If it cannot, it is deleted
first, and so is any dependant that cannot let go of it. This module only decides.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from ipaddress import IPv4Network, IPv6Network
from typing import Generic, TypeVar

from stoker.engine.decide import changed_properties
from stoker.engine.inventory import Inventory, plain
from stoker.engine.ordering import is_identity
from stoker.engine.stored_order import StoredOrder
from stoker.model.facts import Claim, Peers
from stoker.model.instance import Instance
from stoker.model.resource import ResourceType
from stoker.model.values import Properties, Unknown

T = TypeVar("T")


def is_range(claim: Claim) -> bool:
    return isinstance(claim.value, IPv4Network | IPv6Network)


def claims_of(type: ResourceType, path: str, properties: Properties, peers: Peers) -> list[Claim]:
    claims = type.claims(properties, peers)
    return [replace(each, value=path) if each.successor_only else each for each in claims]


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

    @property
    def changed(self) -> set[str]:
        return changed_properties(self.before, self.properties or {})


class Room:
    """Knows the claims of the instances that existed when it was made."""

    def __init__(self, inventory: Inventory) -> None:
        self._inventory = inventory
        self._held: ClaimIndex[Instance] = ClaimIndex()
        for instance in inventory:
            if not instance.is_scope and not instance.external and _may_exist(instance):
                for claim in self._claims(instance, self._stored(instance)):
                    self._held.add(claim, instance)

    def __bool__(self) -> bool:
        return bool(self._held)

    def moves(self, claims: Iterable[Claim], keeps_claim: Callable[[Instance], bool]) -> list[Move]:
        """What frees these claims, in order. Holders that `keeps_claim` are left alone."""
        search = _Search(self)
        for claim in claims:
            for held, holder in self._held.colliding(claim):
                if holder in self._inventory and not keeps_claim(holder):
                    search.free(held, holder)
        return search.moves

    def _stored(self, instance: Instance) -> Properties:
        return plain(self._inventory.type_of(instance), instance.properties)

    def _claims(self, instance: Instance, properties: Properties) -> list[Claim]:
        type = self._inventory.type_of(instance)
        return claims_of(type, instance.path, properties, self._inventory)


class _Search:
    def __init__(self, room: Room) -> None:
        self.moves: list[Move] = []
        self._room = room
        self._inventory = room._inventory
        self._latest: dict[str, Move] = {}
        self._clearing: set[str] = set()

    @cached_property
    def _dependants(self) -> dict[str, dict[str, Instance]]:
        return StoredOrder(self._inventory, list(self._inventory)).dependants()

    def free(self, claim: Claim, holder: Instance) -> None:
        before = self._properties(holder)
        if before is None:
            return
        if claim not in self._room._claims(holder, before):
            return
        type = self._inventory.type_of(holder)
        reduced = type.give_up(before, claim) if holder.born else None
        if reduced is None:
            self._delete(holder, before)
        else:
            self._add(Move(holder, before, reduced))

    def _delete(self, instance: Instance, properties: Properties) -> None:
        self._clearing.add(instance.uid)
        peer, after = self._inventory.peer(instance), []
        for dependant in self._dependants.get(instance.uid, {}).values():
            before = self._properties(dependant)
            if (
                before is not None
                and dependant.uid not in self._clearing
                and not dependant.external
            ):
                reduced = self._inventory.type_of(dependant).let_go(before, peer)
                lets_go = reduced is not None and changed_properties(before, reduced)
                if reduced is None or (lets_go and not dependant.born):
                    self._delete(dependant, before)
                elif lets_go:
                    self._add(Move(dependant, before, reduced))
            if move := self._latest.get(dependant.uid):
                after.append(move)
        self._add(Move(instance, properties, None, after))

    def _add(self, move: Move) -> None:
        if earlier := self._latest.get(move.instance.uid):
            move.after.append(earlier)
        self._latest[move.instance.uid] = move
        self.moves.append(move)

    def _properties(self, instance: Instance) -> Properties | None:
        """As the moves so far leave them."""
        move = self._latest.get(instance.uid)
        return move.properties if move else self._room._stored(instance)


def _may_exist(instance: Instance) -> bool:
    return bool(instance.physical_id) or any(
        each.id or each.unanswered for each in instance.intents.values()
    )
