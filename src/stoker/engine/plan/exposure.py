"""The openings that a change adds to a resource, or widens."""

from stoker.engine.decide import Decision
from stoker.engine.inventory import plain
from stoker.engine.tree import Node
from stoker.model.instance import Instance
from stoker.model.opening import Opening
from stoker.model.resource import ResourceType
from stoker.model.scrub import scrub, secret_texts


def new_exposure(node: Node, decision: Decision, old: Instance | None) -> list[str]:
    """Each is described in words that are safe to show."""
    type, properties = node.type, node.properties or {}
    if node.resolved and node.resolved.external_id:
        return []
    after = list(type.openings(plain(type, properties)))
    if not after:
        return []
    is_comparable = old and old.was_created and old.kind == type.name
    before = _in_cloud(type, old, decision) if old and is_comparable else []
    added = (new for new in after if not any(earlier.covers(new) for earlier in before))
    secrets = secret_texts([properties])
    return list(dict.fromkeys(scrub(opening.description, secrets) for opening in added))


def _in_cloud(type: ResourceType, old: Instance, decision: Decision) -> list[Opening]:
    """The stored openings, except those that were closed by hand and that a repair opens again."""
    stored = plain(type, old.properties)
    found = list(type.openings(stored))
    for difference in decision.differences:
        expected, actual = (
            list(type.openings(stored | {difference.property: value}))
            for value in (difference.expected, difference.actual)
        )
        found = [opening for opening in found if opening in actual or opening not in expected]
    return found
