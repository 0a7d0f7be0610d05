"""Turns a decision into ordinary instances, and has the engine delete them with no state."""

import asyncio
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NoReturn

from stoker.engine.apply.cleanup import delete_instances
from stoker.engine.apply.operation import run_operation
from stoker.engine.identity import new_id
from stoker.engine.session import Session
from stoker.model.cloud import Cloud
from stoker.model.documents import DocumentStore
from stoker.model.errors import Busy, Gone, InUse, Unsure
from stoker.model.facts import Peers
from stoker.model.instance import Action, Instance
from stoker.model.progress import Failure, Observer
from stoker.model.resource import Context, GuestUrls, ResourceType
from stoker.model.schema import Schema
from stoker.model.stack import Message, Stack, StackDetail
from stoker.model.stack_writer import JournalEntry
from stoker.model.values import Properties
from stoker.sweep import deleters
from stoker.sweep.deletion_plan import DeletionPlan
from stoker.sweep.kinds import BINDING, Item

_TYPE = "Stoker::Swept"


@dataclass(slots=True)
class Walk:
    """An item that is in none of these was not begun."""

    deleted: set[Item] = field(default_factory=set)
    already_gone: set[Item] = field(default_factory=set)
    failures: dict[Item, Failure] = field(default_factory=dict)


def labels(items: Iterable[Item]) -> dict[Item, str]:
    """What progress calls each. A slash would be read as a nested stack."""
    plain = {item: str(item).replace("/", "\N{DIVISION SLASH}") for item in items}
    uses = Counter(plain.values())
    return {
        item: text if uses[text] == 1 else f"{text} {item.id.replace('/', ' ')}"
        for item, text in plain.items()
    }


async def walk(
    cloud: Cloud,
    documents: DocumentStore,
    decision: DeletionPlan,
    *,
    observer: Observer,
    timeout: float | None,
    stop: asyncio.Event | None,
) -> Walk:
    paths, result = labels(decision.order.needs), Walk()
    instances = {item: _instance(decision, item, path) for item, path in paths.items()}
    for item, sooner in decision.order.needs.items():
        for each in sooner:
            instances[each].edges[instances[item].uid] = "the cloud would refuse the other order"
    items = {path: item for item, path in paths.items()}
    session = Session(
        Stack(new_id(), "sweep", cloud.project_id, cloud.region),
        StackDetail(),
        instances.values(),
        catalogue=_Catalogue(_Removal(items, result)),
        cloud=cloud,
        documents=documents,
        guest_urls=GuestUrls(),
        observer=observer,
    )
    outcome = await run_operation(
        session,
        _NoLedger(),
        Action.DELETE,
        lambda failure_log: delete_instances(session, list(instances.values()), failure_log),
        timeout=timeout,
        stop=stop,
    )
    result.failures = {items[e.resource]: e for e in outcome.failures if e.resource in items}
    return result


def _instance(decision: DeletionPlan, item: Item, path: str) -> Instance:
    properties = {
        "lock": item.body.get("lock"),
        "device": _presumed_device(decision, item),
        "has_maker": item in decision.web.makers,
    }
    return Instance(
        new_id(), path, item.kind, _TYPE, properties, physical_id=item.id, was_created=True
    )


def _presumed_device(decision: DeletionPlan, item: Item) -> str | None:
    """If it is a port that goes only as its device's own, or a binding to one, that device's ID."""
    port = decision.web.survey.get("port", item.body["port"]) if item.kind == BINDING else item
    if not port or port.kind != "port" or port in decision.chosen or item in decision.chosen:
        return None
    return str(port.body["device_id"])


class _Removal(ResourceType):
    def __init__(self, items: Mapping[str, Item], result: Walk) -> None:
        super().__init__(_TYPE, Schema())
        self._items = items
        self._result = result

    def lock(self, properties: Properties, peers: Peers) -> str | None:
        lock: str | None = properties["lock"]
        return lock

    async def delete(self, ctx: Context) -> None:
        item = self._items[ctx.path]
        try:
            await deleters.remove(ctx, item)
        except Gone:
            # After an unsure reply, it was most likely our own request that did it.
            ours = "asked" in ctx.memo
            (self._result.deleted if ours else self._result.already_gone).add(item)
        except Unsure:
            ctx.memo["asked"] = True
            raise
        except InUse as error:
            # The engine would try again blindly, where the next listing names the holder.
            raise Busy(error.message) from error
        else:
            self._result.deleted.add(item)


@dataclass(frozen=True, slots=True)
class _Catalogue:
    """Implements `Catalogue`, for the one type."""

    type: ResourceType

    def names(self) -> list[str]:
        return [self.type.name]

    def get(self, name: str) -> ResourceType | None:
        return self.type if name == self.type.name else None

    def is_built(self, name: str) -> bool:
        return name == self.type.name

    async def lookup(self, cloud: Cloud, kind: str, name: str) -> NoReturn:
        raise AssertionError("a sweep knows every object by its ID")

    async def free_quota(self, cloud: Cloud, service: str) -> Mapping[str, int]:
        return {}


class _NoLedger:
    """Implements `Ledger`. The cloud is a sweep's only record: a rerun lists it again."""

    def commit(self, entry: JournalEntry) -> None: ...

    def may_have_messages(self, stack_id: str) -> bool:
        return False

    def inbox(self, stack_id: str) -> list[Message]:
        return []

    def verify(self) -> None: ...
