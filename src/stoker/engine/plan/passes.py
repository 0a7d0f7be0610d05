"""Repeats the dry run until its result is stable.

One pass is not always enough. A resource may use the name of a resource that is visited later, or
need an address held by a resource that an earlier visit decided to keep.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from stoker.engine.conflicts import Move
from stoker.engine.decide import DiffOptions
from stoker.engine.identity import ancestors, is_under
from stoker.engine.name_lookup import NameIndex, declared_name
from stoker.engine.plan.dry_run import DryRun
from stoker.engine.plan.hand_overs import HandOverPlanner
from stoker.engine.retained import is_retained
from stoker.engine.session import Session
from stoker.engine.skipping import Skippable
from stoker.engine.tree import START, Key
from stoker.model.errors import NotFound, Refused
from stoker.model.instance import Instance
from stoker.model.resource import Harm
from stoker.model.stack import Source

_MAX_PASSES = 20
PATH_HINT = "`stoker resources` lists them. One in a nested stack is written like web/2/port."


class DryRunPasses:
    """After `run`, the attributes describe the last pass. `only` holds the paths of `--only`."""

    dry_run: DryRun

    def __init__(self, session: Session, source: Source, only: Sequence[str]) -> None:
        self.moves: dict[str, list[Move]] = {}
        """By path, the moves that resolve each resource's conflicts."""
        self.yields_to: dict[str, str] = {}
        """By uid, the path of the resource for which an instance is updated or deleted early."""
        self.hand_overs = HandOverPlanner(session)
        self.taken_along: set[str] = set()
        """The uids that are replaced because the cloud deletes their objects with other objects."""
        self._session = session
        self._inventory = session.inventory
        self._source = source
        self._only = only

    async def run(self, options: DiffOptions, skippable: Skippable | None) -> None:
        """Raises `Refused` if the result never becomes stable."""
        diff_options, to_replace = replace(options), dict(options.to_replace)
        name_index = self._stored_name_index()
        yielded: dict[str, set[str]] = defaultdict(set)
        diff_options.to_replace, diff_options.yielded = to_replace, yielded
        for _ in range(_MAX_PASSES):
            self.dry_run = dry_run = DryRun(
                self._session, self._source, name_index, diff_options, skippable
            )
            await dry_run.run()
            skippable = dry_run.skippable
            if dry_run.skipped and not (skippable and self._is_self_contained()):
                skippable = None
                continue
            used = {
                name: entry for name, entry in name_index.items() if name in dry_run.names.users
            }
            name_index = dry_run.name_index()
            if name_index == used:
                await self.hand_overs.read_subjects(dry_run)
            if (
                name_index != used
                or self._take_along(to_replace)
                or self._resolve_conflicts(to_replace, yielded)
            ):
                continue
            if not (stale := self._stale_members() - diff_options.stale_members):
                self._add_harms_of_hand_overs()
                return
            diff_options.stale_members |= stale
        raise Refused(
            f"The plan was still changing after {_MAX_PASSES} passes, so nothing was done.",
            hint="Apply the change in smaller steps, such as with --only.",
        )

    def selection(self) -> set[Key] | None:
        """The vertices that `--only` selects, with their dependencies. None selects everything."""
        if not self._only:
            return None
        nodes, graph = self.dry_run.nodes, self.dry_run.graph
        for path in self._only:
            if path not in nodes and not self._inventory.at(path):
                raise NotFound(f"there is no resource {path!r}", hint=PATH_HINT)
        selected = graph.closure(nodes[path].last for path in self._only if path in nodes)
        # A resource that is changed to resolve a conflict has to be restored afterwards.
        while (
            more := {
                (START, move.instance.path)
                for path, moves in self.moves.items()
                for move in moves
                if (START, path) in selected and move.instance.path in nodes
            }
            - selected
        ):
            selected |= graph.closure(more)
        return selected

    def removed(self, selected: set[Key] | None) -> list[Instance]:
        """The instances that the template no longer has. Replaced instances are not included."""
        dry_run = self.dry_run
        accounted_for = {node.instance.uid for node in dry_run.nodes.values() if node.instance}
        accounted_for.update(dry_run.skipped)
        for decision in dry_run.decisions.values():
            accounted_for |= {
                instance.uid for instance in (decision.instance, decision.replaces) if instance
            }
        undecided = {
            path
            for path, node in dry_run.nodes.items()
            if (node.inner is None if node.is_scope else path not in dry_run.decisions)
        }
        only = self._only
        return [
            instance
            for instance in self._inventory
            if instance.uid not in accounted_for
            and undecided.isdisjoint([instance.path, *ancestors(instance.path)])
            and (
                not only
                or instance.uid in self.yields_to
                or (START, instance.path) in (selected or ())
                or any(is_under(instance.path, target) for target in only)
            )
        ]

    def _is_self_contained(self) -> bool:
        """Whether the pass found no error, name or deletion that could involve a skipped scope."""
        dry_run, type_of = self.dry_run, self._inventory.type_of
        return not (dry_run.errors or dry_run.names.users) and all(
            type_of(instance).is_self_contained for instance in self.removed(None)
        )

    def _stale_members(self) -> set[str]:
        """The group members that change only because a template inside them has changed."""
        dry_run = self.dry_run
        seemingly_unchanged = {
            path
            for path, node in dry_run.nodes.items()
            if node.is_scope
            and node.instance
            and (group := node.scope.group)
            and node.instance.definition == group.members[node.definition.name].fingerprint
        }
        if not seemingly_unchanged:
            return set()
        changed = [path for path, decision in dry_run.decisions.items() if decision.verb]
        changed += [instance.path for instance in self.removed(None)]
        return seemingly_unchanged & {scope for path in changed for scope in ancestors(path)}

    def _take_along(self, to_replace: dict[str, str]) -> bool:
        """Replace kept instances that the cloud deletes with another. Returns whether any exist."""
        if not (takers := self.hand_overs.resolver.taken_along):
            return False
        selected, decisions = self.selection(), self.dry_run.decisions
        leaving = self.removed(selected) + [
            decision.replaces
            for path, decision in decisions.items()
            if decision.replaces and (selected is None or (START, path) in selected)
        ]
        uids = {instance.uid for instance in leaving if not is_retained(instance)}
        newly_affected = {
            kept.uid: f"the cloud deletes it with {taker.path}, so it is created again"
            for decision in decisions.values()
            if (kept := decision.instance)
            and not kept.external
            and (taker := takers.get(kept.physical_id or ""))
            and taker.uid in uids
        }
        to_replace |= newly_affected
        self.taken_along |= newly_affected.keys()
        return bool(newly_affected)

    def _resolve_conflicts(self, to_replace: dict[str, str], yielded: dict[str, set[str]]) -> bool:
        """Find the moves. Returns whether they affect an instance that this pass left alone."""
        decisions = self.dry_run.decisions
        kept = {decision.instance.uid for decision in decisions.values() if decision.instance}
        self.moves = self.hand_overs.moves(self.dry_run, [] if self._only else self.removed(None))
        newly_affected = False
        for path, moves in self.moves.items():
            for move in moves:
                uid = move.instance.uid
                if move.properties is None or uid in kept:
                    self.yields_to.setdefault(uid, path)
                if uid in kept and move.properties is None:
                    to_replace[uid], newly_affected = (
                        f"it conflicts with {path}, so it is deleted and created again",
                        True,
                    )
                elif uid in kept and not move.changed <= yielded[uid]:
                    yielded[uid] |= move.changed
                    newly_affected = True
        return newly_affected

    def _add_harms_of_hand_overs(self) -> None:
        """A resource that returns to its own properties still loses an address on the way."""
        for move in (move for moves in self.moves.values() for move in moves):
            decision = self.dry_run.decisions.get(move.instance.path)
            if decision and decision.instance is move.instance and move.properties is not None:
                type = self._inventory.type_of(move.instance)
                harms = type.impact(move.before, move.properties, move.changed).harms
                harms = {*decision.impact.harms, *(harms - {Harm.DATA_LOSS})}
                decision.impact = replace(decision.impact, harms=harms)

    def _stored_name_index(self) -> NameIndex:
        """The name index from the state. It is already right if no name has changed."""
        name_index = {}
        for instance in self._inventory:
            type = self._inventory.type_of(instance)
            name = declared_name(type, instance.properties, instance.region)
            if name and instance.physical_id:
                name_index[name] = (instance.path, type.reference(instance))
        return name_index
