"""An index of a stack's resources, through which a type follows references."""

from collections import defaultdict
from collections.abc import Hashable, Iterable

from stoker.model.facts import Peer
from stoker.model.values import Value, leaves


def owns_reference(peer: Peer) -> bool:
    """False for a link that uses the ID of an object that it links, as an attachment does."""
    return peer.reference not in leaves([peer.properties, *peer.versions])


class PeerIndex:
    """Implements `Peers`. The key of `put` distinguishes peers that have the same path."""

    def __init__(self, peers: Iterable[Peer] = ()) -> None:
        self._peers: dict[str, Peer] = {}
        self._by_reference: dict[Hashable, dict[str, Peer]] = defaultdict(dict)
        self._by_property: dict[str, dict[str, dict[Hashable, dict[str, Peer]]]] = {}
        for peer in peers:
            self.put(peer.path, peer)

    def put(self, key: str, peer: Peer) -> None:
        self.drop(key)
        self._peers[key] = peer
        for bucket in self._buckets(peer):
            bucket[key] = peer

    def drop(self, key: str) -> None:
        if peer := self._peers.pop(key, None):
            for bucket in self._buckets(peer):
                del bucket[key]

    def get(self, reference: Value) -> Peer | None:
        if reference is None or not isinstance(reference, Hashable):
            return None
        peers = list(self._by_reference.get(reference, {}).values())
        if len(peers) > 1:
            peers.sort(key=owns_reference)
        return peers[-1] if peers else None

    def having(self, kind: str, name: str, value: Value) -> list[Peer]:
        indexes = self._by_property.setdefault(kind, {})
        if name not in indexes:
            indexes[name] = defaultdict(dict)
            for key, peer in self._peers.items():
                if peer.kind == kind:
                    indexes[name][_hashable(peer.properties.get(name))][key] = peer
        return list(indexes[name].get(_hashable(value), {}).values())

    def _buckets(self, peer: Peer) -> Iterable[dict[str, Peer]]:
        yield self._by_reference[_hashable(peer.reference)]
        for name, index in self._by_property.get(peer.kind, {}).items():
            yield index[_hashable(peer.properties.get(name))]


def _hashable(value: Value) -> Hashable:
    return value if isinstance(value, Hashable) else repr(value)
