"""All the instances of one root stack, in memory and indexed."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from stoker.engine.peers import PeerIndex
from stoker.model.clock import now
from stoker.model.errors import StokerError
from stoker.model.facts import Peer
from stoker.model.instance import Instance, Phase, Status
from stoker.model.resource import ResourceType, TypeCatalogue
from stoker.model.values import Properties, Value, leaves, reveal


def plain(type: ResourceType, properties: Properties) -> Properties:
    """Properties as a type sees them: a copy with every key, and no secret marks."""
    return {**dict.fromkeys(type.schema.properties), **reveal(properties)}


def compact(properties: Properties) -> Properties:
    """Properties as they are stored."""
    return {name: value for name, value in properties.items() if value is not None}


@dataclass(slots=True)
class _Doubts:
    """What the unanswered writes of earlier runs were about."""

    paths: set[str] = field(default_factory=set)
    ids: set[str] = field(default_factory=set)
    named: set[str] = field(default_factory=set)
    named_by_the_departed: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))


class Inventory:
    """Also implements `Peers`, over the stored values."""

    def __init__(self, instances: Iterable[Instance], catalogue: TypeCatalogue) -> None:
        self._catalogue = catalogue
        self._by_uid: dict[str, Instance] = {}
        self._by_path: dict[str, list[Instance]] = defaultdict(list)
        self._by_scope: dict[str, dict[str, Instance]] = defaultdict(dict)
        self._peers = PeerIndex()
        # Most runs never ask about most peers, so they are indexed only when one does.
        self._unindexed: dict[str, Instance] = {}
        self._holders: dict[str, dict[str, Instance]] = defaultdict(dict)
        for instance in instances:
            self.put(instance)
        self._doubts = _Doubts()
        for instance in self._by_uid.values():
            if instance.unconfirmed_at is not None or instance.status is Status.IN_PROGRESS:
                self._note_doubt(instance)

    def __iter__(self) -> Iterator[Instance]:
        """Every instance but the ghosts."""
        return (each for each in self.with_tombstones() if each.phase is not Phase.TOMBSTONE)

    def __contains__(self, instance: Instance) -> bool:
        return instance.uid in self._by_uid and instance.phase is not Phase.TOMBSTONE

    def with_tombstones(self) -> list[Instance]:
        return list(self._by_uid.values())

    def put(self, instance: Instance) -> None:
        """Add an instance, or take note that it has changed."""
        if instance.uid not in self._by_uid:
            self._by_uid[instance.uid] = instance
            self._by_path[instance.path].append(instance)
            self._by_scope[instance.scope][instance.uid] = instance
        self._unindexed[instance.uid] = instance
        for id in _ids(instance):
            self._holders[id][instance.uid] = instance

    def drop(self, instance: Instance) -> None:
        del self._by_uid[instance.uid]
        del self._by_scope[instance.scope][instance.uid]
        self._by_path[instance.path].remove(instance)
        self._unindexed[instance.uid] = instance

    def at(self, path: str) -> list[Instance]:
        """The current instance, then the retired ones, newest first."""
        living = [each for each in reversed(self._by_path.get(path, ())) if each in self]
        return sorted(living, key=lambda each: each.phase is not Phase.CURRENT)

    def current(self, path: str) -> Instance | None:
        for each in self._by_path.get(path, ()):
            if each.phase is Phase.CURRENT:
                return each
        return None

    def created(self) -> list[Instance]:
        """The current instances whose creation was completed."""
        return [each for each in self if each.was_created and each.phase is Phase.CURRENT]

    def inside(self, scope: str) -> list[Instance]:
        """The current instances directly in a scope."""
        members = self._by_scope.get(scope, {}).values()
        return [each for each in members if each.phase is Phase.CURRENT]

    def owners_of(self, id: str) -> list[Instance]:
        """The instances that this cloud object is, or is a part of."""
        holders = self._holders.get(id, {}).values()
        return [each for each in holders if each in self and id in _ids(each)]

    def has_unconfirmed_write(self, instance: Instance) -> bool:
        """Whether a stray write may hit it: its own, or one of a predecessor or a neighbour.

        A late request to unbind a floating IP, say, undoes the work of whatever has bound it since.
        """
        doubts = self._doubts
        if not doubts.paths:
            return False
        named = self._named_by(instance)
        return (
            instance.path in doubts.paths
            or instance.physical_id in doubts.named
            or not doubts.ids.isdisjoint(named)
            or not doubts.named_by_the_departed[instance.kind].isdisjoint(named)
        )

    def note_unconfirmed_write(self, instance: Instance) -> None:
        """Record that a write of this instance's may still land."""
        instance.unconfirmed_at, instance.unconfirmed_for = now(), self._in_hand(instance)

    def _in_hand(self, instance: Instance) -> list[str]:
        remembered = (each for each in leaves(instance.data) if each in self._holders)
        return sorted({*instance.unconfirmed_for, *remembered})

    def _note_doubt(self, instance: Instance) -> None:
        doubts, named = self._doubts, self._named_by(instance)
        doubts.paths.add(instance.path)
        ids = [*_ids(instance), *self._in_hand(instance)]
        doubts.ids.update(ids)
        doubts.named.update(named, ids)
        if instance.phase is not Phase.CURRENT:
            doubts.named_by_the_departed[instance.kind] |= named

    def _named_by(self, instance: Instance) -> set[str]:
        """The IDs of the stack's own objects that its properties hold."""
        values = leaves([instance.properties, instance.attempted])
        return {each for each in values if each in self._holders}

    def type_of(self, instance: Instance) -> ResourceType:
        if (found := self._catalogue.get(instance.kind)) is None:
            raise StokerError(
                f"{instance.path} is of the type {instance.kind}, which is not installed",
                hint="Install the package that provides it, or use `stoker state forget`.",
            )
        return found

    def peer(self, instance: Instance) -> Peer:
        type = self.type_of(instance)
        reference = reveal(type.reference(instance)) if instance.physical_id else None
        return Peer(instance.path, instance.kind, reference, plain(type, instance.properties))

    def versions(self, instance: Instance) -> list[Properties]:
        """Every set of properties that the cloud may hold for it, as its type would see them."""
        type = self.type_of(instance)
        return [plain(type, each) for each in (instance.properties, *instance.attempted)]

    def get(self, reference: Value) -> Peer | None:
        return self._indexed().get(reference)

    def having(self, kind: str, name: str, value: Value) -> list[Peer]:
        return self._indexed().having(kind, name, value)

    def _indexed(self) -> PeerIndex:
        for uid, instance in self._unindexed.items():
            if instance in self and not instance.is_scope and self._catalogue.get(instance.kind):
                self._peers.put(uid, self.peer(instance))
            else:
                self._peers.drop(uid)
        self._unindexed.clear()
        return self._peers


def _ids(instance: Instance) -> list[str]:
    ids = [instance.physical_id, *(intent.id for intent in instance.intents.values())]
    return [id for id in ids if id]
