"""One look at the cloud, and the selection applied to it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from stoker.model.clock import now
from stoker.model.cloud import Cloud
from stoker.model.errors import CloudError, Refused
from stoker.model.sweep import Selection
from stoker.sweep import removal
from stoker.sweep.deciding import NAMED, Decision, Obstacle, decide, named_blockers
from stoker.sweep.kinds import KINDS, Item
from stoker.sweep.owners import HEAT, HEAT_STACK, Owner, Owners, heat_stacks
from stoker.sweep.relations import weave
from stoker.sweep.selectors import Selector
from stoker.sweep.survey import take_survey
from stoker.sweep.web import Web

SERVICES = (*dict.fromkeys(kind.collection.service for kind in KINDS.values()), HEAT)


@dataclass(slots=True)
class Judgement:
    decision: Decision
    owners: Owners
    stacks: list[Owner] = field(default_factory=list)
    """Those to delete first. The decision counts on that."""


class Judge:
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
        self.notes: list[str] = []
        self._cloud = cloud
        self._selection = selection
        self._selector = selector
        self._stoker_stacks = stoker_stacks
        self._newest = now() - selection.older_than if selection.older_than else None
        services = (KINDS[name].collection.service for name in selector.kinds())
        self._services = set(filter(self._is_available, dict.fromkeys(services)))
        self._reads_heat = HEAT not in selection.skip_services and bool(cloud.endpoint(HEAT))
        self._orphans: dict[tuple[str, str], str] = {}

    def _is_available(self, service: str) -> bool:
        if service in self._selection.skip_services:
            self.notes.append(f"The {service} service is left out, as asked.")
        elif not self._cloud.endpoint(service):
            self.notes.append(f"The catalog has no {service} service, so it is skipped.")
        else:
            return True
        return False

    async def look(self, given_up: Mapping[tuple[str, str], str], *, stacks: bool) -> Judgement:
        """`given_up` says why each item that is not to be tried again failed."""
        selector = self._selector
        kinds = [
            name for name in selector.kinds() if KINDS[name].collection.service in self._services
        ]
        survey = await take_survey(
            self._cloud, kinds, unread=self.unread, container_marks=selector.reads_metadata
        )
        self.unread |= survey.unread
        web = weave(survey, selector.borrowed_tags())
        chosen = selector.choose(web)
        for (kind, id), why in self._orphans.items():
            if orphan := survey.get(kind, id):
                chosen.setdefault(orphan, why)
        # Stacks are read after the objects, so that they know of any that they have just made.
        owners = await self._owners() if chosen or stacks else Owners()
        doomed = self._doomed_stacks(web, chosen, owners) if stacks else []
        while True:
            decision = self._decide(web, chosen, owners, doomed, given_up)
            needed = {owners.of(each) for each in decision.spared}
            if needed.isdisjoint(doomed):
                return Judgement(decision, owners, doomed)
            doomed = [each for each in doomed if each not in needed]

    def remember(self, decision: Decision, deleted: set[Item]) -> None:
        """Once a server is gone, nothing shows that a volume was to go with it."""
        for volume in decision.web.survey.of("volume"):
            if decision.web.makers.get(volume) in deleted:
                self._orphans[volume.key] = decision.why[volume]

    def check(self, judgement: Judgement) -> None:
        """A mistyped name must not cost the object that it was meant to keep."""
        decision = judgement.decision
        items = decision.web.survey.everything()
        unread = f" These could not be listed: {', '.join(self.unread)}." if self.unread else ""
        for word in self._selection.keep:
            if not _names_a_kind(word, *KINDS) and not any(_is_called(e, word) for e in items):
                raise Refused(
                    f"--keep {word!r} is not the ID or name of anything listed, nor a kind."
                    + unread,
                    hint=f"The kinds are: {', '.join(KINDS)}.",
                )
        named = {item.as_blocker().id for item, why in decision.chosen.items() if why == NAMED}
        for id in self._selection.remove_blockers:
            if (owner := judgement.owners.of_id(id)) and owner not in judgement.stacks:
                raise Refused(
                    f"{id} belongs to {owner}, so it will not be touched.",
                    hint="Change or delete that stack.",
                )
            if id not in named and any(id in each.ids for each in items):
                raise Refused(
                    f"{id} blocks nothing that is selected, so it will not be removed.",
                    hint="--dry-run shows the blockers.",
                )
            if id not in named:
                self.notes.append(f"There is no blocker {id}. It may have been removed already.")

    async def _owners(self) -> Owners:
        in_heat = []
        if self._reads_heat and HEAT_STACK not in self.unread:
            try:
                in_heat = await heat_stacks(self._cloud)
            except CloudError as error:
                self.unread[HEAT_STACK] = error.message
        return Owners([*self._stoker_stacks(), *in_heat])

    def _doomed_stacks(self, web: Web, chosen: Mapping[Item, str], owners: Owners) -> list[Owner]:
        """Newest first, as a later stack may build on an earlier one."""
        touched = set(map(owners.of, web.with_followers(chosen)))
        doomed = [
            each
            for each in owners.stacks
            if (self._selector.whole_project or each in touched) and not self._too_new(each.created)
        ]
        return sorted(doomed, key=lambda each: -(each.created or 0))

    def _decide(
        self,
        web: Web,
        chosen: Mapping[Item, str],
        owners: Owners,
        doomed: list[Owner],
        given_up: Mapping[tuple[str, str], str],
    ) -> Decision:
        chosen = dict(chosen)
        for item in web.survey.everything() if doomed else ():
            if (owner := owners.of(item)) in doomed and web.is_own(item):
                chosen[item] = f"in {owner}, which is deleted first"

        kept = {
            item: f"kept by --keep {word}"
            for word in self._selection.keep
            for item in web.survey.everything()
            if not item.is_link and (_names_a_kind(word, item.kind) or _is_called(item, word))
        }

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
            return removal.needs_an_operator(self._cloud, item)

        decision = decide(web, chosen, spare, obstacle, kept)
        if named := named_blockers(web, decision.stuck, self._selection.remove_blockers):
            chosen = named | chosen
            decision = decide(web, chosen, spare, obstacle, kept)
        return decision

    def _too_new(self, created: float | None) -> str | None:
        if self._newest is None or (created is not None and created <= self._newest):
            return None
        return "the cloud does not say how old it is" if created is None else "it is too new"


def _names_a_kind(word: str, *kinds: str) -> bool:
    spoken = word.lower().replace("-", " ").replace("_", " ").removesuffix("s")
    return spoken in map(str.lower, kinds)


def _is_called(item: Item, word: str) -> bool:
    return bool(word) and (word == item.name or word in item.ids)
