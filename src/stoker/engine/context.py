"""The `Context` that a resource type is given. It ensures that an object is created only once.

An intent is committed before the create request is sent, and the ID as soon as it is known. Each
intent counts its requests whose outcome is unknown. While that count is above zero, Stoker searches
for the object before it sends again, and later runs search too (see `apply/orphans.py`).
"""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence, Set

from stoker.engine.controls import Stopped
from stoker.engine.inventory import plain
from stoker.engine.session import Session
from stoker.model.activity import activity
from stoker.model.clock import backoff, now
from stoker.model.cloud import Cloud
from stoker.model.documents import DocumentStore
from stoker.model.errors import CloudError, Duplicate, Unsure
from stoker.model.facts import Peers
from stoker.model.instance import Instance, Intent
from stoker.model.resource import LAST_READ, GuestUrls, StackIdentity
from stoker.model.values import Properties, Value, reveal

ABANDONED = "~"
"""Prefixes the key of an intent that is no longer wanted, but whose request may still succeed."""

_MAX_UNSURE_SENDS = 6


class InstanceContext:
    """Implements `Context`."""

    def __init__(self, session: Session, instance: Instance) -> None:
        self.session = session
        self.instance = instance
        self.type = session.inventory.type_of(instance)
        self.properties = self.before = plain(self.type, instance.properties)
        self.metadata: dict[str, Value] = reveal(instance.metadata)
        self.repairs: Set[str] = frozenset()
        self.resolving_conflict = False
        self.deleted_first: Set[str] = frozenset()
        self.planned_peers: Peers = session.inventory
        self.unanswered_writes = 0

    @property
    def possible_properties(self) -> Sequence[Properties]:
        return self.session.inventory.versions(self.instance)

    @property
    def cloud(self) -> Cloud:
        return self.session.cloud(self.instance.region)

    @property
    def stack(self) -> StackIdentity:
        return self.session.identity(self.instance.scope)

    @property
    def path(self) -> str:
        return self.instance.path

    @property
    def name(self) -> str:
        return self.instance.name

    @property
    def generated_name(self) -> str:
        return self.instance.label

    @property
    def mark(self) -> str:
        return self.instance.mark

    @property
    def physical_id(self) -> str | None:
        return self.instance.physical_id

    @property
    def data(self) -> dict[str, Value]:
        return self.instance.data

    @property
    def memo(self) -> dict[str, Value]:
        return self.session.memos[self.instance.uid]

    @property
    def plan_notes(self) -> dict[str, Value]:
        return self.session.plan_notes[self.instance.path]

    @property
    def parts(self) -> Mapping[str, Intent]:
        intents = self.instance.intents
        return {key: intent for key, intent in intents.items() if not key.startswith(ABANDONED)}

    @property
    def documents(self) -> DocumentStore:
        return self.session.documents

    @property
    def reverting(self) -> bool:
        return self.session.reverting

    @property
    def restores_defaults(self) -> bool:
        return self.session.restores_defaults

    @property
    def guest_urls(self) -> GuestUrls:
        return self.session.guest_urls

    def identify(self, physical_id: str) -> None:
        self.instance.physical_id = physical_id
        self.session.journal.save(self.instance)

    async def save(self) -> None:
        self.session.journal.save(self.instance)
        await self.session.journal.flush()

    async def lookup(self, kind: str, name: str) -> str:
        return await self.session.lookup(self.instance.region, kind, name)

    async def once(self, key: str, read: Callable[[], Awaitable[Value]]) -> Value:
        results = self.session.memos[f"region {self.instance.region}"]
        async with self.session.locks[f"once {self.instance.region} {key}"]:
            if key not in results:
                results[key] = await read()
        return results[key]

    def peer(self, physical_id: str) -> Instance | None:
        holders = self.session.inventory.owners_of(physical_id)
        return next((instance for instance in holders if instance.physical_id == physical_id), None)

    def is_in_another_stack(self, physical_id: str) -> bool:
        return self.session.other_stacks.owner_of(physical_id) is not None

    @property
    def peers(self) -> Peers:
        return self.session.inventory

    def waiting(self, what: str) -> None:
        activity.get().waiting(what)

    def clear_last_read(self) -> None:
        self.memo.pop(LAST_READ, None)

    def forget(self, part: str) -> None:
        intent = self.instance.intents.pop(part, None)
        if intent and intent.unanswered:
            intent.id = None
            self.instance.intents[f"{ABANDONED}{intent.sent_at} {part}"] = intent
        self.session.journal.save(self.instance)

    async def make(
        self,
        send: Callable[[Intent], Awaitable[str]],
        *,
        part: str = "",
        hint: dict[str, Value] | None = None,
        natural: bool = False,
    ) -> str:
        if earlier := self.instance.intents.get(part):
            if earlier.id or await self.adopt(earlier):
                assert earlier.id
                return earlier.id
            if earlier.hint != (hint or {}) or not earlier.unanswered:
                self.forget(part)
        if part not in self.instance.intents:
            intent = Intent(part, self._mark_for(part), hint or {}, natural)
            if natural and (existing := await self.type.find(self, intent)):
                raise Duplicate(
                    f"{existing[0]} exists already, and was not made for this resource",
                    hint="Delete it, choose another name, or take it in with `stoker state adopt`.",
                )
            self.instance.intents[part] = intent
        return await self._send(send, self.instance.intents[part])

    async def adopt(self, intent: Intent) -> bool:
        """Search for an object that an unanswered request created, and record it in the intent."""
        if not intent.unanswered:
            return False
        ids = await self.type.find(self, intent)
        others = self.session.inventory.owners_of
        free = [id for id in ids if intent.natural or not others(id)]
        if free:
            await self._record(intent, free[0])
        return bool(free)

    async def _send(self, send: Callable[[Intent], Awaitable[str]], intent: Intent) -> str:
        pauses = backoff(first=1)
        for attempt in range(1, _MAX_UNSURE_SENDS + 1):
            try:
                await self._record(intent, await self._send_once(send, intent))
            except Unsure as error:
                activity.get().retrying(f"{error}; looking for what it may have made")
                await asyncio.sleep(next(pauses))
                if not await self.adopt(intent) and attempt == _MAX_UNSURE_SENDS:
                    raise
            except CloudError:
                # Our own earlier request may have succeeded late, and caused this error.
                if not await self.adopt(intent):
                    raise
            if intent.id:
                break
        assert intent.id
        return intent.id

    async def _send_once(self, send: Callable[[Intent], Awaitable[str]], intent: Intent) -> str:
        intent.unanswered += 1
        intent.sent_at = now()
        await self.save()
        repeats = self.unanswered_writes
        try:
            return await send(intent)
        except (CloudError, Stopped) as error:
            intent.unanswered -= not isinstance(error, Unsure)
            raise
        finally:
            intent.unanswered += self.unanswered_writes - repeats

    async def _record(self, intent: Intent, id: str) -> None:
        intent.id = id
        intent.unanswered -= 1
        if not intent.part:
            self.instance.physical_id = id
        await self.save()

    def _mark_for(self, part: str) -> str:
        mark = f"{self.mark}-{part}" if part else self.mark
        earlier = sum(intent.part == part for intent in self.instance.intents.values())
        return f"{mark}-{earlier}" if earlier else mark
