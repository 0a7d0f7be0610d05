"""What the user names with `--keep` and `--remove-blocker`. A mistake must cost no object."""

from collections.abc import Collection, Iterator, Sequence

from stoker.model.errors import Refused
from stoker.sweep.deletion_plan import NAMED, DeletionPlan
from stoker.sweep.inventory import ProjectInventory
from stoker.sweep.kinds import KINDS, Item
from stoker.sweep.owners import Owners


def kept_by(words: Sequence[str], survey: ProjectInventory) -> dict[Item, str]:
    return {
        item: f"kept by --keep {word}"
        for word in words
        for item in survey.everything()
        if not item.is_link and (_names_a_kind(word, item.kind) or _is_called(item, word))
    }


def check_kept(words: Sequence[str], survey: ProjectInventory, owners: Owners) -> None:
    items, stacks = survey.everything(), {n for each in owners.stacks for n in (each.name, each.id)}
    unread = f" These could not be listed: {', '.join(survey.unread)}." if survey.unread else ""
    for word in words:
        is_known = word in stacks or _names_a_kind(word, *KINDS)
        if not is_known and not any(_is_called(each, word) for each in items):
            raise Refused(
                f"--keep {word!r} is not the ID or name of anything listed, nor a kind.{unread}",
                hint=f"The kinds are: {', '.join(KINDS)}.",
            )


def check_blockers(
    ids: Sequence[str], decision: DeletionPlan, owners: Owners, going: Collection[str | None]
) -> Iterator[str]:
    """Yields a note for each that is not there. `going` are the IDs of the stacks that go."""
    web = decision.web
    named = {each.as_blocker().id: each for each, why in decision.chosen.items() if why == NAMED}
    taken_along = {
        id for each in web.with_followers(dict.fromkeys(named.values(), "")) for id in each.ids
    }
    for id in dict.fromkeys([*ids, *named]):
        # To remove a port is also to take it off its server.
        touched = [named[id], *web.holders[named[id]]] if id in named else []
        links = [each for each in touched if each.is_link and each in decision.chosen]
        for owner in (owners.of_id(id), *(owners.behind(web, each) for each in links)):
            if owner and owner.id not in going:
                raise Refused(
                    f"{id} belongs to {owner}, so it will not be touched.",
                    hint="Change or delete that stack.",
                )
        if id in named or id in taken_along:
            continue
        if any(id in each.ids for each in web.survey.everything()):
            raise Refused(
                f"{id} blocks nothing that is selected, so it will not be removed.",
                hint="--dry-run shows the blockers.",
            )
        yield f"There is no blocker {id}. It may have been removed already."


def _names_a_kind(word: str, *kinds: str) -> bool:
    spoken = word.lower().replace("-", " ").replace("_", " ").removesuffix("s")
    return spoken in map(str.lower, kinds)


def _is_called(item: Item, word: str) -> bool:
    return bool(word) and (word == item.name or word in item.ids)
