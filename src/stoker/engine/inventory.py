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

SHORTEST_UNIQUE_ID = 32
"""A shorter ID may be a name, which is unique only for one kind of object in one project."""


def plain(type: ResourceType, properties: Properties) -> Properties:
    """The properties as a type receives them: a copy with every key, and no secret marks."""
    return {**dict.fromkeys(type.schema.properties), **reveal(properties)}


def compact(properties: Properties) -> Properties:
    """The properties as they are stored: without the keys that have no value."""
    return {name: value for name, value in properties.items() if value is not None}


@dataclass(slots=True)
class _UnconfirmedWrites:
    """The paths and object IDs that unconfirmed writes of earlier runs may affect."""

    paths: set[str] = field(default_factory=set)
    ids: set[str] = field(default_factory=set)
    named: set[str] = field(default_factory=set)
    named_by_former: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))


class Inventory:
    """The instances by uid, path, scope and object ID. Implements `Peers` on stored values."""

    def __init__(self, instances: Iterable[Instance], catalogue: TypeCatalogue) -> None:
        self._catalogue = catalogue
        self._by_uid: dict[str, Instance] = {}
        self._by_path: dict[str, list[Instance]] = defaultdict(list)
        self._by_scope: dict[str, dict[str, Instance]] = defaultdict(dict)
        self._peers = PeerIndex()
        # Most runs never query peers, so they are indexed on first use.
        self._unindexed: dict[str, Instance] = {}
        self._holders: dict[str, dict[str, Instance]] = defaultdict(dict)
        for instance in instances:
            self.put(instance)
        self._unconfirmed = _UnconfirmedWrites()
        for instance in self._by_uid.values():
            if instance.unconfirmed_at is not None or instance.status is Status.IN_PROGRESS:
                self._index_unconfirmed(instance)

    def __iter__(self) -> Iterator[Instance]:
        """Every instance except the tombstones."""
        return (
            instance for instance in self.with_tombstones() if instance.phase is not Phase.TOMBSTONE
        )

    def __contains__(self, instance: Instance) -> bool:
        return instance.uid in self._by_uid and instance.phase is not Phase.TOMBSTONE

    def with_tombstones(self) -> list[Instance]:
        return list(self._by_uid.values())

    def put(self, instance: Instance) -> None:
        """Add an instance, or index it again after a change."""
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

    def move(self, instance: Instance, path: str) -> None:
        if instance.path in self._unconfirmed.paths:
            self._unconfirmed.paths.add(path)
        self.drop(instance)
        instance.path = path
        self.put(instance)

    def at(self, path: str) -> list[Instance]:
        """The current instance, then the retired ones, newest first."""
        every = reversed(self._by_path.get(path, ()))
        living = [instance for instance in every if instance.phase is not Phase.TOMBSTONE]
        return sorted(living, key=_is_retired) if len(living) > 1 else living

    def current(self, path: str) -> Instance | None:
        for instance in self._by_path.get(path, ()):
            if instance.phase is Phase.CURRENT:
                return instance
        return None

    def created(self) -> list[Instance]:
        """The current instances whose creation was completed."""
        return [
            instance
            for instance in self
            if instance.was_created and instance.phase is Phase.CURRENT
        ]

    def inside(self, scope: str) -> list[Instance]:
        """The current instances directly in a scope."""
        members = self._by_scope.get(scope, {}).values()
        return [instance for instance in members if instance.phase is Phase.CURRENT]

    def living_in(self, scope: str) -> list[Instance]:
        """The current and retired instances directly in a scope."""
        members = self._by_scope.get(scope, {}).values()
        return [instance for instance in members if instance.phase is not Phase.TOMBSTONE]

    def beneath(self, scope: str) -> list[Instance]:
        """The current instances in a scope, at any depth."""
        found = self.inside(scope)
        for instance in found:  # The list grows as it is read.
            if instance.is_scope:
                found += self.inside(instance.path)
        return found

    def owners_of(self, id: str) -> list[Instance]:
        """The instances that have this cloud object as their main object or as a part."""
        holders = self._holders.get(id, {}).values()
        return [holder for holder in holders if holder in self and id in _ids(holder)]

    def having_cloud_objects(self, instances: Iterable[Instance]) -> list[Instance]:
        """Those of the instances that have something which others can use or block."""
        return [
            instance
            for instance in instances
            if instance.physical_id
            and not (instance.is_scope or self.type_of(instance).is_self_contained)
        ]

    def has_object(self, kind: str, id: str) -> bool:
        """Whether the stack has an object with this ID that a lookup of this kind could mean."""
        for owner in self.owners_of(id):
            # The ID of a key pair or a container is its name, which a network may have too.
            may_be_name = reveal(owner.properties.get("name")) == id or (
                owner.external and len(id) < SHORTEST_UNIQUE_ID
            )
            named_as = self.type_of(owner).named_as
            if not may_be_name or (named_as and named_as[0] == kind):
                return True
        return False

    def has_unconfirmed_write(self, instance: Instance) -> bool:
        """Whether a late write may affect the instance.

        The write may be its own, or that of a replaced or related instance. For example, a late
        request to unbind a floating IP undoes any binding made since.
        """
        unconfirmed = self._unconfirmed
        if not unconfirmed.paths:
            return False
        named = self._named_by(instance)
        return (
            instance.path in unconfirmed.paths
            or instance.physical_id in unconfirmed.named
            or not unconfirmed.ids.isdisjoint(named)
            or not unconfirmed.named_by_former[instance.kind].isdisjoint(named)
        )

    def note_unconfirmed_write(self, instance: Instance) -> None:
        """Record that an unanswered write for this instance may still take effect."""
        instance.unconfirmed_at, instance.unconfirmed_for = now(), self._related_ids(instance)

    def _related_ids(self, instance: Instance) -> list[str]:
        remembered = (leaf for leaf in leaves(instance.data) if leaf in self._holders)
        return sorted({*instance.unconfirmed_for, *remembered})

    def _index_unconfirmed(self, instance: Instance) -> None:
        unconfirmed, named = self._unconfirmed, self._named_by(instance)
        unconfirmed.paths.add(instance.path)
        ids = [*_ids(instance), *self._related_ids(instance)]
        unconfirmed.ids.update(ids)
        unconfirmed.named.update(named, ids)
        if instance.phase is not Phase.CURRENT:
            unconfirmed.named_by_former[instance.kind] |= named

    def _named_by(self, instance: Instance) -> set[str]:
        """The IDs of the stack's own objects that appear in the instance's properties."""
        values = leaves([instance.properties, instance.attempted])
        return {value for value in values if value in self._holders}

    def type_of(self, instance: Instance) -> ResourceType:
        if (type := self._catalogue.get(instance.kind)) is None:
            raise StokerError(
                f"{instance.path} is of the type {instance.kind}, which is not installed",
                hint="Install the package that provides it, or use `stoker state forget`.",
            )
        return type

    def peer(self, instance: Instance) -> Peer:
        properties = plain(self.type_of(instance), instance.properties)
        versions = tuple(self.versions(instance)) if instance.attempted else ()
        return Peer(instance.path, instance.kind, self.reference(instance), properties, versions)

    def reference(self, instance: Instance) -> Value:
        return reveal(self.type_of(instance).reference(instance)) if instance.physical_id else None

    def versions(self, instance: Instance) -> list[Properties]:
        """Every set of properties that the instance may have in the cloud, in `plain` form."""
        type = self.type_of(instance)
        return [plain(type, version) for version in (instance.properties, *instance.attempted)]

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


def _is_retired(instance: Instance) -> bool:
    return instance.phase is Phase.RETIRED


def _ids(instance: Instance) -> list[str]:
    ids = [instance.physical_id, *(intent.id for intent in instance.intents.values())]
    return [id for id in ids if id]
