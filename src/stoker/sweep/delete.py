"""Turns a deletion plan into the objects that the engine deletes."""

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import partial

from stoker.engine.apply.stackless import StacklessObject
from stoker.sweep import deleters
from stoker.sweep.deletion_plan import DeletionPlan
from stoker.sweep.kinds import Item


def labels(items: Iterable[Item]) -> dict[Item, str]:
    """A unique label for each item in the progress output. A slash would mean a nested stack."""
    plain = {item: str(item).replace("/", "\N{DIVISION SLASH}") for item in items}
    uses = Counter(plain.values())
    return {
        item: text if uses[text] == 1 else f"{text} {item.id.replace('/', ' ')}"
        for item, text in plain.items()
    }


def objects_to_delete(
    plan: DeletionPlan, label_of: Mapping[Item, str]
) -> dict[str, StacklessObject]:
    return {
        label_of[item]: StacklessObject(
            item.kind,
            item.id,
            partial(deleters.remove, item=item, plan=plan),
            after=[label_of[earlier] for earlier in needs],
            lock=item.body.get("lock"),
        )
        for item, needs in plan.order.needs.items()
    }
