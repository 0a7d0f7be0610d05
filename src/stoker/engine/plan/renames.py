"""Finds deletions and creations that look like one renamed resource, group or nested stack."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence

from stoker.engine.decide import changed_properties
from stoker.engine.identity import ancestors
from stoker.engine.inventory import Inventory
from stoker.engine.tree import Node
from stoker.model.instance import Instance, Phase
from stoker.model.values import is_known, reveal

_MAX_PAIRS = 100_000


def likely_renames(
    deleted: Iterable[Instance], created: Iterable[Node], inventory: Inventory
) -> list[tuple[str, str]]:
    """Pairs of an old and a new path. A renamed scope stands for everything inside it."""
    old = {
        instance.path: instance
        for instance in deleted
        if instance.was_created and instance.phase is Phase.CURRENT
    }
    new = {node.path: node for node in created}
    renames: list[tuple[str, str]] = []

    def match(instances: list[Instance], alike: Callable[[Instance, Node], bool]) -> None:
        moved_from, moved_to = {path for path, _ in renames}, {path for _, path in renames}
        renames.extend(
            _unique_pairs(
                [instance for instance in instances if moved_from.isdisjoint(_and_above(instance))],
                [node for node in new.values() if moved_to.isdisjoint(_and_above(node))],
                alike,
            )
        )

    def has_same_contents(scope: Instance, node: Node) -> bool:
        """The sizes of two groups may differ, so only the names that both have are compared."""
        members = node.inner.nodes if node.inner else {}
        shared = [
            (instance, members[instance.name])
            for instance in inventory.inside(scope.path)
            if instance.name in members
        ]
        if not shared:
            return bool(node.inner and node.inner.group) and _has_same_properties(scope, node)
        return all(
            instance.kind == member.type.name
            and (has_same_contents if instance.is_scope else _has_same_properties)(instance, member)
            for instance, member in shared
        )

    objects = [i for i in old.values() if not i.is_scope and inventory.type_of(i).service]
    scopes = {path for instance in objects for path in ancestors(instance.path) if path in old}
    for depth in sorted({path.count("/") for path in scopes}):
        match([old[path] for path in sorted(scopes) if path.count("/") == depth], has_same_contents)
    match(objects, _has_same_properties)
    return renames


def _and_above(resource: Instance | Node) -> list[str]:
    return [resource.path, *ancestors(resource.path)]


def _unique_pairs(
    old: Sequence[Instance], new: Iterable[Node], alike: Callable[[Instance, Node], bool]
) -> list[tuple[str, str]]:
    """The pairs that match each other, and no other resource."""
    by_kind: dict[str, list[Node]] = defaultdict(list)
    for node in new:
        by_kind[node.type.name].append(node)
    if sum(len(by_kind[instance.kind]) for instance in old) > _MAX_PAIRS:
        return []
    pairs = []
    for instance in old:
        matches = [node for node in by_kind[instance.kind] if alike(instance, node)]
        if len(matches) > 1:
            matches = [node for node in matches if node.definition.name == instance.name]
        if len(matches) == 1:
            pairs.append((instance.path, matches[0].path))
    match_counts = Counter(new_path for _, new_path in pairs)
    return [pair for pair in pairs if match_counts[pair[1]] == 1]


def _has_same_properties(instance: Instance, node: Node) -> bool:
    before, after = reveal(instance.properties), reveal(node.properties or {})
    return all(not is_known(after.get(name)) for name in changed_properties(before, after))
