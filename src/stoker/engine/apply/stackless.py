"""Deletes cloud objects that belong to no stack, in a given order, and stores nothing.

The objects become instances of a session that exists only in memory. They then get the same
retries, locks, cancellation and timeline as the resources of a stack.
"""

import asyncio
from collections.abc import Awaitable, Callable, Collection, Mapping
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
from stoker.model.values import Properties, Value

_TYPE = "Stoker::Swept"
_ORDER_REASON = "the cloud would refuse the other order"


@dataclass(frozen=True, slots=True)
class StacklessObject:
    kind: str
    id: str
    delete: Callable[[Context], Awaitable[None]]
    """Returns when the object is gone. Raises `Gone` if the object was already gone."""
    after: Collection[str] = ()
    """The labels of the objects to delete first."""
    lock: str | None = None
    """Objects with the same lock are deleted one at a time."""


@dataclass(slots=True)
class DeletionResult:
    """Names objects by label. An object that is not listed was not started, or was cancelled."""

    deleted: set[str] = field(default_factory=set)
    already_gone: set[str] = field(default_factory=set)
    failures: dict[str, Failure] = field(default_factory=dict)
    """An object that is in use fails at once with `Busy`, so that the caller can list again."""
    timeline: list[dict[str, Value]] = field(default_factory=list)
    """In the format of `Session.timeline`."""


async def delete_objects(
    objects: Mapping[str, StacklessObject],
    cloud: Cloud,
    documents: DocumentStore,
    *,
    observer: Observer,
    timeout: float | None,
    stop: asyncio.Event | None,
) -> DeletionResult:
    """The keys of `objects` are the labels that the observer sees. They must not contain "/"."""
    result, instances = DeletionResult(), _instances(objects)
    session = Session(
        Stack(new_id(), "sweep", cloud.project_id, cloud.region),
        StackDetail(),
        instances,
        catalogue=_SingleTypeCatalogue(_StacklessType(objects, result)),
        cloud=cloud,
        documents=documents,
        guest_urls=GuestUrls(),
        observer=observer,
    )
    outcome = await run_operation(
        session,
        _NullWriter(),
        Action.DELETE,
        lambda failure_log: delete_instances(session, instances, failure_log),
        timeout=timeout,
        stop=stop,
    )
    result.failures = {f.resource: f for f in outcome.failures if f.resource in objects}
    result.timeline = session.timeline
    return result


def _instances(objects: Mapping[str, StacklessObject]) -> list[Instance]:
    instances = {
        label: Instance(
            new_id(),
            label,
            obj.kind,
            _TYPE,
            {"lock": obj.lock},
            physical_id=obj.id,
            was_created=True,
        )
        for label, obj in objects.items()
    }
    # Edges point in the direction of creation, and deletion reverses them.
    for label, obj in objects.items():
        for earlier in obj.after:
            instances[earlier].edges[instances[label].uid] = _ORDER_REASON
    return list(instances.values())


class _StacklessType(ResourceType):
    def __init__(self, objects: Mapping[str, StacklessObject], result: DeletionResult) -> None:
        super().__init__(_TYPE, Schema())
        self._objects = objects
        self._result = result

    def lock(self, properties: Properties, peers: Peers) -> str | None:
        lock: str | None = properties["lock"]
        return lock

    async def delete(self, ctx: Context) -> None:
        try:
            await self._objects[ctx.path].delete(ctx)
        except Gone:
            # After a request with an unknown outcome, that request most likely deleted the object.
            was_requested = "requested" in ctx.memo
            (self._result.deleted if was_requested else self._result.already_gone).add(ctx.path)
        except Unsure:
            ctx.memo["requested"] = True
            raise
        except InUse as error:
            # The engine would retry for minutes, but only a new listing can name the blocker.
            raise Busy(error.message) from error
        else:
            self._result.deleted.add(ctx.path)


@dataclass(frozen=True, slots=True)
class _SingleTypeCatalogue:
    """Implements `TypeCatalogue`."""

    type: ResourceType

    def names(self) -> list[str]:
        return [self.type.name]

    def get(self, name: str) -> ResourceType | None:
        return self.type if name == self.type.name else None

    def is_built(self, name: str) -> bool:
        return name == self.type.name

    async def lookup(self, cloud: Cloud, kind: str, name: str) -> NoReturn:
        raise AssertionError("objects without a stack are known by ID")

    async def free_quota(self, cloud: Cloud, service: str) -> Mapping[str, int | None]:
        return {}


class _NullWriter:
    """Implements `StackWriter`. Nothing needs storing, because a rerun lists the cloud again."""

    def commit(self, entry: JournalEntry) -> None: ...

    def may_have_messages(self, stack_id: str) -> bool:
        return False

    def inbox(self, stack_id: str) -> list[Message]:
        return []

    def verify(self) -> None: ...
