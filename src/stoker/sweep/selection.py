"""One look at the cloud, and the selection applied to it."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

from stoker.cloud.stack_marks import GLANCE
from stoker.model.clock import now
from stoker.model.cloud import Cloud
from stoker.model.errors import CloudError, Refused
from stoker.model.sweep import Selection
from stoker.resources.nova.api import VOLUMES_HELD
from stoker.sweep import deleters, named_objects
from stoker.sweep.ages import date_by_contents
from stoker.sweep.children import add_lodgers
from stoker.sweep.deletion_plan import NAMED, DeletionPlan, Obstacle, decide, named_blockers
from stoker.sweep.graph import DependencyGraph
from stoker.sweep.inventory import take_survey
from stoker.sweep.kinds import KINDS, Item
from stoker.sweep.owners import (
    HEAT,
    HEAT_STACK,
    MARKED_STACK,
    Owner,
    Owners,
    heat_stacks,
    marked_stacks,
)
from stoker.sweep.relations import weave
from stoker.sweep.selectors import Selector

SERVICES = (*dict.fromkeys(kind.collection.service for kind in KINDS.values()), HEAT)


@dataclass(slots=True)
class Scan:
    decision: DeletionPlan
    owners: Owners
    stacks: list[Owner] = field(default_factory=list)
    """Those to delete first. The decision counts on that."""


class Scanner:
    def __init__(
        self,
        cloud: Cloud,
        selection: Selection,
        selector: Selector,
        stoker_stacks: Callable[[], list[Owner]],
    ) -> None:
        for service in set(selection.skip_services) - set(SERVICES):
            hint = f"Choose from: {', '.join(SERVICES)}."
            raise Refused(f"A sweep uses no service of the type {service!r}.", hint=hint)
        self.unread: dict[str, str] = {}
        self.notes = list(selector.notes)
        self._cloud = cloud
        self._selection = selection
        self._selector = selector
        self._stoker_stacks = stoker_stacks
        self._newest = now() - selection.older_than if selection.older_than else None
        # A stack takes objects of any kind with it, and those too may be kept.
        self._kinds = self._available(KINDS if selection.stacks else selector.kinds())
        self._reads_heat = HEAT not in selection.skip_services and bool(cloud.endpoint(HEAT))
        self._orphans: dict[tuple[str, str], str] = {}

    def _available(self, names: Iterable[str]) -> list[str]:
        available = []
        for name in names:
            service = KINDS[name].collection.service
            if service in self._selection.skip_services:
                self._note(f"The {service} service is left out, as asked.")
            elif self._cloud.endpoint(service):
                available.append(name)
            elif KINDS[name].swept:
                self._note(f"The catalog has no {service} service, so it is skipped.")
        return available

    def _note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    async def look(self, given_up: Mapping[tuple[str, str], str], *, stacks: bool) -> Scan:
        """`given_up` says why each item that is not to be tried again failed."""
        selector = self._selector
        survey = await take_survey(
            self._cloud, self._kinds, unread=self.unread, container_marks=selector.reads_metadata
        )
        web = weave(survey, selector.borrowed_tags())
        chosen = selector.choose(web)
        for (kind, id), why in self._orphans.items():
            if orphan := survey.get(kind, id):
                chosen.setdefault(orphan, why)
        # Stacks are read after the objects, so that they know of any that they have just made.
        owners = await self._owners() if chosen or stacks or self._selection.keep else Owners()
        doomed = self._doomed_stacks(web, chosen, owners) if stacks else []
        if chosen:
            await add_lodgers(self._cloud, web, owners, but_for=selector.acts_for)
        if self._newest is not None:
            in_doomed = (each for each in survey.everything() if owners.of(each) in doomed)
            selected = dict.fromkeys([*chosen, *in_doomed])
            await date_by_contents(self._cloud, survey, selected, self._newest)
        self.unread |= survey.unread
        while True:
            decision = self._decide(web, chosen, owners, doomed, given_up)
            needed = {owners.of(each) for each in decision.spared}
            if needed.isdisjoint(doomed):
                return Scan(decision, owners, doomed)
            doomed = [each for each in doomed if each not in needed]

    def remember(self, decision: DeletionPlan, deleted: set[Item]) -> None:
        """Once a server is gone, nothing shows that a volume was to go with it."""
        for volume in decision.web.survey.of("volume"):
            if decision.web.makers.get(volume) in deleted:
                self._orphans[volume.key] = decision.why[volume]

    def check(self, judgement: Scan) -> None:
        decision, owners, cloud = judgement.decision, judgement.owners, self._cloud
        named_objects.check_kept(self._selection.keep, decision.web.survey, owners)
        going = [self._selector.acts_for, *(each.id for each in judgement.stacks)]
        self.notes += named_objects.check_blockers(
            self._selection.remove_blockers, decision, owners, going
        )
        if not (decision.why or judgement.stacks or self.unread):
            place = f"the project {cloud.project_name} and region {cloud.region}"
            self.notes.append(f"Nothing in {place} is selected.")

    async def _owners(self) -> Owners:
        in_heat = []
        if self._reads_heat and HEAT_STACK not in self.unread:
            try:
                in_heat = await heat_stacks(self._cloud)
            except CloudError as error:
                self.unread[HEAT_STACK] = error.message
        marked = []
        if GLANCE not in self._selection.skip_services and MARKED_STACK not in self.unread:
            try:
                marked = await marked_stacks(self._cloud)
            except CloudError as error:
                self.unread[MARKED_STACK] = error.message
        return Owners([*self._stoker_stacks(), *in_heat, *marked])

    def _doomed_stacks(
        self, web: DependencyGraph, chosen: Mapping[Item, str], owners: Owners
    ) -> list[Owner]:
        """Newest first, as a later stack may build on an earlier one."""
        if self._selection.keep and web.survey.unread:
            return []  # Any of them may have something that is to be kept.
        touched = set(map(owners.of, web.with_followers(chosen)))
        doomed = [
            each
            for each in owners.stacks
            # Without its state, a stack can go only as a part of the whole project.
            if (self._selector.whole_project or (each in touched and not each.mark))
            and not self._too_new(each.created)
            and {each.name, each.id}.isdisjoint(self._selection.keep)
        ]
        return sorted(doomed, key=lambda each: -(each.created or 0))

    def _decide(
        self,
        web: DependencyGraph,
        chosen: Mapping[Item, str],
        owners: Owners,
        doomed: list[Owner],
        given_up: Mapping[tuple[str, str], str],
    ) -> DeletionPlan:
        chosen = dict(chosen)
        for item in web.survey.everything() if doomed else ():
            owner = owners.of(item)
            if owner and owner in doomed and not owner.mark and web.is_own(item):
                chosen[item] = f"in {owner}, which is deleted first"

        kept = named_objects.kept_by(self._selection.keep, web.survey)

        def spare(item: Item) -> str | None:
            if item.is_link:
                return None
            if (owner := owners.of(item)) and owner not in doomed:
                return f"it belongs to {owner}"
            has_an_age = item.kind in KINDS or item.created is not None
            return self._too_new(item.created) if has_an_age and chosen.get(item) != NAMED else None

        def obstacle(item: Item) -> Obstacle | None:
            if item.key in given_up:
                return Obstacle(given_up[item.key])
            if HEAT_STACK in self.unread and chosen.get(item, NAMED) != NAMED:
                return Obstacle(f"it may be in a Heat stack (to go on: --skip-service {HEAT})")
            if MARKED_STACK in self.unread and chosen.get(item, NAMED) != NAMED:
                return Obstacle(f"it may be in {MARKED_STACK} (to go on: --skip-service {GLANCE})")
            if "volume" in self.unread and _takes_volumes_along(item):
                return Obstacle("volumes would go with it, and those could not be listed")
            return deleters.needs_an_operator(self._cloud, item)

        # Unlike what is spared, these keep nothing that they need: they block it.
        left = {
            item: chosen.pop(item)
            for item, why in list(chosen.items())
            if not (item.is_swept or why == NAMED or owners.of(item) or item in kept or spare(item))
        }
        decision = decide(web, chosen, spare, obstacle, kept)
        if named := named_blockers(web, decision.stuck, self._selection.remove_blockers):
            chosen = named | chosen
            decision = decide(web, chosen, spare, obstacle, kept)
        for item in (each for each in left if each not in chosen):
            decision.why[item] = left[item]
            decision.spared[item] = f"a sweep leaves this kind: {item.as_blocker().command}"
        return decision

    def _too_new(self, created: float | None) -> str | None:
        if self._newest is None or (created is not None and created <= self._newest):
            return None
        return "the cloud does not say how old it is" if created is None else "it is too new"


def _takes_volumes_along(item: Item) -> bool:
    volumes = item.body.get(VOLUMES_HELD, ()) if item.kind == "server" else ()
    return any(each.get("delete_on_termination") for each in volumes)
