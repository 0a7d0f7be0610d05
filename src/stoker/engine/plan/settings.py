"""Adds changes of deletion and update policies, hooks, restrictions and ownership to a plan."""

from collections.abc import Iterator, Set

from stoker.engine.plan.dry_run import DryRun
from stoker.engine.plan.shown_values import value_change
from stoker.engine.tree import Key, Node
from stoker.model.errors import TemplateError
from stoker.model.instance import Instance
from stoker.model.masking import marked_id
from stoker.model.plan import Change, PropertyChange
from stoker.model.values import Value, reveal, same
from stoker.template import Frame, open_root

_DEFAULT_POLICY = "Delete"


def with_settings(
    changes: list[Change], dry_run: DryRun, selected: Set[Key] | None
) -> list[Change]:
    """Set `settings` on each change, and add a change for resources that differ in nothing else."""
    by_path = {change.resource: change for change in changes if change.action != "delete"}
    earlier, state_only = _earlier_root(dry_run), []
    for path, node in dry_run.nodes.items():
        if node.resolved is None or (selected is not None and node.first not in selected):
            continue
        old, change = dry_run.session.inventory.current(path), by_path.get(path)
        if change and change.action == "create":
            old = None
        settings = list(_differences(node, old, earlier, dry_run.root.frame))
        if change:
            change.settings = settings
        elif old and settings:
            change = Change(path, node.definition.type, "update", settings=settings)
            change.physical_id, change.position = marked_id(old), str(node.definition.position)
            change.state_only = True
            state_only.append(change)
    return [*state_only, *changes]


def _differences(
    node: Node, old: Instance | None, earlier: Frame | None, root: Frame
) -> Iterator[PropertyChange]:
    assert node.resolved
    policy, external_id = node.resolved.deletion_policy, node.resolved.external_id
    sides: dict[str, tuple[Value, Value]] = {
        "deletion_policy": (old.deletion_policy if old else _DEFAULT_POLICY, policy),
        "hooks": (sorted(old.hooks) if old else [], sorted(node.definition.hooks)),
        "restricted_actions": (
            earlier.restricted_actions(node.path) if old and earlier else [],
            root.restricted_actions(node.path),
        ),
    }
    if old and old.has_external_id != (external_id is not None):
        sides["external_id"] = (marked_id(old) if old.has_external_id else None, external_id)
    if node.update_policy is not None and (old is None or old.update_policy is not None):
        sides["update_policy"] = (old.update_policy if old else {}, node.update_policy)
    for name, (before, after) in sides.items():
        if not same(reveal(before), reveal(after)):
            yield value_change(name, before if old else None, after)


def _earlier_root(dry_run: DryRun) -> Frame | None:
    """Instances do not store restrictions, so those come from the last run's environments."""
    session, root = dry_run.session, dry_run.root
    earlier = session.detail.source
    if earlier is None or not earlier.environments:
        return None
    if earlier == dry_run.source:
        return root.frame
    try:
        return open_root(earlier, session.catalogue, root.identity, lambda warning: None)
    except TemplateError:
        return None
