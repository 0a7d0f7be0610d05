"""Finds the attributes that a plan changes indirectly, through a change to another resource.

A server's addresses come from its ports, and a network lists the subnets that name it. A schema
declares the first kind in `derived_from`, and the second kind in `linked_by`.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from stoker.engine.decide import Decision
from stoker.engine.graph import Graph
from stoker.engine.identifiers import identifiers
from stoker.engine.tree import Key, Node, Readable
from stoker.model.instance import Instance
from stoker.model.values import Properties, is_known, leaves


class DerivedAttributes:
    """Collects one dry run's changes as they are decided."""

    def __init__(self, graph: Graph[Key]) -> None:
        self.outdated: dict[Instance, set[str]] = defaultdict(set)
        """The cache keys of the attributes that the run must read again."""
        self._graph = graph
        self._changing: dict[str, list[tuple[Key, str, Callable[[str], bool]]]] = defaultdict(list)
        """By physical ID: the vertex, the kind, and a test for the attributes that change."""
        self._links: dict[tuple[str, str], list[Key | None]] = defaultdict(list)
        """By `Kind.property` and its value, the vertices that add or remove such a link."""
        self._earlier: dict[Key, set[Key]] = {}

    def note_change(self, node: Node, decision: Decision) -> None:
        old = decision.replaces or decision.instance
        before, after = old.properties if old else {}, node.properties or {}
        if old and old.physical_id and (node.is_altered or decision.replaces):
            is_altered = node.is_altered or (lambda name: True)
            self._changing[old.physical_id].append((node.first, old.kind, is_altered))
        is_relinked = not is_known(after) or identifiers(before) != identifiers(after)
        if decision.verb != "update" or is_relinked:
            for properties in (before, after):
                self._note_links(node.type.name, properties, node.first)

    def note_deletions(self, instances: Iterable[Instance]) -> None:
        """Deletions come last, so only the root stack's outputs see their effect."""
        for instance in instances:
            self._note_links(instance.kind, instance.properties, None)

    def will_change(self, node: Readable, name: str, key: str, reader: Key | None) -> bool:
        """`reader` is None for the root stack's outputs, which are read after every change."""
        if not (self._changing or self._links):
            return False
        for cause in self._causes(node, name):
            # An attribute that is not volatile has one cached value for all its readers.
            if reader is None or name == key or cause in self._before(reader):
                assert node.instance
                self.outdated[node.instance].add(key)
                return True
        return False

    def _note_links(self, kind: str, properties: Properties, key: Key | None) -> None:
        for name, value in properties.items():
            for target in leaves(value) if value else ():
                if isinstance(target, str):
                    self._links[f"{kind}.{name}", target].append(key)

    def _causes(self, node: Readable, name: str) -> Iterator[Key | None]:
        attribute, instance = node.type.schema.attributes.get(name), node.instance
        if not (attribute and instance and instance.physical_id):
            return
        ids = {instance.physical_id}
        if attribute.derived_from:
            ids |= identifiers([node.properties, instance.attributes])
        for id in ids:
            for link in attribute.linked_by:
                yield from self._links.get((link, id), ())
            for key, kind, is_altered in self._changing.get(id, ()):
                sources = (source.rpartition(".") for source in attribute.derived_from)
                if any(source == kind and is_altered(field) for source, _, field in sources):
                    yield key

    def _before(self, reader: Key) -> set[Key]:
        if reader not in self._earlier:
            self._earlier[reader] = self._graph.closure([reader]) - {reader}
        return self._earlier[reader]
