"""Finds the stack's own objects that will still block a deletion when the run reaches it."""

from collections.abc import Sequence
from functools import cached_property

from stoker.engine.identifiers import identifiers
from stoker.engine.plan.dry_run import DryRun
from stoker.model.errors import Blocker
from stoker.model.instance import Instance


class Unaffected:
    """A blocker counts only if no other change of the plan could free it.

    Changes are related through the IDs and addresses in their properties, so this errs on the side
    of letting the run try. `leaving` has the instances that are removed or replaced.
    """

    def __init__(self, dry_run: DryRun, leaving: Sequence[Instance]) -> None:
        self._dry_run = dry_run
        self._leaving = leaving
        self._inventory = dry_run.session.inventory

    def holders(self, blocked: Instance, blockers: Sequence[Blocker]) -> list[str]:
        """The paths of the unchanged resources whose objects are among these blockers."""
        owners = {
            owner for blocker in blockers for owner in self._inventory.owners_of(blocker.id)
        } - {blocked}
        if not owners or not all(map(self._is_unchanged, owners)):
            return []
        others = [each for each in (*self._leaving, *self._updated) if each is not blocked]
        changing = {each.physical_id for each in others}
        mentioned = identifiers([each.properties for each in others]) | self._wanted
        if not identifiers(blocked.properties).isdisjoint(changing | self._wanted):
            return []
        return sorted(
            owner.path
            for owner in owners
            if mentioned.isdisjoint(identifiers([owner.physical_id, owner.data]))
            and changing.isdisjoint(identifiers(owner.properties))
        )

    def _is_unchanged(self, instance: Instance) -> bool:
        decision = self._dry_run.decisions.get(instance.path)
        return decision is not None and decision.instance is instance and not decision.verb

    @cached_property
    def _updated(self) -> list[Instance]:
        decisions = self._dry_run.decisions.values()
        return [decision.instance for decision in decisions if decision.instance and decision.verb]

    @cached_property
    def _wanted(self) -> set[str]:
        """The identifiers in the new properties of the resources that change."""
        dry_run = self._dry_run
        paths = (path for path, decision in dry_run.decisions.items() if decision.verb)
        return identifiers([dry_run.nodes[path].properties for path in paths])
