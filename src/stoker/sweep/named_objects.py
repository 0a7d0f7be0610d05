"""Checks the values of `--keep` and `--remove-blocker`, so that a typo deletes nothing."""

from collections.abc import Collection, Iterator, Sequence

from stoker.model.errors import Refused
from stoker.sweep.deletion_plan import NAMED, DeletionPlan
from stoker.sweep.inventory import ProjectInventory
from stoker.sweep.kinds import KINDS, Item
from stoker.sweep.owners import OwnerIndex


def kept_by(words: Sequence[str], inventory: ProjectInventory) -> dict[Item, str]:
    return {
        item: f"kept by --keep {word}"
        for word in words
        for item in inventory.everything()
        if not item.is_link and (_names_a_kind(word, item.kind) or _has_name_or_id(item, word))
    }


def check_kept(words: Sequence[str], inventory: ProjectInventory, owners: OwnerIndex) -> None:
    items, stacks = (
        inventory.everything(),
        {n for stack in owners.stacks for n in (stack.name, stack.id)},
    )
    unread = (
        f" These could not be listed: {', '.join(inventory.unread)}." if inventory.unread else ""
    )
    for word in words:
        is_known = word in stacks or _names_a_kind(word, *KINDS)
        if not is_known and not any(_has_name_or_id(item, word) for item in items):
            raise Refused(
                f"--keep {word!r} is not the ID or name of anything listed, nor a kind.{unread}",
                hint=f"The kinds are: {', '.join(KINDS)}.",
            )


def check_blockers(
    ids: Sequence[str], plan: DeletionPlan, owners: OwnerIndex, to_delete: Collection[str | None]
) -> Iterator[str]:
    """Yields a note for each missing blocker. `to_delete` has the IDs of the stacks to delete."""
    graph = plan.graph
    named = {item.as_blocker().id: item for item, why in plan.selected.items() if why == NAMED}
    with_named = {
        id for item in graph.with_dependents(dict.fromkeys(named.values(), "")) for id in item.ids
    }
    for id in dict.fromkeys([*ids, *named]):
        # Removing a port also detaches it from its server.
        touched = [named[id], *graph.holders[named[id]]] if id in named else []
        links = [item for item in touched if item.is_link and item in plan.selected]
        for owner in (owners.of_id(id), *(owners.of_item_or_parent(graph, link) for link in links)):
            if owner and owner.id not in to_delete:
                raise Refused(
                    f"{id} belongs to {owner}, so it will not be touched.",
                    hint="Change or delete that stack.",
                )
        if id in named or id in with_named:
            continue
        if any(id in item.ids for item in graph.inventory.everything()):
            raise Refused(
                f"{id} blocks nothing that is selected, so it will not be removed.",
                hint="--dry-run shows the blockers.",
            )
        yield f"There is no blocker {id}. It may have been removed already."


def _names_a_kind(word: str, *kinds: str) -> bool:
    normalised = word.lower().replace("-", " ").replace("_", " ").removesuffix("s")
    return normalised in map(str.lower, kinds)


def _has_name_or_id(item: Item, word: str) -> bool:
    return bool(word) and (word == item.name or word in item.ids)
