"""Applies deletion policies to a plan, including policies that the new template sets."""

from collections.abc import Iterator, Mapping, Sequence, Set

from stoker.engine.inventory import Inventory
from stoker.engine.plan.delete_blockers import needed_by_retained
from stoker.engine.plan.dry_run import DryRun
from stoker.engine.retained import link_ends, retained_among
from stoker.engine.tree import START, Key, Node
from stoker.model.diagnostics import Diagnostic
from stoker.model.instance import Instance
from stoker.model.resource import Health, ResourceType
from stoker.model.usage import Use
from stoker.model.values import reveal


class Retention:
    """`to_delete` has the instances that the template no longer has."""

    def __init__(
        self, dry_run: DryRun, to_delete: Sequence[Instance], selected: Set[Key] | None
    ) -> None:
        self._dry_run = dry_run
        replaced = {
            decision.replaces: dry_run.nodes[path].resolved
            for path, decision in dry_run.decisions.items()
            if decision.replaces and decision.health is not Health.MISSING
        }
        self._leaving = [*to_delete, *replaced]
        policies = {
            old.uid: new.deletion_policy
            for old, new in replaced.items()
            if new and old.was_created and old.kind == dry_run.nodes[old.path].type.name
        }
        external = {
            (str(reveal(node.resolved.external_id)), node.type.name)
            for node in dry_run.nodes.values()
            if node.resolved and node.resolved.external_id is not None
            if selected is None or (START, node.path) in selected
        }
        self.kept = retained_among(dry_run.session.inventory, self._leaving)
        """The uids that leave the stack while their objects stay."""
        self.kept |= {uid for uid, policy in policies.items() if policy == "Retain"}
        self.kept |= {
            instance.uid
            for instance in self._leaving
            for id, kind in external
            if instance.physical_id == id
            and (instance.kind == kind or link_ends(dry_run.session.inventory, instance) is None)
        }
        self.backed_up = {uid for uid, name in policies.items() if name == "Snapshot"} - self.kept
        self.replaced = [
            instance
            for instance in replaced
            if selected is None or (START, instance.path) in selected
        ]
        self.to_delete = [
            instance for instance in (*to_delete, *self.replaced) if instance.uid not in self.kept
        ]
        """The instances whose objects the plan deletes."""

    def diagnostics(self, deleted_first: Mapping[Instance, str]) -> Iterator[Diagnostic]:
        """`deleted_first` maps each instance deleted early to the path that it conflicts with."""
        dry_run, inventory = self._dry_run, self._dry_run.session.inventory
        for instance, path in deleted_first.items():
            if (
                instance.uid in self.kept
                and instance.was_created
                and inventory.type_of(instance).service
            ):
                holder = "the old one" if instance.path == path else instance.path
                yield Diagnostic(
                    "error",
                    f"{holder} has to be deleted first to make way for it, but is to be retained",
                    dry_run.nodes[path].definition.position,
                    "to let it go, first apply `deletion_policy: Delete` by itself; "
                    "to rename it, use `stoker state move`",
                    path,
                    refusal=True,
                )
        for node in dry_run.nodes.values():
            if owner := self._owner_taken_from(node):
                yield Diagnostic(
                    "error",
                    f"without external_id the stack would take over the object of {owner.user}",
                    node.definition.position,
                    "put external_id back, or first have that stack retain and remove the resource",
                    node.path,
                    refusal=True,
                )
            elif lapse := _lost_safeguard(node):
                yield Diagnostic("warning", lapse, node.definition.position, resource=node.path)
            asked = node.resolved and node.resolved.deletion_policy == "Snapshot"
            if asked and (node.is_scope or node.type.service) and not _can_back_up(node.type):
                message = f"{node.definition.type} does not support the deletion policy Snapshot"
                position = node.definition.position
                yield Diagnostic("error", message, position, "use Retain or Delete", node.path)

    def _owner_taken_from(self, node: Node) -> Use | None:
        """If the resource loses its `external_id`, the other stack that owns its object."""
        old, new = node.instance, node.resolved
        if old and old.has_external_id and old.physical_id and new and new.external_id is None:
            return self._dry_run.session.other_stacks.owner_of(old.physical_id)
        return None


def check_retained_dependencies(
    inventory: Inventory, to_delete: Sequence[Instance], kept: Set[str], *, refuse: bool
) -> Iterator[Diagnostic]:
    """Reports each retained object that needs an object which is deleted."""
    paths = {instance.uid: instance.path for instance in to_delete}
    by_policy = {
        instance.uid for instance in to_delete if instance.uid in kept and not instance.external
    }
    for uid, holders in needed_by_retained(inventory, to_delete, by_policy, kept).items():
        for holder in holders:
            yield Diagnostic(
                "error" if refuse else "warning",
                f"it is retained, but needs {paths[uid]}, which is not: "
                "the cloud will take it too, or refuse",
                suggestion=f"first apply `deletion_policy: Retain` to {paths[uid]} as well, "
                f"or `deletion_policy: Delete` to {holder.path}",
                resource=holder.path,
                refusal=refuse,
            )


def _lost_safeguard(node: Node) -> str | None:
    """A warning if a safeguard ends. That needs no cloud write, so no change would show it."""
    old, new = node.instance, node.resolved
    if not (old and new) or new.external_id is not None or new.deletion_policy != "Delete":
        return None
    if old.has_external_id:
        return "it is no longer external: the stack takes it over, and may delete it"
    if old.deletion_policy != "Delete":
        return f"its deletion_policy changes from {old.deletion_policy} to Delete"
    return None


def _can_back_up(type: ResourceType) -> bool:
    return type.__class__.back_up is not ResourceType.back_up
